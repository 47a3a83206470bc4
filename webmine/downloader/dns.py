"""Names to addresses: asynchronous, cached by TTL, with one look-up for all who ask at once."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable

import aiodns

from webmine.urls import is_address

ATTEMPTS = 5
FAILURE_SECONDS = 30.0
_UNDATED_SECONDS = 60.0  # the hosts file gives no TTL
_LONGEST_SECONDS = 86400.0
_NAMES_KEPT = 50_000
_NO_SUCH_NAME = (aiodns.error.ARES_ENOTFOUND, aiodns.error.ARES_ENODATA, aiodns.error.ARES_EBADNAME)


class NameLookupError(Exception):
    pass


class Resolver:
    def __init__(
        self,
        servers: list[str] | None = None,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._servers = servers or None
        self._clock = clock
        self._sleep = sleep
        self._channel: aiodns.DNSResolver | None = None
        self._cache: dict[str, tuple[float, list[str] | str]] = {}  # addresses, or why there are none
        self._lookups: dict[str, asyncio.Task[list[str] | str]] = {}

    async def addresses(self, name: str) -> list[str]:
        if is_address(name):
            return [name]
        expires_at, found = self._cache.get(name, (float("-inf"), ""))
        if self._clock() >= expires_at:
            if name not in self._lookups:
                self._lookups[name] = asyncio.ensure_future(self._look_up(name))
            found = await asyncio.shield(self._lookups[name])
        if isinstance(found, str):
            raise NameLookupError(f"The DNS look-up of {name} failed: {found}.")
        return found

    async def _look_up(self, name: str) -> list[str] | str:
        try:
            seconds, found = await self._ask(name)
        finally:
            del self._lookups[name]
        if len(self._cache) >= _NAMES_KEPT:
            self._cache.clear()
        self._cache[name] = self._clock() + seconds, found
        return found

    async def _ask(self, name: str) -> tuple[float, list[str] | str]:
        self._channel = self._channel or aiodns.DNSResolver(self._servers, timeout=3, tries=1)
        problem = ""
        for attempt in range(ATTEMPTS):
            if attempt:
                await self._sleep(2 ** (attempt - 1))
            try:
                nodes = (await self._channel.getaddrinfo(name, type=socket.SOCK_STREAM)).nodes
            except aiodns.error.DNSError as error:
                problem = str(error.args[-1])
                if error.args[0] in _NO_SUCH_NAME:  # an answer, so asking again is no use
                    break
            else:
                seconds = min(min(node.ttl for node in nodes) or _UNDATED_SECONDS, _LONGEST_SECONDS)
                return seconds, list(dict.fromkeys(node.addr[0].decode() for node in nodes))
        return FAILURE_SECONDS, problem

    async def close(self) -> None:
        for lookup in self._lookups.values():
            lookup.cancel()
        if self._channel:
            await self._channel.close()
