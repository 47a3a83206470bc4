"""Scrapy's aiohttp handler, made to connect only to the addresses that the downloader has vetted."""

import asyncio
import socket
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.connector import Connection
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.crawler import Crawler

# The name that the current request goes to, and its addresses. A second look-up could give others.
vetted: ContextVar[tuple[str, list[str]]] = ContextVar("vetted")
# Whether the current request's host is still this worker's.
is_leased: ContextVar[Callable[[], bool]] = ContextVar("is_leased", default=lambda: True)


class _LeasedRequest(aiohttp.ClientRequest):
    def update_body_from_data(self, body: Any, *args: Any) -> None:
        # Scrapy gives a GET an empty body, for which aiohttp would start a task and send Content-Length.
        super().update_body_from_data(body or None, *args)

    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        if not is_leased.get()():  # the process may have been frozen while it was connecting
            raise asyncio.CancelledError
        return await super().send(conn)


class _VettedResolver(AbstractResolver):
    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        name, addresses = vetted.get()
        if host.rstrip(".") != name.rstrip("."):
            raise OSError(f"{host} is not the name that was checked, {name}")
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in addresses
        ]

    async def close(self) -> None:
        pass


class Handler(AiohttpDownloadHandler):
    experimental = False

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        connector = self._session.connector
        assert isinstance(connector, aiohttp.TCPConnector)
        # Scrapy builds the session, and takes no options for it.
        connector._resolver, connector._use_dns_cache = _VettedResolver(), False
        connector._limit_per_host = 0  # only the frontier paces
        self._session._request_class = _LeasedRequest
        self._session._retry_connection = False  # a silent second try would come without a gap
        self._session._max_line_size = self._session._max_field_size = 64 * 1024  # long policies are common
