"""Any number of made-up sites, each on its own loopback address, in a process that logs every request."""

import asyncio
import multiprocessing
import random
import resource
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import cast

import uvloop

from demo.servers import free_port

_CHANCE = random.Random(0)
_WORDS = ["".join(_CHANCE.choices("etaoinshrdlucmfwyp", k=_CHANCE.randint(3, 9))) for _ in range(50_000)]
_PHRASES = [" ".join(_WORDS[int(50_000 ** _CHANCE.random()) - 1] for _ in range(5)) for _ in range(100_000)]
_CHILDREN = 10

Log = dict[str, list[tuple[float, float]]]  # by address: when each request came, and when it was answered


def page(address: str, number: int, pages: int) -> bytes:
    """300 Zipfian words and about 20 links: the menu, its children in a tree, and a few anywhere."""
    chance = random.Random(f"{address} {number}")
    children = range(number * _CHILDREN + 1, min((number + 1) * _CHILDREN + 1, pages))
    targets = [*children, *(chance.randrange(pages) for _ in range(8))]
    phrases = chance.choices(_PHRASES, k=60)
    links = " ".join(f'<a href="/p/{target}">{_WORDS[target % 50_000]}</a>' for target in targets if target)
    menu = " ".join(f'<a href="/p/{target}">{_WORDS[target]}</a>' for target in range(1, min(10, pages)))
    return (
        f"<title>{phrases[0]}</title><nav>{menu}</nav><main><p>{'. '.join(phrases)}. {links}</main>".encode()
    )


class _Server(asyncio.Protocol):
    def __init__(self, pages: int, latency: float, log: Log) -> None:
        self._pages, self._latency, self._log = pages, latency, log

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._address = transport.get_extra_info("sockname")[0]

    def data_received(self, data: bytes) -> None:
        if data.startswith(b"GET "):
            asyncio.get_running_loop().call_later(
                self._latency, self._answer, data.split(b" ", 2)[1], time.time()
            )

    def _answer(self, path: bytes, came_at: float) -> None:
        exists = path == b"/" or path.startswith(b"/p/")
        body = page(self._address, int(path[3:] or 0), self._pages) if exists else b""
        head = b"HTTP/1.1 %d -\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n"
        self._log[self._address].append((came_at, time.time()))
        if not self._transport.is_closing():
            self._transport.write(head % (200 if exists else 404, len(body)) + body)


@dataclass
class Farm:
    seeds: list[str]
    log: Log = field(default_factory=dict)  # filled when it closes


@contextmanager
def farm(hosts: int, pages: int, latency: float = 0.0) -> Iterator[Farm]:
    port, addresses = free_port(), [f"127.1.{number // 250}.{number % 250 + 1}" for number in range(hosts)]
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=_serve, args=(theirs, addresses, port, pages, latency)
    )
    process.start()
    try:
        ours.recv()
        yield (running := Farm([f"http://{address}:{port}/" for address in addresses]))
        ours.send("stop")
        running.log = ours.recv()
    finally:
        process.kill()
        process.join()


def _serve(pipe: Connection, addresses: list[str], port: int, pages: int, latency: float) -> None:
    async def run() -> None:
        loop = asyncio.get_running_loop()
        await loop.create_server(lambda: _Server(pages, latency, log), addresses, port)
        pipe.send("ready")
        await loop.run_in_executor(None, pipe.recv)
        pipe.send(dict(log))

    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    log: Log = defaultdict(list)
    uvloop.run(run())
