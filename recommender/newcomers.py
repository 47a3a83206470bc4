"""People whom the model has not met: one who brings their own ratings, or one known only by a profile."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from recommender.errors import InputError
from recommender.items.catalogue import Catalogue
from recommender.items.matching import Matcher
from recommender.models.base import popularity
from recommender.progress import log
from recommender.ratings.data import UNKNOWN, Ratings

if TYPE_CHECKING:
    from recommender.ratings.reading import Reading

GUEST = "\0"  # before a guest's id, so that they are never taken for a user of the same name
LIKE_MINDED = 5  # everyone's taste counts as much as this many people with the very same profile


def match_items(reading: "Reading", labels: Catalogue, matcher: Matcher) -> np.ndarray:
    """The model's number for each of the file's items, or UNKNOWN. `labels` are the file's own."""
    shares_ids = "Goodreads" not in reading.format
    return np.array([matcher.find(item, labels, shares_ids) for item in reading.ratings.item_ids], np.int32)


def translate(reading: "Reading", matcher: Matcher) -> tuple[Ratings, Ratings]:
    """The guests' ratings of the model's items: on the model's scale, and as they gave them."""
    from recommender.items.read import own_labels

    ratings, theirs, labels = matcher.ratings, reading.ratings, own_labels(reading)
    numbers = match_items(reading, labels, matcher)
    missed = [
        labels.label(item) for item, number in zip(theirs.item_ids, numbers, strict=True) if number == UNKNOWN
    ]
    if len(missed) == len(numbers):
        raise InputError(
            f"None of the {len(numbers):,} items in {reading.table_name} is in the model. "
            "To match by title or IMDb id, train with --items (for MovieLens: movies.csv and links.csv)."
        )
    rest = f" Not found: {'; '.join(missed[:3])}{' and others' if len(missed) > 3 else ''}." if missed else ""
    matched = f"{len(numbers) - len(missed):,} of {len(numbers):,}"
    log.info("Matched %s items in %s.%s", matched, reading.table_name, rest)
    stated = replace(
        theirs,
        user_ids=[GUEST + user for user in theirs.user_ids],
        item_ids=ratings.item_ids,
        items=numbers[theirs.items],
    )
    stated = stated.take(stated.items != UNKNOWN).latest()
    return replace(stated, values=_rescaled(stated.values, reading, ratings)), stated


def _rescaled(values: np.ndarray, reading: "Reading", ratings: Ratings) -> np.ndarray:
    (low, high), (own_low, own_high) = ratings.scale, reading.ratings.scale
    if ratings.implicit:
        return np.full_like(values, low)
    if (column := reading.columns.rating) is None:  # a plain list of favourites
        return np.full_like(values, high)
    if not reading.scale_is_known:
        # Nobody gives five ratings out of ten, or a column of stars, with none above 5.
        is_smaller = own_high <= high / 2 and (len(reading.ratings) >= 5 or "star" in column.lower())
        if low <= own_low and own_high <= high and not is_smaller:
            return values
        own_low = min(own_low, 1)
        own_high = next((top for top in (5, 10, 20, 100) if own_high <= top), own_high)
    if (own_low, own_high) != (low, high):
        mapping = f"{own_low:g} to {own_high:g} onto the model's {low:g} to {high:g}"
        advice = "" if reading.scale_is_known else " If yours is another, give --scale."
        log.info("Mapped the scale %s, which the predictions are on.%s", mapping, advice)
    return (low + (values - own_low) * (high - low) / (own_high - own_low)).astype(np.float32)


def profile_scores(user: str, profiles: Catalogue, ratings: Ratings) -> np.ndarray | None:
    """The share of likes for each item among the users whose profiles resemble this one, if there are any."""
    features, _ = profiles.described
    likeness = features @ features[[profiles.rows[user]]].toarray()[0]
    rows = np.array([profiles.rows.get(known, UNKNOWN) for known in ratings.user_ids])
    weights = np.where(rows == UNKNOWN, 0, likeness[rows])
    if not weights.any():
        return None
    weights = (weights / weights.max()) ** 3
    likes = ratings.matrix(ratings.liked).T @ weights
    return (likes + LIKE_MINDED * popularity(ratings)) / (weights.sum() + LIKE_MINDED)
