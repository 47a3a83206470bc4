"""Who may ask, and what a browser may do with the answer."""

import ipaddress
import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_THIS_MACHINE = frozenset({"127.0.0.1", "::1", "localhost"})
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d+)?", re.ASCII)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),  # a result's site does not learn the query
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-robots-tag", b"noindex, nofollow"),
]


@dataclass(frozen=True, slots=True)
class Audience:
    """The crawl's owner, at this machine, sees everything. A server that others can reach has only search."""

    names: frozenset[str] = _THIS_MACHINE
    is_owner: bool = True

    @classmethod
    def of(cls, address: str, other_names: Iterable[str] = (), search_only: bool = False) -> "Audience":
        names = {_name_in(name) or name for name in (address, *other_names)} | _THIS_MACHINE
        if names == _THIS_MACHINE and not search_only:
            return cls()
        return cls(frozenset({*names, socket.gethostname().lower()}), is_owner=False)

    def admits(self, host_header: str) -> bool:
        """Another site can point its own name at this server, and read it through a visitor's browser."""
        name = _name_in(host_header)
        return name in self.names or (not self.is_owner and _is_address(name))


def _name_in(host: str) -> str:
    found = _HOST.fullmatch(host.lower())
    return found[1] or found[2] if found else ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


class Gate:
    """Stands before the whole application, so that its errors get the same headers as its pages."""

    def __init__(self, app: ASGIApp, audience: Audience) -> None:
        self._app = app
        self._audience = audience

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        app = self._app
        if not self._audience.admits(Headers(scope=scope).get("host", "")):
            app = PlainTextResponse(
                "This server does not go by that name. Start it with --allow-host NAME.", 400
            )
        elif scope["method"] == "HEAD":  # uvicorn leaves out the body
            scope = {**scope, "method": "GET", "is_head": True}
        await app(scope, receive, send_with_headers)
