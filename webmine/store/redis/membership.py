"""One process as Redis knows it: the leases that it holds, and the number of its latest commit."""

import math
import os
import secrets
import socket
import time
from collections.abc import Collection
from typing import Any

from xxhash import xxh3_128

from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.store.interface import Batch, Leases, StaleLeaseError
from webmine.store.redis.connection import Connection

DEFAULT_LEASE = 30


def lease_seconds(folder: Folder) -> float:
    given = folder.settings.get("WEBMINE_LEASE", DEFAULT_LEASE)
    try:
        seconds = float(given)
    except (TypeError, ValueError):
        seconds = math.nan
    if not 1 <= seconds <= 86400:
        raise WebmineError(
            f"WEBMINE_LEASE is {given!r}. Give a number of seconds from 1 to 86400, such as 30."
        )
    return seconds


class Membership:
    """Commits are numbered. So Redis can tell one that it already has, and we can tell when it lost one."""

    def __init__(self, redis: Connection, seconds: float) -> None:
        self._redis = redis
        self._seconds = seconds
        self._name = f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(3)}"
        self._held: dict[int, tuple[int, float]] = {}  # the epoch of each, and when it was inherited
        self._latest: tuple[Batch, bytes] | None = None
        self._sent = self._confirmed = 0

    def lease(self, note: str) -> Leases:
        held = (value for partition, (epoch, _) in self._held.items() for value in (partition, epoch))
        has_lost_commits, rows = self.run("lease", round(self._seconds * 1000), note, *held)
        now, before, self._held = time.time(), self._held, {}
        for partition, epoch, age, _ in rows:
            is_kept = partition in before and before[partition][0] == epoch
            self._held[partition] = before[partition] if is_kept else (epoch, now - age / 1000)
        if has_lost_commits:
            self._confirmed = 0
        return Leases(
            epochs={partition: epoch for partition, (epoch, _) in self._held.items()},
            inherited_at={partition: at for partition, (_, at) in self._held.items()},
            seconds=self._seconds,
            surplus=frozenset(partition for partition, *_, is_surplus in rows if is_surplus),
            has_lost_commits=bool(has_lost_commits),
        )

    def release(self, partitions: Collection[int], leaving: bool) -> None:
        for partition in list(self._held) if leaving else partitions:
            self._held.pop(partition, None)  # first, as Redis may act and its reply be lost
        self.run("release", int(leaving), *partitions)

    def commit(self, batch: Batch, arguments: list[bytes]) -> None:
        digest = xxh3_128(b"\0".join(arguments)).digest()
        if not (self._latest and self._latest[0] is batch and self._latest[1] == digest):
            self._latest = (batch, digest)
            self._sent += 1
        refusal = self.run("commit", self._sent, *arguments)
        if refusal == b"lost":
            raise StaleLeaseError(f"Redis at {self._redis.address} lost this worker's latest commits.")
        if refusal:
            raise StaleLeaseError("This worker's lease ran out, so its hosts have passed to others.")
        self._confirmed = self._sent

    def run(self, script: str, *arguments: Any) -> Any:
        return self._redis.run(script, self._name, self._confirmed, *arguments)
