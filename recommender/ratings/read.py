"""From any rating export to ratings."""

from pathlib import Path

import numpy as np
import polars as pl

from recommender.errors import InputError
from recommender.progress import log
from recommender.ratings import cells, matrix, meaning
from recommender.ratings.columns import COUNTS, KNOWN, TITLES, Columns, choose
from recommender.ratings.data import Ratings
from recommender.ratings.options import ReadOptions
from recommender.ratings.reading import Reading
from recommender.ratings.sieve import Sieve
from recommender.tables.files import read_table
from recommender.tables.table import Table, key

Source = str | Path | Reading

MEMBERS = (r".*ratings?(_data)?\.\w+", r"u\.data")
LABELS = {*TITLES, "originaltitle", "year", "isbn", "isbn13", "imdbid", "genres", "author"}


def read_ratings(path: str | Path, options: ReadOptions | None = None) -> Reading:
    options = options or ReadOptions()
    table, columns = _open(path, options, with_ratings=True)
    sieve, site = Sieve(table, options.skip_bad_rows), meaning.site_of(table.by_key.keys())
    users, items = sieve.pairs(columns)
    values, times = sieve.values(columns.rating), sieve.times(columns.time, options.dates)
    blank = np.isnan(values) & ~sieve.bad
    if site and site.zero_is_unrated:
        values[values == 0] = np.nan
    scale = site.scale if site and columns.rating else None
    if options.scale:
        scale = meaning.parse_scale(options.scale)
    known = values[~np.isnan(values) & ~sieve.bad]
    implicit = options.feedback == "implicit"
    if not options.feedback and not scale:
        of_pages = bool(items.head(100).str.contains(r"^(https?:/)?/").all())
        # `webmine usage` stops counting at 5, so a site's regulars look like five-star raters.
        is_usage = of_pages and users.head(100).str.contains(r"^v\d{6,}$").all()
        is_named = not columns.rating or key(columns.rating) in COUNTS
        implicit = is_named or is_usage or meaning.are_counts(known, of_pages)
    if scale or not implicit:
        low, high = scale or meaning.plausible_range(known)
        fault = f"is outside the scale {low:g} to {high:g}" if scale else "is far from all the other ratings"
        sieve.reject((values < low) | (values > high), columns.rating, f"{fault}. Fix it, give the --scale")
    # In one person's export a film without a rating is still one that they have seen.
    kept = ~sieve.bad if columns.user is None else ~sieve.bad & ~blank
    if implicit and known.any() and (nothing := (values == 0) & ~sieve.bad).any():  # no clicks, no plays
        kept, blank = kept & ~nothing, blank | nothing
    values, times = values[kept], None if times is None else times[kept]
    if np.isnan(values).all():
        raise InputError(f"{table.name} has no ratings. If its rows are visits, pass --rating-column none.")
    user_ids, user_numbers, _ = _numbered(users.filter(kept))
    item_ids, item_numbers, firsts = _numbered(items.filter(kept))
    span = scale or (float(np.nanmin(values)), float(np.nanmax(values)))
    ratings = Ratings(
        user_ids, item_ids, user_numbers, item_numbers, values.astype(np.float32), times, span, implicit
    ).latest()
    left_out = {
        "blank": int(blank.sum()) + table.empty_rows,
        "repeated": len(values) - len(ratings),
        "skipped": int(sieve.bad.sum()),
        "title_rows": table.title_rows,
    }
    labels = _labels(table, np.flatnonzero(kept)[firsts])
    format = f"{site.name} export, {table.format}" if site else table.format
    return Reading(ratings, table.name, format, columns, left_out, scale is not None, labels)


def read_pairs(path: str | Path, options: ReadOptions | None = None) -> tuple[list[str], list[str]]:
    """The user and the item of every row, in order, repeats included."""
    options = options or ReadOptions()
    table, columns = _open(path, options, with_ratings=False)
    sieve = Sieve(table, options.skip_bad_rows)
    users, items = sieve.pairs(columns)
    if sieve.bad.any():
        log.info("%s: skipped %d bad rows.", table.name, sieve.bad.sum())
    return users.filter(~sieve.bad).to_list(), items.filter(~sieve.bad).to_list()


def as_reading(source: Source) -> Reading:
    return source if isinstance(source, Reading) else read_ratings(source)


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


def _labels(table: Table, rows: np.ndarray) -> dict[str, list[str]]:
    columns = {name: table.cells[table.by_key[name]] for name in sorted(LABELS & table.by_key.keys())}
    return {name: cells.ids(column[rows]).fill_null("").to_list() for name, column in columns.items()}


def _numbered(ids: pl.Series) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct ids in order of appearance, each row's number among them, and where each first appears."""
    firsts = ids.arg_unique()
    names = ids[firsts]
    return (
        names.to_list(),
        ids.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int32),
        firsts.to_numpy(),
    )
