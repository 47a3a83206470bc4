"""What a file's values mean: the scale, and whether they are opinions or counts."""

import re
from collections.abc import Set
from dataclasses import dataclass

import numpy as np

from recommender.errors import InputError


@dataclass(frozen=True)
class Site:
    """An export that its columns give away."""

    name: str
    columns: frozenset[str]
    scale: tuple[float, float]
    zero_is_unrated: bool = False


SITES = [
    Site("IMDb", frozenset({"const", "yourrating"}), (1, 10)),
    Site("Letterboxd", frozenset({"letterboxduri"}), (0.5, 5)),
    Site("Goodreads", frozenset({"bookid", "myrating"}), (1, 5), zero_is_unrated=True),
    Site("Book-Crossing", frozenset({"isbn", "bookrating"}), (1, 10), zero_is_unrated=True),
]


def site_of(columns: Set[str]) -> Site | None:
    return next((site for site in SITES if site.columns <= columns), None)


def parse_scale(typed: str) -> tuple[float, float]:
    found = re.fullmatch(r"\s*(-?\d*\.?\d+)\s*(?::|,|-|\.\.|to)\s*(-?\d*\.?\d+)\s*", typed)
    if not found or float(found[1]) >= float(found[2]):
        raise InputError(
            f'--scale is "{typed}". Give the lowest and the highest rating, such as --scale 1:10.'
        )
    return float(found[1]), float(found[2])


def are_counts(values: np.ndarray, of_pages: bool) -> bool:
    """Counts are all alike, or mostly 1 and falling off, or spread over orders of magnitude."""
    if not len(values) or values.min() == values.max():
        return True
    low, high, median = values.min(), values.max(), np.median(values)
    if low >= 0 and high > 100 and values.mean() > 1.5 * median and np.mean(values > 10) > 0.02:
        return True
    if low != 1 or (values % 1).any():
        return False
    ones, twos = np.mean(values == 1), np.mean(values == 2)
    falling = twos >= max(np.mean(values == 5), np.mean(values == high)) and ones > twos
    return bool(
        ones >= 0.8
        or (ones >= 0.5 and (falling or of_pages))
        or (falling and (of_pages or high > 10) and ones > 0.2)
    )


def plausible_range(values: np.ndarray) -> tuple[float, float]:
    """Beyond this a value is a slip, such as 7 among a thousand stars, and would stretch the whole scale."""
    if len(values) < 20:
        return -np.inf, np.inf
    ordered, rare = np.sort(values), max(len(values) // 500, 1)
    top = float(ordered[-1 - rare])
    reach = max(2 * abs(top), 2 * abs(ordered[rare]), 10)
    ends_at_top = top in (5, 10, 100) and np.count_nonzero(values == top) >= 20 * rare
    return -reach, top if ends_at_top else reach
