"""What the visits add up to: ratings, each page's traffic, and the clicks along each link."""

import sqlite3
from collections.abc import Callable
from typing import IO

import numpy as np
import polars as pl
from scipy import sparse

from webmine.mining.naming import NO_ITEM

TOP_RATING = 5


class Tally:
    """Items are numbered by their place in `labels`, which is sorted: the logs' order changes nothing."""

    def __init__(self, ids: pl.Series, label: Callable[[int], str]) -> None:
        named = pl.Series("item", [label(item) for item in ids], pl.String)
        self.labels = named.unique().sort()
        self._ids = ids.to_numpy()
        self._places = np.zeros(self._ids.max(initial=0) + 1, np.int32)
        self._places[self._ids] = named.rank("dense").to_numpy() - 1
        self.views = np.zeros(len(self.labels), np.int64)
        self.readers = np.zeros(len(self.labels), np.int64)
        self.visitors = 0
        self._baskets: list[sparse.csr_array] = []
        self._clicks = pl.DataFrame(schema=dict.fromkeys(("source", "item", "len"), pl.UInt32))

    def add(self, views: pl.DataFrame, out: IO[bytes] | None) -> None:
        """Take in all the views of some visitors, and write their ratings."""
        followed = views.filter(pl.col("source") != NO_ITEM).group_by("source", "item").len()
        self._clicks = pl.concat([self._clicks, followed]).group_by("source", "item").sum()
        views = views.with_columns(item=self._places[views["item"].to_numpy()])
        reads = views.group_by("visit", "item").agg(pl.col("visitor").first(), pl.col("at").max())
        ratings = reads.group_by("visitor", "item").agg(pl.len().clip(1, TOP_RATING), pl.col("at").max())
        if out:
            self._write(ratings.sort("visitor", "item"), out)
        self.views += np.bincount(views["item"], minlength=len(self.labels))
        self.readers += np.bincount(ratings["item"], minlength=len(self.labels))
        self.visitors += ratings["visitor"].n_unique()
        cells = (reads["visit"].cast(pl.Int32).to_numpy(), reads["item"].to_numpy())
        shape = (views["visit"][-1] + 1, len(self.labels))
        self._baskets.append(sparse.csr_array((np.ones(len(reads), np.int32), cells), shape))

    def baskets(self) -> sparse.csr_array:
        """A row for each visit, with a 1 for each item read in it."""
        self._baskets = [sparse.vstack(self._baskets, format="csr")]
        return self._baskets[0]

    def save_traffic(self, db: sqlite3.Connection) -> None:
        places = self._places[self._ids]
        rows = zip(
            self._ids.tolist(), self.views[places].tolist(), self.readers[places].tolist(), strict=True
        )
        db.execute("DELETE FROM traffic")
        db.execute("DELETE FROM clicks")
        db.executemany("INSERT INTO traffic VALUES (?, ?, ?)", rows)
        db.executemany("INSERT INTO clicks VALUES (?, ?, ?)", self._clicks.sort("source", "item").iter_rows())

    def _write(self, ratings: pl.DataFrame, out: IO[bytes]) -> None:
        if not self.visitors:
            out.write(b"user,item,rating,timestamp\n")
        for rows in ratings.iter_slices(100_000):
            named = rows.with_columns(
                visitor=pl.format("v{}", "visitor"), item=self.labels.gather(rows["item"])
            )
            out.write(named.write_csv(include_header=False).encode())
