"""From any rating export to ratings, with an account of every row."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from recommender.errors import InputError
from recommender.progress import log
from recommender.ratings import cells, matrix, meaning
from recommender.ratings.columns import COUNTS, KNOWN, TITLES, Columns, choose
from recommender.ratings.data import Ratings
from recommender.ratings.options import ReadOptions
from recommender.tables.files import read_table
from recommender.tables.table import ROW, Table, key

ONE_PERSON = "me"
MEMBERS = (r".*ratings?(_data)?\.\w+", r"u\.data")
LABELS = {*TITLES, "originaltitle", "year", "isbn", "isbn13", "imdbid", "genres", "author"}
_NOTES = {
    "blank": "blank",
    "repeated": "repeated (the latest wins)",
    "skipped": "bad and skipped",
    "title_rows": "above the table",
    "unrated": "seen but not rated",
}


@dataclass(frozen=True)
class Reading:
    """Ratings, and how the file was read. `labels` are the file's own titles, years and the like, by item."""

    ratings: Ratings
    table_name: str
    format: str
    columns: Columns
    left_out: dict[str, int]
    scale_is_known: bool
    labels: dict[str, list[str]] = field(default_factory=dict)

    def summary(self) -> dict[str, Any]:
        ratings = self.ratings
        users, items = ratings.shape
        return {
            "ratings": len(ratings.rated),
            "users": users,
            "items": items,
            "mean": round(ratings.mean, 6),
            "scale": list(ratings.scale),
            "feedback": "implicit" if ratings.implicit else "explicit",
            "sparsity": round(1 - len(ratings) / (users * items), 6),
            "unrated": len(ratings) - len(ratings.rated),
            **self.left_out,
            "format": self.format,
            "columns": vars(self.columns),
        }

    def describe(self) -> str:
        """One line that accounts for every row."""
        ratings, (users, items) = self.ratings, self.ratings.shape
        kind = "implicit ratings" if ratings.implicit else "ratings from {:g} to {:g}".format(*ratings.scale)
        counts = self.left_out | {"unrated": len(ratings) - len(ratings.rated)}
        notes = [f"{count:,} {_NOTES[name]}" for name, count in counts.items() if count]
        people = f"{users:,} users" if users > 1 else "one user"
        read = f"{self.table_name}: {len(ratings.rated):,} {kind} by {people} of {items:,} items"
        return "; ".join([read, *notes]) + "."


class _Sieve:
    """Stops at the first bad cell or, if told to skip, gathers the bad rows."""

    def __init__(self, table: Table, skip: bool) -> None:
        self.table, self.skip = table, skip
        self.bad = np.zeros(table.cells.height, bool)
        if table.overlong is not None and len(table.overlong):
            overlong = table.cells[ROW].is_in(table.overlong.implode())
            self.reject(
                overlong,
                None,
                "it has more cells than the other rows. Put quotes around a cell that holds the separator",
            )

    def reject(self, mask: pl.Series | np.ndarray, column: str | None, fault: str) -> None:
        rows = np.asarray(mask.fill_null(False) if isinstance(mask, pl.Series) else mask)
        if rows.any() and not self.skip:
            row = self.table.cells.row(int(rows.argmax()), named=True)
            cell = f'"{row[column][:60]}" in ' if column and row[column] else ""
            subject = f'{cell}column "{column}" ' if column else ""
            raise InputError(f"{self.table.at(row[ROW])}: {subject}{fault}, or pass --skip-bad-rows.")
        self.bad |= rows

    def ids(self, column: str | None) -> pl.Series:
        if column is None:
            return pl.repeat(ONE_PERSON, self.table.cells.height, eager=True)
        found = cells.ids(self.table.cells[column])
        self.reject(found.is_null(), column, "is empty. Fill it in")
        return found


def read_ratings(path: str | Path, options: ReadOptions | None = None) -> Reading:
    options = options or ReadOptions()
    table, columns = _open(path, options, with_ratings=True)
    frame, sieve = table.cells, _Sieve(table, options.skip_bad_rows)
    by_key = {key(column): column for column in table.columns}
    site = next((site for site in meaning.SITES if site.columns <= by_key.keys()), None)
    users, items = sieve.ids(columns.user), _with_year(sieve.ids(columns.item), frame, columns, by_key)
    values, times = _values(columns.rating, sieve), _times(columns.time, sieve, options)
    blank = np.isnan(values) & ~sieve.bad
    if site and site.zero_is_unrated:
        values[values == 0] = np.nan
    scale = (
        meaning.parse_scale(options.scale)
        if options.scale
        else site.scale
        if site and columns.rating
        else None
    )
    known = values[~np.isnan(values) & ~sieve.bad]
    if options.feedback:
        implicit = options.feedback == "implicit"
    else:
        counted = not columns.rating or key(columns.rating) in COUNTS
        of_pages = bool(items.head(100).str.contains(r"^(https?:/)?/").all())
        implicit = not scale and (counted or meaning.are_counts(known, of_pages))
    if scale or not implicit:
        low, high = scale or meaning.plausible_range(known)
        fault = f"is outside the scale {low:g} to {high:g}" if scale else "is far from all the other ratings"
        sieve.reject((values < low) | (values > high), columns.rating, f"{fault}. Fix it, give the --scale")
    # In one person's export a film without a rating is still one that they have seen.
    kept = ~sieve.bad if columns.user is None else ~sieve.bad & ~blank
    if np.isnan(values[kept]).all():
        raise InputError(f"{table.name} has no ratings. If its rows are visits, pass --rating-column none.")
    (user_ids, user_numbers, _), (item_ids, item_numbers, firsts) = (
        _numbered(s.filter(kept)) for s in (users, items)
    )
    observed = float(np.nanmin(values[kept])), float(np.nanmax(values[kept]))
    ratings = Ratings(
        user_ids,
        item_ids,
        user_numbers,
        item_numbers,
        values[kept].astype(np.float32),
        None if times is None else times[kept],
        scale or observed,
        implicit,
    ).latest()
    left_out = {
        "blank": int(blank.sum()) + table.empty_rows,
        "repeated": int(kept.sum()) - len(ratings),
        "skipped": int(sieve.bad.sum()),
        "title_rows": table.title_rows,
    }
    rows = np.flatnonzero(kept)[firsts]
    labels = {
        name: cells.ids(frame[by_key[name]][rows]).fill_null("").to_list()
        for name in sorted(LABELS & by_key.keys())
    }
    format = f"{site.name} export, {table.format}" if site else table.format
    return Reading(ratings, table.name, format, columns, left_out, scale is not None, labels)


def read_pairs(path: str | Path, options: ReadOptions | None = None) -> tuple[list[str], list[str]]:
    """The user and the item of every row, in order, repeats included."""
    options = options or ReadOptions()
    table, columns = _open(path, options, with_ratings=False)
    sieve = _Sieve(table, options.skip_bad_rows)
    by_key = {key(column): column for column in table.columns}
    users, items = sieve.ids(columns.user), _with_year(sieve.ids(columns.item), table.cells, columns, by_key)
    if sieve.bad.any():
        log.info("%s: skipped %d bad rows.", table.name, sieve.bad.sum())
    return users.filter(~sieve.bad).to_list(), items.filter(~sieve.bad).to_list()


def _open(path: str | Path, options: ReadOptions, with_ratings: bool) -> tuple[Table, Columns]:
    table = read_table(path, KNOWN, MEMBERS)
    if len(table.columns) < 2:
        raise InputError(
            f"{table.name} has one column. It needs a user and an item on each row, and may add a rating."
        )
    plain = options.layout is None and not (options.item_column or options.rating_column)
    if options.layout == "matrix" or (plain and matrix.is_matrix(table)):
        return matrix.melt(table), Columns("user", "item", "rating", None)
    return table, choose(table, options, with_ratings)


def _with_year(items: pl.Series, frame: pl.DataFrame, columns: Columns, by_key: dict[str, str]) -> pl.Series:
    """A title is only an id together with its year: there are three films called Dune."""
    if key(columns.item) not in TITLES or "year" not in by_key:
        return items
    return items + (" (" + frame[by_key["year"]] + ")").fill_null("")


def _values(column: str | None, sieve: _Sieve) -> np.ndarray:
    if column is None:
        return np.ones(sieve.table.cells.height)
    texts = sieve.table.cells[column]
    values = cells.numbers(texts)
    if values.has_nulls():
        sieve.reject(values.is_null() & ~cells.is_blank(texts), column, "is not a number. Fix it")
    return values.to_numpy(writable=True)


def _times(column: str | None, sieve: _Sieve, options: ReadOptions) -> np.ndarray | None:
    if column is None:
        return None
    texts = sieve.table.cells[column]
    times = cells.seconds(texts, options.dates, f'{sieve.table.name}, column "{column}"')
    if times.has_nulls():
        fault = "is not a date. Fix it, pass --time-column none"
        sieve.reject(times.is_null() & ~cells.is_blank(texts), column, fault)
    return None if times.is_null().all() else times.to_numpy()


def _numbered(ids: pl.Series) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct ids in order of appearance, each row's number among them, and where each first appears."""
    firsts = ids.arg_unique()
    names = ids[firsts]
    return (
        names.to_list(),
        ids.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int32),
        firsts.to_numpy(),
    )
