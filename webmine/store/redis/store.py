"""The store's methods, each as one script or command."""

import json
import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from msgspec import msgpack

from webmine.folder import Folder
from webmine.frontier.entries import Entry, HostRecord, RobotsRecord
from webmine.frontier.partitions import partition_of
from webmine.packing import pack, unpack
from webmine.store.interface import Batch, Leases, Store, Worker
from webmine.store.redis.connection import Connection
from webmine.store.redis.encoding import STATES, EntryCodec, id_of
from webmine.store.redis.membership import Membership, lease_seconds

_CHUNK = 1000  # Redis serves nobody else during a call
logger = logging.getLogger(__name__)


class RedisStore(Store):
    is_shared = True

    def __init__(self, folder: Folder) -> None:
        seconds = lease_seconds(folder)
        self._redis = Connection(folder, timeout=min(max(seconds / 6, 1), 5))
        self._member = Membership(self._redis, seconds)
        self._codec = EntryCodec()
        self._fed: list[bytes] = []
        self._reads_seeds = False
        self.name = f"redis {self._redis.address}/{self._redis.database} {self._redis.crawl}"

    def close(self) -> None:
        self._redis.close()

    def lease(self, note: str = "") -> Leases:
        return self._member.lease(note)

    def release(self, partitions: Collection[int], *, leaving: bool = False) -> None:
        self._member.release(partitions, leaving)

    def workers(self) -> list[Worker]:
        rows = sorted(self._redis.run("workers"))
        return [Worker(name.decode(), partitions, note.decode()) for name, partitions, note in rows]

    def commit(self, batch: Batch) -> None:
        sections: list[Sequence[Sequence[Any]]] = [
            list(batch.epochs.items()),
            [self._row(entry) for entry in batch.entries],
            [self._row(entry) for entry in batch.offers],
            batch.dropped_hashes,
            batch.hashes,
            [(it.host, partition_of(it.host), it.wakes_at, msgpack.encode(it)) for it in batch.hosts],
            [(host, pack(record)) for host, record in batch.robots.items()],
        ]
        values = chain.from_iterable(chain([len(rows)], *rows) for rows in sections)
        arguments = [value if isinstance(value, bytes) else str(value).encode() for value in values]
        self._member.commit(batch, [*arguments, batch.journal])

    def _row(self, entry: Entry) -> tuple[Any, ...]:
        rank, due = ("" if score is None else score for score in (entry.rank, entry.due))
        return id_of(entry.key), entry.host, partition_of(entry.host), rank, due, self._codec.encode(entry)

    def waiting_hosts(self, partitions: Collection[int], before: float, limit: int) -> list[str]:
        return [host.decode() for host in self._redis.run("earliest", "waiting", before, limit, *partitions)]

    def pending(self, hosts: Collection[str], limit: int) -> dict[str, list[Entry]]:
        queues = self._redis.run("pending", limit, *hosts) if hosts else []
        return {host: self._entries(values) for host, values in zip(hosts, queues, strict=True)}

    def host_states(self, hosts: Collection[str]) -> dict[str, tuple[HostRecord, RobotsRecord | None]]:
        rows = self._redis.run("host_states", *hosts) if hosts else []
        return {
            host: (HostRecord.decode(host, record), robots and unpack(robots, RobotsRecord))
            for host, (record, robots) in zip(hosts, rows, strict=True)
        }

    def holders(self, hashes: Collection[int]) -> dict[int, str]:
        keys = self._redis.call("HMGET", "hashes", *hashes) if hashes else []
        return {content: key.decode() for content, key in zip(hashes, keys, strict=True) if key}

    def due(self, partitions: Collection[int], before: float, limit: int) -> list[Entry]:
        return self._entries(self._redis.run("earliest", "due", before, limit, *partitions))

    def is_finished(self, before: float) -> bool:
        return bool(self._member.run("is_finished", before, int(self._reads_seeds)))

    def fed_seeds(self) -> list[str]:
        self._reads_seeds = True
        self._fed = self._redis.run("fed_seeds", _CHUNK)
        seeds = [seed for seed in map(_seed_in, self._fed) if seed]
        if not seeds:
            self.take_seeds()
        return seeds

    def take_seeds(self) -> None:
        if self._fed:
            self._member.run("take_seeds", *self._fed)
        self._fed = []

    def fact(self, name: str) -> bytes | None:
        return self._redis.call("HGET", "facts", name)

    def update_fact(self, name: str, change: Callable[[bytes | None], bytes]) -> bytes:
        while True:
            old = self.fact(name)
            new = change(old)
            if new == old or self._redis.run("swap_fact", name, new, *(() if old is None else (old,))):
                return new

    def entries(self, keys: Collection[str]) -> dict[str, Entry]:
        values = self._redis.call("HMGET", "urls", *map(id_of, keys)) if keys else []
        return {entry.key: entry for entry in self._entries(filter(None, values))}

    def scan(self) -> Iterator[list[Entry]]:
        return map(self._entries, self._pages("scan_urls"))

    def counts(self) -> dict[str, int]:
        counts = self._redis.call("HMGET", "counts", *range(len(STATES)))
        return {state: int(count) for state, count in zip(STATES, counts, strict=True) if int(count or 0)}

    def hosts(self) -> Iterator[tuple[HostRecord, int]]:
        for host, record, pending in chain.from_iterable(self._pages("scan_hosts")):
            yield HostRecord.decode(host.decode(), record), pending

    def set_importance(self, importance: Iterable[tuple[str, float]]) -> None:
        pairs = ((id_of(key), float(value)) for key, value in importance)
        while chunk := list(islice(pairs, _CHUNK)):
            self._redis.run("set_importance", *chain.from_iterable(chunk))

    def clear(self) -> None:
        self._redis.run("clear")

    def read_journal(self, after: str | None, most_bytes: int) -> list[tuple[str, bytes]]:
        rows = self._redis.run("read_journal", after or 0, most_bytes)
        return [(cursor.decode(), entry) for cursor, (_, entry) in rows]

    def trim_journal(self, through: str) -> None:
        self._redis.run("trim_journal", through)

    def backlog(self) -> int:
        return int(self._redis.call("GET", "backlog") or 0)

    def _entries(self, values: Iterable[bytes]) -> list[Entry]:
        return [self._codec.decode(value) for value in values]

    def _pages(self, script: str) -> Iterator[list[Any]]:
        server = cursor = b""
        while cursor != b"0":
            (server, cursor), rows = self._redis.run(script, server, cursor, _CHUNK)
            if rows:
                yield rows


def _seed_in(message: bytes) -> str | None:
    """The URL in one of scrapy-redis's messages: itself, or the `url` of a JSON object."""
    text = message.decode(errors="replace").strip()
    if not text.startswith("{"):
        return text
    try:
        url = json.loads(text).get("url")
    except (ValueError, RecursionError):
        url = None
    if isinstance(url, str):
        return url
    logger.warning('Dropped a message from start_urls: it is neither a URL nor JSON with a "url".')
    return None
