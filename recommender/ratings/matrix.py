"""A utility matrix, with a row for each user and a column for each item, as a row for each rating."""

from dataclasses import replace

import polars as pl

from recommender.ratings.cells import is_blank, numbers
from recommender.ratings.columns import NAMES
from recommender.tables.table import ROW, Table, key

JESTER_UNRATED = 99
_SUMS = ("average", "avg", "mean", "total", "sum")


def is_matrix(table: Table) -> bool:
    """No user has two rows, and all the other columns hold numbers on one scale."""
    first, *rest = table.columns
    roles = [
        role for role, tiers in NAMES.items() for column in rest if any(key(column) in tier for tier in tiers)
    ]
    if len(rest) < (2 if table.has_header else 4) or len(roles) * 4 > len(rest):
        return False
    cells = table.cells.head(200).select(rest[:200]).unpivot()["value"]
    cells = cells.filter(~is_blank(cells))
    values = numbers(cells).drop_nulls()
    on_a_scale = len(values) > 0.8 * len(cells) and values.abs().le(1000).mean() > 0.9  # type: ignore[operator]
    return bool(on_a_scale) and (table.cells[first].is_unique().all() or not table.has_header)


def melt(table: Table) -> Table:
    first, *rest = table.columns
    cells, notes = table.cells, []
    if table.has_header:
        is_sum = cells[first].str.to_lowercase().is_in(_SUMS).fill_null(False)
        notes += [
            f'"{name}" is left out' for name in (*rest, *cells[first].filter(is_sum)) if key(name) in _SUMS
        ]
        rest, cells = [column for column in rest if key(column) not in _SUMS], cells.filter(~is_sum)
    else:
        lead, stack = numbers(cells[first]), [numbers(cells[column]) for column in rest]
        counts = pl.DataFrame(dict(zip(rest, stack, strict=True))).select(
            pl.sum_horizontal(pl.all() != JESTER_UNRATED)
        )
        counted = lead.null_count() == 0 and (lead == counts.to_series()).all()  # Jester leads with a count
        if counted or not cells[first].is_unique().all() or cells[first].has_nulls():
            rest = rest if counted else [first, *rest]
            first = "\0user"
            cells = cells.with_columns(pl.int_range(1, pl.len() + 1).cast(pl.String).alias(first))
    names = {column: column if table.has_header else str(number) for number, column in enumerate(rest, 1)}
    rows = cells.unpivot(rest, index=[ROW, first], variable_name="\0item", value_name="\0rating")
    rows = rows.filter(~is_blank(rows["\0rating"])).sort(ROW, maintain_order=True)
    rows = rows.select(ROW, user=first, item=pl.col("\0item").replace(names), rating="\0rating")
    if any(key(first) in tier for tier in NAMES["item"][:-1]):  # but `name` may be a person's
        rows = rows.select(ROW, user="item", item="user", rating="rating")
        notes.append("each row is an item")
    values, full = numbers(rows["rating"]), rows.height == cells.height * len(rest)
    if (values == JESTER_UNRATED).any() and values.filter(values != JESTER_UNRATED).abs().le(10).all():
        rows = rows.filter(values.ne_missing(JESTER_UNRATED))
        notes.append("99 is unrated")
    elif full and values.min() == 0:
        rows = rows.filter(values.ne_missing(0))
        notes.append("0 is unrated")
    note = f" ({'; '.join(notes)})" if notes else ""
    return replace(table, cells=rows, has_header=True, format=f"{table.format}, as a matrix{note}")
