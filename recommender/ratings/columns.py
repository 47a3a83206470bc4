"""Which column is the user, the item, the rating and the time."""

import re
from dataclasses import dataclass

import polars as pl

from recommender.errors import InputError, choices
from recommender.ratings.cells import numbers, ratings
from recommender.ratings.options import ReadOptions
from recommender.tables.table import Table, key


def _ids(words: str) -> set[str]:
    return {word + suffix for word in words.split() for suffix in ("id", "", "no", "number", "key")}


_PEOPLE = "user customer reviewer visitor member reader rater person client account player listener student"
_THINGS = "item movie film product book anime song track game business article page recipe joke video app sku"
COUNTS = {
    "count",
    "plays",
    "playcount",
    "visits",
    "views",
    "clicks",
    "quantity",
    "weight",
    "strength",
    "hours",
}
TITLES = ("title", "name", "movietitle", "filmtitle", "booktitle", "itemtitle", "itemname", "productname")
WEAK_NAMES = ("title", "name", "artist", "artistid")  # as often about the item, or the review, as its id
# For each role, tiers of names: an earlier tier wins, and two columns of one tier are ambiguous.
NAMES: dict[str, list[set[str]]] = {
    "user": [
        {"userid", "uid"},
        {"user"},
        {name for name in _ids(_PEOPLE) if name.endswith("id")} | {"custid"},
        _ids(_PEOPLE) | {"username", "profilename", "critic", "sessionid"},
    ],
    "item": [
        {"itemid", "iid", "parentasin", "const"},
        {"item"},
        {name for name in _ids(_THINGS) if name.endswith("id")} | {"asin", "artistid", "placeid"},
        _ids(_THINGS) | {"isbn", "imdbid", "tconst"},
        {"isbn13", "url", "artist"},
        set(TITLES) - {"name"},
        {"name"},
    ],
    "rating": [
        {"yourrating", "myrating", "myscore", "userrating"},
        {"rating", "ratings", "bookrating", "movierating", "starrating", "ratingvalue"},
        {"stars", "overall", "score", "rate", "grade", "vote", "preference"},
        {"isrecommended"},
        COUNTS,
        {"liked"},
    ],
    "time": [
        {"timestamp", "unixreviewtime", "daterated", "ratedat", "ratingdate", "ts"},
        {"date", "datetime", "createdat", "created", "reviewtime", "reviewdate", "dateadded"},
        {"time", "updatedat", "dateread", "when"},
    ],
}
KNOWN = frozenset(name for tiers in NAMES.values() for tier in tiers for name in tier) | {
    "id",
    "genres",
    "text",
}
_OTHER_THING = re.compile(r"(?<!order)(?<!session)(?<!transaction)(?<!pa)(?<!val)id$")
_NEVER_THE_RATING = re.compile(
    r"average|avg|mean|imdb|community|num|total|year|age$|id$|^id|helpful|^column1$"
)


@dataclass(frozen=True)
class Columns:
    user: str | None
    item: str
    rating: str | None
    time: str | None


def named(table: Table, role: str) -> str | None:
    """The column whose name is usual for a role."""
    for tier in NAMES[role] if table.has_header else ():
        found = [column for column in table.columns if key(column) in tier]
        if len(found) > 1:
            raise _unsure(table, role, f'"{found[0]}" or "{found[1]}" could be the {role}')
        if found:
            return found[0]
    return None


def given(table: Table, role: str, typed: str) -> str | None:
    """The column that a flag names, by name or by number from 1."""
    found = [column for column in table.columns if column == typed]
    found = found or [column for column in table.columns if key(column) == key(typed)]
    if found or (typed.lower() == "none" and role != "item"):
        return found[0] if found else None
    if typed.isdecimal() and 1 <= int(typed) <= len(table.columns):
        return table.columns[int(typed) - 1]
    raise InputError(
        f'{table.name} has no column "{typed}" for --{role}-column. {choices(typed, table.columns)}'
    )


def choose(table: Table, options: ReadOptions, with_ratings: bool = True) -> Columns:
    typed = {role: getattr(options, f"{role}_column") for role in NAMES}
    roles = {role: given(table, role, text) for role, text in typed.items() if text is not None}
    if not with_ratings:
        roles |= {"rating": None, "time": None}
    for role in [role for role in NAMES if role not in roles]:
        if (column := named(table, role)) and column not in roles.values():
            roles[role] = column
    spare = [column for column in table.columns if column not in roles.values()]
    if table.has_header:
        _infer_from_values(table, roles, spare)
        if typed["item"] is None and roles.get("user") and (item := roles.get("item")):
            _check_rivals(table, item, spare)
    else:
        _infer_from_order(table, roles, spare)
    taken = [column for column in roles.values() if column]
    if len(set(taken)) < len(taken):
        raise InputError(f"{table.name}: one column was given two roles. Check the --…-column flags.")
    if not (item := roles.get("item")):
        raise _unsure(table, "item", "no column is named like an item")
    return Columns(roles.get("user"), item, roles.get("rating"), roles.get("time"))


def _infer_from_values(table: Table, roles: dict[str, str | None], spare: list[str]) -> None:
    """Fills a role whose column has an unusual name if only one reading is left, and asks otherwise."""
    cells = table.cells
    if "item" not in roles and "user" in roles and len(spare) == 1:
        roles["item"] = spare.pop()
    if not (item := roles.get("item")):
        return
    if "user" not in roles:
        if key(item) in ("const", "bookid") and key(roles.get("rating") or "") in NAMES["rating"][0]:
            roles["user"] = None
        elif len(spare) == 1 and spare[0] == table.columns[0] and not cells[spare[0]].has_nulls():
            repeats = not (cells[spare[0]].is_unique().all() and cells[item].is_unique().all())
            roles["user"] = spare.pop() if repeats else None
        elif spare and cells[item].n_unique() < 0.7 * cells.height:
            raise _unsure(table, "user", "items repeat, but no column is named like a user")
    if "rating" not in roles:
        most = 100 if len(spare) == 1 else 10
        for column in spare:
            hinted = re.search("rating|score|star", key(column))
            if not _NEVER_THE_RATING.search(key(column)) and (hinted or _holds_ratings(cells[column], most)):
                raise _unsure(table, "rating", f'"{column}" may or may not be the rating', ", or none")


def _check_rivals(table: Table, item: str, spare: list[str]) -> None:
    """Beside `hotel_id`, a `title` may be the review's. It is the item's if it repeats, and fixes the id."""
    for column in (it for it in spare if key(item) in WEAK_NAMES and _OTHER_THING.search(key(it))):
        both = table.cells.select(item, column).drop_nulls()
        fixes_it = both.n_unique() == both[item].n_unique() < both.height
        if not fixes_it and not both[column].is_unique().all():
            raise _unsure(table, "item", f'"{item}" or "{column}" could be the item')


def _infer_from_order(table: Table, roles: dict[str, str | None], spare: list[str]) -> None:
    """Without a header the order is user, item, rating, time, unless the values speak against it."""
    cells = table.cells
    for role in ("user", "item"):
        if role not in roles and spare:
            roles[role] = spare.pop(0)
    times = [column for column in spare if _holds_times(cells[column])]
    if "time" not in roles and times:
        roles["time"] = times[0]
    if "rating" not in roles and (spare := [column for column in spare if column not in times]):
        roles["rating"] = spare[0]
        others = [column for column in table.columns if _holds_ratings(cells[column])]
        text = numbers(cells[spare[0]].head(1000)).is_null().all()
        varied = others and cells[spare[0]].n_unique() > 5 * cells[others[0]].n_unique() > 5
        if others and spare[0] not in others and (text or (varied and not _holds_counts(cells[spare[0]]))):
            raise _unsure(table, "rating", f"there is no header, and {others[0]} looks like the rating")
    if (
        (item := roles.get("item"))
        and len(table.columns) == 2
        and (cells[item].str.contains(r"^\d[.,]\d$")).any()
    ):
        raise _unsure(table, "rating", "there is no header, and column 2 looks like a rating, not an item")


def _holds_ratings(cells: pl.Series, most: float = 10) -> bool:
    cells = cells.drop_nulls().head(2000)
    values = ratings(cells).drop_nulls()
    return len(values) > 0.9 * len(cells) and values.abs().le(most).all() and values.n_unique() > 1


def _holds_counts(cells: pl.Series) -> bool:
    return len(cells) < 30 or bool(numbers(cells).mode().le(3).all())


def _holds_times(cells: pl.Series) -> bool:
    sample = cells.drop_nulls().head(200)
    return (
        len(sample) > 0
        and sample.str.contains(r"^\d{9,}|\d[-/.]\d+[-/.]\d|\d{4}.*:|[A-Za-z]{3}.* \d{4}").all()
    )


def _unsure(table: Table, role: str, cause: str, otherwise: str = "") -> InputError:
    listed = ", ".join(table.columns[:12])
    return InputError(f"{table.name}: {cause}. Pass --{role}-column with one of: {listed}{otherwise}.")
