"""The store in one SQLite file. Its lease is a file lock, so a killed crawl resumes at once."""

import json
import socket
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from importlib.resources import files
from itertools import islice
from typing import IO, Any

from msgspec import msgpack

from webmine import database
from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.frontier.entries import Entry, HostRecord, RobotsRecord
from webmine.frontier.partitions import PARTITIONS, partition_of
from webmine.packing import pack, unpack
from webmine.store.interface import Batch, Leases, StaleLeaseError, Store, Worker

FORMAT = 1
_CHUNK = 5000
_ENTRY = "entry, depth, importance"
_LIST = "(SELECT value FROM json_each(?))"
_UPSERT = (
    "INSERT INTO urls (key, host, state, rank, due, priority, depth, entry) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
    " ON CONFLICT DO UPDATE SET (state, rank, due, priority, entry, depth) ="
    " (excluded.state, excluded.rank, excluded.due, excluded.priority, excluded.entry, {depth})"
)
_REPLACE = _UPSERT.format(depth="excluded.depth")
_OFFER = _UPSERT.format(depth="min(depth, excluded.depth)") + (
    " WHERE excluded.rank IS NOT NULL"
    " AND (state = 'filtered' OR state = 'new' AND priority < excluded.priority)"
)
_decode_entry = msgpack.Decoder(Entry).decode


class SqliteStore(Store):
    name = "sqlite"
    is_shared = False

    def __init__(self, folder: Folder) -> None:
        folder.create()
        self._folder = folder
        self._db = database.connect(
            folder.store_file, (files(__package__) / "schema.sql").read_text(), FORMAT
        )
        # A power cut may lose the last commits, which are then fetched again; it cannot tear one.
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._lock: IO[bytes] | None = None
        self._leases = Leases()
        self._last_batch: Batch | None = None

    def close(self) -> None:
        self._db.close()
        self._unlock()

    def lease(self, note: str = "") -> Leases:
        if self._lock is None:
            self._lock = self._take_lock()
            [(epoch, inherited_at)] = self._write(
                "UPDATE lease SET epoch = epoch + 1, inherited_at = iif(held, ?, inherited_at), held = 1"
                " RETURNING epoch, inherited_at",
                time.time(),
            )
            everything = range(PARTITIONS)
            self._leases = Leases(dict.fromkeys(everything, epoch), dict.fromkeys(everything, inherited_at))
        return self._leases

    def _take_lock(self) -> IO[bytes]:
        for _ in range(5):  # `workers` holds it for an instant
            if lock := self._folder.try_lock("crawl"):
                return lock
            time.sleep(0.02)
        raise WebmineError(
            f"Another crawl is using {self._folder.path}. Wait for it, or choose another folder."
        )

    def release(self, partitions: Collection[int], *, leaving: bool = False) -> None:
        if self._lock and leaving:
            self._write("UPDATE lease SET held = 0")
            self._unlock()

    def _unlock(self) -> None:
        if self._lock:
            self._lock.close()
        self._lock = None

    def workers(self) -> list[Worker]:
        if not self._read("SELECT 1 FROM lease WHERE held"):
            return []
        if lock := self._folder.try_lock("crawl"):
            lock.close()
            return []
        return [Worker(socket.gethostname(), PARTITIONS)]

    def commit(self, batch: Batch) -> None:
        if batch is self._last_batch:
            return
        db = self._db
        with database.transaction(db, self._folder.store_file):
            if set(batch.epochs.values()) - set(db.execute("SELECT epoch FROM lease").fetchone()):
                raise StaleLeaseError("Another crawl has used this folder since this one began.")
            names = {it.host for it in batch.entries + batch.offers} | {it.host for it in batch.hosts}
            ids = {host: self._host_id(host) for host in names}
            db.executemany(_REPLACE, _rows(batch.entries, ids))
            db.executemany(_OFFER, _rows(batch.offers, ids))
            db.executemany(
                "UPDATE urls SET depth = ?1 WHERE key = ?2 AND depth > ?1",
                ((offer.depth, offer.key) for offer in batch.offers),
            )
            db.executemany("DELETE FROM hashes WHERE hash = ? AND key = ?", batch.dropped_hashes)
            db.executemany("INSERT OR IGNORE INTO hashes VALUES (?, ?)", batch.hashes)
            db.executemany(
                "UPDATE hosts SET wakes_at = ?, record = ? WHERE id = ?",
                ((record.wakes_at, msgpack.encode(record), ids[record.host]) for record in batch.hosts),
            )
            db.executemany(
                "INSERT OR REPLACE INTO robots VALUES (?, ?)",
                ((host, pack(record)) for host, record in batch.robots.items()),
            )
            if batch.journal:
                # Ids follow the clock, so those that a power cut took back are not given out again.
                db.execute(
                    "INSERT INTO journal SELECT max(?, ifnull(max(seq), 0) + 1), ? FROM sqlite_sequence",
                    (time.time_ns(), batch.journal),
                )
        self._last_batch = batch

    def _host_id(self, host: str) -> int:
        found = self._read("SELECT id FROM hosts WHERE host = ?", host) or self._read(
            "INSERT INTO hosts (host, part) VALUES (?, ?) RETURNING id", host, partition_of(host)
        )
        return found[0][0]

    def waiting_hosts(self, partitions: Collection[int], before: float, limit: int) -> list[str]:
        sql = f"SELECT host FROM hosts WHERE pending > 0 AND wakes_at <= ? AND part IN {_LIST}"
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
            host: (_host(host, record), robots and unpack(robots, RobotsRecord))
            for host, record, robots in rows
        }

    def holders(self, hashes: Collection[int]) -> dict[int, str]:
        return dict(self._read(f"SELECT hash, key FROM hashes WHERE hash IN {_LIST}", _listed(hashes)))

    def due(self, partitions: Collection[int], before: float, limit: int) -> list[Entry]:
        where = f"due <= ? AND (SELECT part FROM hosts WHERE id = urls.host) IN {_LIST} ORDER BY due LIMIT ?"
        return self._entries(where, before, _listed(partitions), limit)

    def is_finished(self, before: float) -> bool:
        sql = "SELECT 1 FROM facts WHERE name = 'seeded' AND NOT EXISTS"
        return bool(self._read(f"{sql} (SELECT 1 FROM hosts WHERE pending > 0 AND wakes_at <= ?)", before))

    def fact(self, name: str) -> bytes | None:
        rows = self._read("SELECT value FROM facts WHERE name = ?", name)
        return rows[0][0] if rows else None

    def update_fact(self, name: str, change: Callable[[bytes | None], bytes]) -> bytes:
        with database.transaction(self._db, self._folder.store_file):
            value = change(self.fact(name))
            self._db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))
        return value

    def entries(self, keys: Collection[str]) -> dict[str, Entry]:
        return {entry.key: entry for entry in self._entries(f"key IN {_LIST}", _listed(keys))}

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
            yield from ((_host(host, record), pending) for _, host, record, pending in rows)

    def set_importance(self, importance: Iterable[tuple[str, float]]) -> None:
        pairs = iter(importance)
        while chunk := list(islice(pairs, _CHUNK)):  # short transactions, as the crawl waits for each
            with database.transaction(self._db, self._folder.store_file):
                self._db.executemany(
                    "UPDATE urls SET importance = ?2 WHERE key = ?1 AND importance != ?2", chunk
                )

    def clear(self) -> None:
        with database.transaction(self._db, self._folder.store_file):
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
        self._write("DELETE FROM journal WHERE id <= ?", int(through))

    def backlog(self) -> int:
        return self._read("SELECT ifnull(sum(length(entry)), 0) FROM journal")[0][0]

    def _entries(self, where: str, *parameters: Any) -> list[Entry]:
        entries = []
        for packed, depth, importance in self._read(f"SELECT {_ENTRY} FROM urls WHERE {where}", *parameters):
            entry = _decode_entry(packed)
            entry.depth, entry.importance = depth, importance
            entries.append(entry)
        return entries

    def _read(self, sql: str, *parameters: Any) -> list[Any]:
        with database.explained(self._folder.store_file):
            return self._db.execute(sql, parameters).fetchall()

    def _write(self, sql: str, *parameters: Any) -> list[Any]:
        with database.transaction(self._db, self._folder.store_file):
            return self._read(sql, *parameters)


def _rows(entries: list[Entry], host_ids: dict[str, int]) -> Iterator[tuple[Any, ...]]:
    for it in entries:
        yield it.key, host_ids[it.host], it.state, it.rank, it.due, it.priority, it.depth, msgpack.encode(it)


def _host(host: str, record: bytes | None) -> HostRecord:
    return msgpack.decode(record, type=HostRecord) if record else HostRecord(host)


def _listed(values: Collection[str] | Collection[int]) -> str:
    return json.dumps(list(values))
