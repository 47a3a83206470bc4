"""Listening, and running the application until it is stopped."""

import os
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn
import uvloop
from starlette.types import ASGIApp

from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.web.app import application
from webmine.web.audience import Audience
from webmine.web.rendering import compile_templates
from webmine.web.search_pool import SearchPool


def serve(
    folder: Folder, audience: Audience, listener: socket.socket, processes: int, on_ready: Callable[[], None]
) -> None:
    async def run() -> None:
        await searches.warm_up()
        compile_templates()
        on_ready()
        await server.serve([listener])

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # uvicorn passes it on, and the pool must be closed
    os.environ["PYTHONSAFEPATH"] = "1"  # or its processes would import the working folder's files
    searches = SearchPool(folder, processes)
    server = server_for(application(folder, audience, searches))
    with listener:
        uvloop.run(run())


def listen(address: str, port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        listener = socket.create_server((address, port), family=family, backlog=1024)
    except (OSError, TypeError) as error:  # the latter for a name that cannot be encoded
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise WebmineError(
            f"Cannot listen on {address}, port {port}: {cause}. Choose another --port or --host."
        ) from error
    return listener


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """It keeps no access log, which would hold visitors' addresses and queries."""
    config = uvicorn.Config(
        app,
        http="h11",  # the other parser sets no limit on the size of headers
        h11_max_incomplete_event_size=64 * 1024,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
