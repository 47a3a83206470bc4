"""Writing a batch, by the rules that `Batch` states."""

import time
from collections.abc import Iterator
from sqlite3 import Connection
from typing import Any

from msgspec import msgpack

from webmine.frontier.entries import Entry
from webmine.frontier.partitions import partition_of
from webmine.packing import pack
from webmine.store.interface import Batch, StaleLeaseError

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


def write_batch(db: Connection, batch: Batch) -> None:
    """Within the caller's transaction."""
    if set(batch.epochs.values()) - set(db.execute("SELECT epoch FROM lease").fetchone()):
        raise StaleLeaseError("Another crawl has used this folder since this one began.")
    names = {it.host for it in batch.entries + batch.offers} | {it.host for it in batch.hosts}
    ids = {host: _host_id(db, host) for host in names}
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


def _host_id(db: Connection, host: str) -> int:
    add = "INSERT INTO hosts (host, part) VALUES (?, ?) RETURNING id"
    found = db.execute("SELECT id FROM hosts WHERE host = ?", (host,)).fetchall()
    return (found or db.execute(add, (host, partition_of(host))).fetchall())[0][0]


def _rows(entries: list[Entry], host_ids: dict[str, int]) -> Iterator[tuple[Any, ...]]:
    for it in entries:
        yield it.key, host_ids[it.host], it.state, it.rank, it.due, it.priority, it.depth, msgpack.encode(it)
