"""A Redis and its workers: ours, or stock scrapy-redis's."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.crawling.runs import ROOT, scrapy_crawl
from demo.servers import RedisServer
from webmine.folder import Folder
from webmine.packing import unpack
from webmine.records import Outcome
from webmine.store import open_store


class Fleet:
    name = "webmine"

    def __init__(self, redis: RedisServer, settings: dict[str, object]) -> None:
        self.redis, self.settings = redis, {"REDIS_URL": redis.url, **settings}
        self.store = open_store(Folder(redis.folder, self.settings))
        self.workers: list[subprocess.Popen[bytes]] = []

    def command(self, seeds: list[str]) -> list[str]:
        return scrapy_crawl(self.redis.folder, seeds, **self.settings)

    def add(self, seeds: list[str]) -> subprocess.Popen[bytes]:
        self.workers.append(subprocess.Popen(self.command(seeds), cwd=ROOT))
        return self.workers[-1]

    @property
    def is_running(self) -> bool:
        return any(worker.poll() is None for worker in self.workers)

    def wait_for(self, condition: Callable[[], bool]) -> None:
        while self.is_running and not condition():
            time.sleep(0.05)

    def done(self) -> int:
        return self.store.counts().get("fetched", 0)

    def queued(self) -> int:
        return self.store.counts().get("new", 0)

    def kept(self) -> set[str]:
        """The pages whose content is safe in Redis."""
        urls, cursor = set(), None
        while entries := self.store.read_journal(cursor, 2**23):
            cursor = entries[-1][0]
            urls |= {it.url for _, entry in entries for it in unpack(entry, list[Outcome]) if it.page}
        return urls


class StockFleet(Fleet):
    name = "scrapy-redis"

    def command(self, seeds: list[str]) -> list[str]:
        settings = {**self.settings, "seeds": ",".join(seeds), "first": not self.workers}
        return [
            sys.executable,
            "-m",
            "benchmarks.fleet.stock",
            *(f"{name}={it}" for name, it in settings.items()),
        ]

    def done(self) -> int:
        return self.redis.client.llen("plain:items")

    def queued(self) -> int:
        return self.redis.client.zcard("plain:requests")

    def kept(self) -> set[str]:
        return {json.loads(item)["url"] for item in self.redis.client.lrange("plain:items", 0, -1)}


@contextmanager
def fleet_of(kind: type[Fleet], **settings: object) -> Iterator[Fleet]:
    with ExitStack() as running:
        redis = running.enter_context(RedisServer(Path(running.enter_context(TemporaryDirectory()))))
        fleet = kind(redis, settings)
        running.enter_context(fleet.store)
        try:
            yield fleet
        finally:
            for worker in fleet.workers:
                worker.kill()
                worker.wait()
