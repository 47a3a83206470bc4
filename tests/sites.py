"""Small sites on loopback that log every request, as a webmaster would see it."""

import asyncio
import itertools
import random
import threading
import time
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str = "text/html; charset=utf-8"
    delay: float = 0


def redirect(target, status=302, **headers):
    return Reply(status=status, headers={"Location": target, **headers})


def in_turn(*replies):
    """One reply for each request; the last one stays."""
    turns = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda request: next(turns)


def prose(seed, words=60):
    """Text that is like no other seed's."""
    chance = random.Random(str(seed))
    return " ".join("".join(chance.choices("abcdefghiklmnoprstuvy", k=6)) for _ in range(words))


def page(title, *links, text=None):
    anchors = " ".join(f'<a href="{link}">link</a>' for link in links)
    return f"<title>{title}</title><p>{prose(title) if text is None else text}</p><p>{anchors}</p>"


def tree(pages, name="page"):
    """A site whose front page leads, through a ternary tree, to this many pages in all."""
    paths = ["/", *(f"/p/{number}" for number in range(1, pages))]
    return {path: page(f"{name} {at}", *paths[3 * at + 1 : 3 * at + 4]) for at, path in enumerate(paths)}


@dataclass
class Hit:
    path: str
    method: str
    headers: dict
    started: float
    ended: float = 0.0
    status: int = 0


class Site:
    """`pages` maps a path, with or without its query, to text, a Reply, or a function of the request.

    The key "*" takes the rest. It may be changed between crawls. Answers wait while `holds()` is true.
    """

    HOUSEKEEPING = ("/robots.txt", "/sitemap.xml", "/.well-known/tdmrep.json")

    def __init__(self, pages, delay, pulse):
        self.pages, self.delay, self.log, self.origin = pages, delay, [], ""
        self.holds, self._pulse = lambda: False, pulse

    def url(self, path="/"):
        return self.origin + path

    @property
    def port(self):
        return int(self.origin.rpartition(":")[2])

    @property
    def paths(self):
        """The pages that were asked for, in order."""
        return [hit.path for hit in self.log if hit.path not in self.HOUSEKEEPING]

    @property
    def gaps(self):
        """From each answer to the next request; below zero if they overlap."""
        return [
            later.started - (earlier.ended or later.started + 1)
            for earlier, later in itertools.pairwise(self.log)
        ]

    async def handle(self, request):
        hit = Hit(request.raw_path, request.method, dict(request.headers), time.time())
        self.log.append(hit)
        try:
            while self.holds():
                await asyncio.sleep(0.01)
            rest = None if hit.path in self.HOUSEKEEPING else self.pages.get("*")
            reply = self.pages.get(hit.path, self.pages.get(request.path, rest))
            reply = reply(request) if callable(reply) else reply
            reply = await reply if asyncio.iscoroutine(reply) else reply
            if isinstance(reply, web.StreamResponse):
                return reply
            reply = (
                Reply("Not found", 404)
                if reply is None
                else reply
                if isinstance(reply, Reply)
                else Reply(reply)
            )
            await asyncio.sleep(reply.delay or self.delay)
            hit.status = reply.status
            body = reply.body.encode() if isinstance(reply.body, str) else reply.body
            return web.Response(
                body=body, status=reply.status, headers={"Content-Type": reply.type, **reply.headers}
            )
        except asyncio.CancelledError:
            # A starved server learns late of a hang-up. It knows only that there was none a few beats ago.
            hit.ended = self._pulse[0]
            raise
        finally:
            hit.ended = hit.ended or time.time()


class Web:
    """Starts sites, each on its own loopback address unless told one."""

    def __init__(self):
        self._loop = asyncio.new_event_loop()
        self._pulse = deque(maxlen=4)
        self._beat()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._runners = []

    def host(self, pages, *, address=None, port=0, delay=0.0, tls=None):
        number = len(self._runners)
        address = address or f"127.0.{2 + number // 250}.{1 + number % 250}"
        return self._run(self._start(Site(pages, delay, self._pulse), address, port, tls))

    def catch_up(self):
        """Return once every request that has been sent is in its site's log."""

        async def turn():
            for _ in range(20):
                await asyncio.sleep(0)

        self._run(turn())

    def _beat(self):
        self._pulse.append(time.time())
        self._loop.call_later(0.005, self._beat)

    def close(self):
        for runner in self._runners:
            self._run(runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _start(self, site, address, port, tls):
        server = web.Server(site.handle, access_log=None, handler_cancellation=True)
        runner = web.ServerRunner(server, shutdown_timeout=0.05)
        await runner.setup()
        await web.TCPSite(runner, address, port, ssl_context=tls).start()
        self._runners.append(runner)
        name = f"[{address}]" if ":" in address else address
        site.origin = f"{'https' if tls else 'http'}://{name}:{runner.addresses[0][1]}"
        return site
