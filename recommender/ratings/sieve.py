"""A table's columns as ids, values and times, with every bad cell named or counted."""

import numpy as np
import polars as pl

from recommender.errors import InputError
from recommender.ratings import cells
from recommender.ratings.columns import TITLES, Columns
from recommender.tables.table import OVERLONG, ROW, Table, key

ONE_PERSON = "me"
_WORKS = ("film", "movie", "book")  # in one person's list, these hold titles


class Sieve:
    """Stops at the first bad cell or, if told to skip, gathers the bad rows in `bad`."""

    def __init__(self, table: Table, skip: bool) -> None:
        self.table, self.skip = table, skip
        self.bad = np.zeros(table.cells.height, bool)
        if table.overlong:
            self.reject(table.cells[ROW].is_in(table.overlong), None, OVERLONG)

    def reject(self, mask: pl.Series | np.ndarray, column: str | None, fault: str) -> None:
        rows = np.asarray(mask.fill_null(False) if isinstance(mask, pl.Series) else mask)
        if rows.any() and not self.skip:
            row = self.table.cells.row(int(rows.argmax()), named=True)
            cell = f'"{row[column][:60]}" in ' if column and row[column] else ""
            subject = f'{cell}column "{column}" ' if column else ""
            raise InputError(f"{self.table.at(row[ROW])}: {subject}{fault}, or pass --skip-bad-rows.")
        self.bad |= rows

    def pairs(self, columns: Columns) -> tuple[pl.Series, pl.Series]:
        """Each row's user and item."""
        users, items = self._ids(columns.user), self._ids(columns.item)
        # A title is only an id together with its year: there are three films called Dune.
        is_title = key(columns.item) in TITLES or (not columns.user and key(columns.item) in _WORKS)
        if is_title and (year := self.table.by_key.get("year")):
            items = items + (" (" + self.table.cells[year] + ")").fill_null("")
        return users, items

    def values(self, column: str | None) -> np.ndarray:
        if column is None:
            return np.ones(self.table.cells.height)
        values = cells.ratings(self.table.cells[column])
        self._reject_unread(values, column, "is not a number. Fix it")
        return values.to_numpy(writable=True)

    def times(self, column: str | None, order: str | None) -> np.ndarray | None:
        if column is None:
            return None
        times = cells.seconds(self.table.cells[column], order, f'{self.table.name}, column "{column}"')
        self._reject_unread(times, column, "is not a date. Fix it, pass --time-column none")
        return None if times.is_null().all() else times.to_numpy()

    def _ids(self, column: str | None) -> pl.Series:
        if column is None:
            return pl.repeat(ONE_PERSON, self.table.cells.height, eager=True)
        found = cells.ids(self.table.cells[column])
        self.reject(found.is_null(), column, "is empty. Fill it in")
        return found

    def _reject_unread(self, read: pl.Series, column: str, fault: str) -> None:
        if read.has_nulls():
            self.reject(read.is_null() & ~cells.is_blank(self.table.cells[column]), column, fault)
