"""Constraints on items' attributes, such as `genres=Comedy` and `year>=1990`."""

import operator
import re
from collections.abc import Callable, Iterable

import numpy as np

from recommender.errors import InputError, choices
from recommender.items.catalogue import Catalogue, split_values
from recommender.progress import log

_CONSTRAINT = re.compile(r"\s*([^<>=!~]+?)\s*(<=|>=|!=|!~|==|=|<|>|~)\s*(.+?)\s*")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def satisfying(constraints: Iterable[str], catalogue: Catalogue, item_ids: list[str]) -> np.ndarray:
    """Which items meet every constraint."""
    allowed = np.ones(len(item_ids), bool)
    for constraint in constraints:
        parts = _CONSTRAINT.fullmatch(constraint)
        if not parts:
            raise InputError(
                f'Cannot read --where "{constraint}". Write it as genres=Comedy, "year>=1990" or title~war.'
            )
        if not catalogue.columns:
            raise InputError(
                "--where needs the items' attributes, and this model has none. Train it with --items FILE."
            )
        typed = re.sub(r"[\W_]", "", parts[1].lower())
        column = next((name for name in (typed, typed + "s") if name in catalogue.columns), None)
        if column is None:
            raise InputError(f'Items have no attribute "{parts[1]}". {choices(typed, catalogue.columns)}')
        if any(catalogue.is_cut(item, column) for item in item_ids):
            raise InputError(
                f'The model keeps only the start of each "{column}", so --where cannot search it. '
                'Name that column "description" in --items, and train again.'
            )
        wanted = parts[3].strip("'\"").casefold()
        holds, cells = _test(parts[2], wanted), [catalogue.get(item, column) for item in item_ids]
        meeting = {cell for cell in set(cells) if holds(cell.casefold())}
        if not meeting and parts[2] in ("=", "=="):
            values = sorted({value for cell in set(cells) for value in split_values(cell) if len(value) < 40})
            log.warning('No item has %s "%s". %s', column, parts[3], choices(wanted, values))
        allowed &= np.array([cell in meeting for cell in cells])
    return allowed


def _test(relation: str, wanted: str) -> Callable[[str], bool]:
    if relation.startswith("!"):
        holds = _test(relation[1], wanted)
        return lambda cell: not holds(cell)
    if relation == "~":
        return lambda cell: wanted in cell
    bound = _number(wanted)
    if relation in _ORDERS:
        if bound is not None:
            return lambda cell: (value := _number(cell)) is not None and _ORDERS[relation](value, bound)
        if re.match(r"\d{4}-\d\d", wanted):
            return lambda cell: bool(cell) and _ORDERS[relation](cell[: len(wanted)], wanted)
        raise InputError(
            f'--where compares with "{wanted}", not a number or a date. Give each constraint its own --where.'
        )
    either = {value.strip() for value in wanted.split("|")}
    return lambda cell: (
        cell in either
        or not either.isdisjoint(split_values(cell))
        or (bound is not None and _number(cell) == bound)
    )


def _number(text: str) -> float | None:
    try:
        return float(text.strip("$€£ ").replace(",", "." if re.search(r",\d\d?\b", text) else ""))
    except ValueError:
        return None
