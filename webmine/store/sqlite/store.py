"""The store's methods, each as one query or transaction."""

import json
import socket
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from typing import Any

from msgspec import msgpack

from webmine.database import JSON_LIST
from webmine.folder import Folder
from webmine.frontier.entries import Entry, HostRecord, RobotsRecord
from webmine.frontier.partitions import PARTITIONS
from webmine.packing import unpack
from webmine.store.interface import Batch, Leases, Store, Worker
from webmine.store.sqlite.commit import write_batch
from webmine.store.sqlite.connection import Connection
from webmine.store.sqlite.lease import FileLease

_CHUNK = 5000
_ENTRY = "entry, depth, importance"
_decode_entry = msgpack.Decoder(Entry).decode


class SqliteStore(Store):
    name = "sqlite"
    is_shared = False

    def __init__(self, folder: Folder) -> None:
        self._file = Connection(folder)
        self._db, self._read = self._file.db, self._file.read
        self._lease = FileLease(folder, self._file)
        self._last_batch: Batch | None = None

    def close(self) -> None:
        self._db.close()
        self._lease.unlock()

    def lease(self, note: str = "") -> Leases:
        return self._lease.take()

    def release(self, partitions: Collection[int], *, leaving: bool = False) -> None:
        if leaving:
            self._lease.give_up()

    def workers(self) -> list[Worker]:
        return [Worker(socket.gethostname(), PARTITIONS)] if self._lease.is_held() else []

    def commit(self, batch: Batch) -> None:
        if batch is not self._last_batch:
            with self._file.transaction():
                write_batch(self._db, batch)
            self._last_batch = batch

    def waiting_hosts(self, partitions: Collection[int], before: float, limit: int) -> list[str]:
        sql = f"SELECT host FROM hosts WHERE pending > 0 AND wakes_at <= ? AND part IN {JSON_LIST}"
        rows = self._read(f"{sql} ORDER BY wakes_at LIMIT ?", before, _listed(partitions), limit)
        return [host for (host,) in rows]

    def pending(self, hosts: Collection[str], limit: int) -> dict[str, list[Entry]]:
        where = "host = (SELECT id FROM hosts WHERE host = ?) AND rank IS NOT NULL ORDER BY rank LIMIT ?"
        return {host: self._entries(where, host, limit) for host in hosts}

    def host_states(self, hosts: Collection[str]) -> dict[str, tuple[HostRecord, RobotsRecord | None]]:
        rows = self._read(
            "SELECT value, hosts.record, robots.record FROM json_each(?)"
            " LEFT JOIN hosts ON hosts.host = value LEFT JOIN robots ON robots.host = value",
            _listed(hosts),
        )
        return {
            host: (HostRecord.decode(host, record), robots and unpack(robots, RobotsRecord))
            for host, record, robots in rows
        }

    def holders(self, hashes: Collection[int]) -> dict[int, str]:
        return dict(self._read(f"SELECT hash, key FROM hashes WHERE hash IN {JSON_LIST}", _listed(hashes)))

    def due(self, partitions: Collection[int], before: float, limit: int) -> list[Entry]:
        where = f"due <= ? AND (SELECT part FROM hosts WHERE id = urls.host) IN {JSON_LIST}"
        return self._entries(f"{where} ORDER BY due LIMIT ?", before, _listed(partitions), limit)

    def is_finished(self, before: float) -> bool:
        sql = "SELECT 1 FROM facts WHERE name = 'seeded' AND NOT EXISTS"
        return bool(self._read(f"{sql} (SELECT 1 FROM hosts WHERE pending > 0 AND wakes_at <= ?)", before))

    def fact(self, name: str) -> bytes | None:
        rows = self._read("SELECT value FROM facts WHERE name = ?", name)
        return rows[0][0] if rows else None

    def update_fact(self, name: str, change: Callable[[bytes | None], bytes]) -> bytes:
        with self._file.transaction():
            value = change(self.fact(name))
            self._db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))
        return value

    def entries(self, keys: Collection[str]) -> dict[str, Entry]:
        return {entry.key: entry for entry in self._entries(f"key IN {JSON_LIST}", _listed(keys))}

    def scan(self) -> Iterator[list[Entry]]:
        [(last,)] = self._read("SELECT ifnull(max(rowid), 0) FROM urls")
        for start in range(0, last, _CHUNK):
            yield self._entries("rowid > ? AND rowid <= ?", start, start + _CHUNK)

    def counts(self) -> dict[str, int]:
        return dict(self._read("SELECT state, count FROM counts WHERE count > 0"))

    def hosts(self) -> Iterator[tuple[HostRecord, int]]:
        sql = "SELECT id, host, record, pending FROM hosts WHERE id > ? AND (pending OR record NOT NULL)"
        last = 0
        while rows := self._read(f"{sql} ORDER BY id LIMIT ?", last, _CHUNK):
            last = rows[-1][0]
            yield from ((HostRecord.decode(host, record), pending) for _, host, record, pending in rows)

    def set_importance(self, importance: Iterable[tuple[str, float]]) -> None:
        pairs = iter(importance)
        while chunk := list(islice(pairs, _CHUNK)):  # short transactions, as the crawl waits for each
            with self._file.transaction():
                self._db.executemany(
                    "UPDATE urls SET importance = ?2 WHERE key = ?1 AND importance != ?2", chunk
                )

    def clear(self) -> None:
        with self._file.transaction():
            for table in ("urls", "counts", "hashes"):
                self._db.execute(f"DELETE FROM {table}")
            self._db.execute("UPDATE hosts SET pending = 0")

    def read_journal(self, after: str | None, most_bytes: int) -> list[tuple[str, bytes]]:
        sql = (
            "SELECT id, entry FROM journal WHERE id IN (SELECT id FROM"
            " (SELECT id, sum(size) OVER (ORDER BY id) - size AS earlier"
            " FROM (SELECT id, length(entry) AS size FROM journal WHERE id > ? LIMIT 1000))"
            " WHERE earlier < max(?, 1))"
        )
        return [(str(cursor), entry) for cursor, entry in self._read(sql, int(after or 0), most_bytes)]

    def trim_journal(self, through: str) -> None:
        self._file.write("DELETE FROM journal WHERE id <= ?", int(through))

    def backlog(self) -> int:
        return self._read("SELECT ifnull(sum(length(entry)), 0) FROM journal")[0][0]

    def _entries(self, where: str, *parameters: Any) -> list[Entry]:
        entries = []
        for packed, depth, importance in self._read(f"SELECT {_ENTRY} FROM urls WHERE {where}", *parameters):
            entry = _decode_entry(packed)
            entry.depth, entry.importance = depth, importance
            entries.append(entry)
        return entries


def _listed(values: Collection[str] | Collection[int]) -> str:
    return json.dumps(list(values))
