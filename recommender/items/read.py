"""Reads the files behind `--items` and `--users`."""

from collections.abc import Iterable
from functools import reduce
from pathlib import Path

import polars as pl

from recommender.errors import InputError
from recommender.items.catalogue import Catalogue, with_titles
from recommender.ratings import cells
from recommender.ratings.columns import KNOWN, NAMES, TITLES, WEAK_NAMES, named
from recommender.ratings.reading import Reading
from recommender.tables.files import listed, read_table
from recommender.tables.table import OVERLONG, Table, key

ITEMS, USERS = (r"(movies|items|.*books)\.\w+", r"u\.item"), (r".*users\.\w+", r"u\.user")
LINKS = (r"links\.csv",)  # MovieLens keeps its IMDb ids apart
# A file of tags has a row for each user and moment; neither describes the item.
_EVENT_COLUMNS = {"userid", "user"} | NAMES["time"][0]
_USERS = set[str]().union(*NAMES["user"])
# Where items repeat, the file may be the ratings themselves, and these would give away the held-out ones.
_RATING_COLUMNS = _USERS.union(*NAMES["rating"], *NAMES["time"])


def read_items(paths: str | Path | Iterable[str | Path] | Catalogue) -> Catalogue:
    """One or more files with a row, or several, for each item, joined on the item's id."""
    if isinstance(paths, Catalogue):
        return paths
    files = [paths] if isinstance(paths, str | Path) else paths
    parts = []
    for path in files:
        parts.append(_read(path, "item", ITEMS))
        if listed(path, ITEMS) and listed(path, LINKS):
            parts.append(_read(path, "item", LINKS))
    return reduce(Catalogue.joined, parts)


def items_beside(ratings: Path) -> list[Path]:
    """What a user could give as `--items`: a data set's own files, in the ratings' ZIP or folder."""
    if listed(ratings, ITEMS):
        return [ratings]
    return [ratings.with_name(name) for name in listed(ratings.parent, ITEMS + LINKS)]


def read_users(path: str | Path) -> Catalogue:
    return _read(path, "user", USERS)


def own_labels(reading: Reading) -> Catalogue:
    """The titles and the like that a ratings file carries itself."""
    ids = reading.ratings.item_ids if reading.labels else []
    return with_titles(ids, reading.labels, _title(reading.labels))


def _read(path: str | Path, role: str, members: tuple[str, ...]) -> Catalogue:
    table = read_table(path, KNOWN, members)
    if table.overlong:
        raise InputError(f"{table.at(table.overlong[0])}: {OVERLONG}.")
    if len(table.columns) < 2:
        raise InputError(
            f"{table.name} has one column. It needs each {role}'s id, and something about the {role}."
        )
    id_column = _id_column(table, role)
    ids = cells.ids(table.cells[id_column])
    if ids.has_nulls():
        row = table.cells.filter(ids.is_null())[0, 0]
        raise InputError(
            f'{table.at(row)}: column "{id_column}" is empty. Fill in the id, or remove the row.'
        )
    names = _names(table, id_column, role)
    frame = pl.DataFrame({"\0id": ids} | {new: cells.ids(table.cells[old]) for old, new in names.items()})
    if not ids.is_unique().all():
        merged = pl.exclude("\0id").drop_nulls().unique(maintain_order=True).str.join("|")
        frame = frame.group_by("\0id", maintain_order=True).agg(merged)
    columns = frame.fill_null("").to_dict(as_series=False)
    return with_titles(columns.pop("\0id"), columns, _title(columns) if role == "item" else None)


def _id_column(table: Table, role: str) -> str:
    found = named(table, role)
    plain = next((column for column in table.columns if key(column) == "id"), None)
    weak = found is None or key(found) in (*TITLES, *WEAK_NAMES, "url")
    first = table.columns[0]
    return (plain or (first if key(first).endswith("id") else found) or first) if weak else found or first


def _names(table: Table, id_column: str, role: str) -> dict[str, str]:
    if not table.has_header and role == "item":
        rest = table.columns[1:]
        worded = [column for column in rest if table.cells[column].str.contains(r"\pL").mean() > 0.5]  # type: ignore[operator]
        usual = dict(zip(worded, ["title", "genres"] if len(rest) == 2 else ["title"], strict=False))
        return {column: usual.get(column, key(column)) for column in rest}
    is_of_events = not table.cells[id_column].is_unique().all() and not table.by_key.keys().isdisjoint(_USERS)
    useless = set() if role != "item" else _RATING_COLUMNS if is_of_events else _EVENT_COLUMNS
    kept = [column for column in table.columns if column != id_column or key(column) in TITLES]
    return {column: key(column) or column for column in kept if key(column) not in useless}


def _title(columns: dict[str, list[str]]) -> str | None:
    return next((name for name in TITLES if name in columns), None)
