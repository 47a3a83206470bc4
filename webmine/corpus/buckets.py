"""Signatures, and the buckets that they fall into, kept in the corpus so that memory stays flat.

A bucket's leader is its member of the best rank. A page is compared only by way of its buckets' leaders, so
a crowded bucket costs no more than an empty one.
"""

import sqlite3
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from webmine.corpus.likeness import Signature

_SIGNATURES = (
    "SELECT page, url, title, canonical, exact, shingles, minhash, identity, bands, claim, vouches_for"
    " FROM signatures JOIN pages ON id = page"
)


class Buckets:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._leaderless: set[int] = set()

    def signatures(self, condition: str, *parameters: Any) -> Iterable[Signature]:
        return (Signature(*row) for row in self._db.execute(f"{_SIGNATURES} WHERE {condition}", parameters))

    def signature(self, page: int | None) -> Signature | None:
        row = self._db.execute(f"{_SIGNATURES} WHERE page = ?", (page,)).fetchone()
        return Signature(*row) if row else None

    def leave(self, signature: Signature) -> None:
        for bucket in signature.buckets:
            for (follows,) in self._db.execute(
                "DELETE FROM buckets WHERE bucket = ? AND follows IN (0, 1) AND page = ? RETURNING follows",
                (bucket, signature.page),
            ):
                if not follows:
                    self._leaderless.add(bucket)

    def join(self, pages: Iterable[int]) -> tuple[set[int], set[int]]:
        """Add pages, the best first. Gives those that follow another, and the buckets with a new leader."""
        changed, self._leaderless = self._leaderless, set()
        for bucket in changed:
            self._elect(bucket)
        known = lru_cache(maxsize=4096)(self.signature)
        following = set()
        for signature in filter(None, map(known, pages)):
            leaders = self.leaders(signature)
            rows = []
            for bucket in set(signature.buckets):
                leader = known(leaders[bucket]) if bucket in leaders else None
                follows = leader is not None and leader.rank < signature.rank
                if follows:
                    following.add(signature.page)
                elif leader is not None:
                    self._db.execute(
                        "UPDATE buckets SET follows = 1 WHERE bucket = ? AND follows = 0", (bucket,)
                    )
                    changed.add(bucket)
                rows.append((bucket, follows, signature.page))
            self._db.executemany("INSERT INTO buckets VALUES (?, ?, ?)", rows)
        return following, changed

    def leaders(self, signature: Signature) -> dict[int, int]:
        """The leading page of each bucket that this signature falls into."""
        buckets = signature.buckets
        marks = ",".join("?" * len(buckets))
        return dict(
            self._db.execute(
                f"SELECT bucket, page FROM buckets WHERE bucket IN ({marks}) AND follows = 0", buckets
            )
        )

    def members(self, buckets: Iterable[int]) -> set[int]:
        query = "SELECT page FROM buckets WHERE bucket = ?"
        return {page for bucket in buckets for (page,) in self._db.execute(query, (bucket,))}

    def _elect(self, bucket: int) -> None:
        members = self.signatures("page IN (SELECT page FROM buckets WHERE bucket = ?)", bucket)
        if (best := min(members, key=lambda member: member.rank, default=None)) is not None:
            self._db.execute(
                "UPDATE buckets SET follows = 0 WHERE bucket = ? AND follows = 1 AND page = ?",
                (bucket, best.page),
            )
