"""Ratings to train on and ratings to test on, which never share a pair of user and item."""

from dataclasses import replace

import numpy as np

from recommender.errors import InputError
from recommender.progress import log
from recommender.ratings.data import Ratings

Split = tuple[Ratings, Ratings]


def at_random(ratings: Ratings, test_size: float, seed: int) -> list[Split]:
    order = np.random.default_rng(seed).permutation(len(ratings))
    return [_hold_out(ratings, order[: round(test_size * len(ratings))])]


def in_folds(ratings: Ratings, folds: int, seed: int) -> list[Split]:
    order = np.random.default_rng(seed).permutation(len(ratings))
    return [_hold_out(ratings, rows) for rows in np.array_split(order, min(folds, len(ratings) + 1))]


def by_time(ratings: Ratings, test_size: float) -> list[Split]:
    """One moment for everyone: nothing that is learned from happened at or after it."""
    if ratings.times is None:
        raise InputError(
            "A split by time needs times, and the file has none. Pass --time-column, or use --split random."
        )
    if undated := int(np.isnan(ratings.times).sum()):
        log.info("%d ratings have no time, and are left out of the split.", undated)
        ratings = ratings.take(~np.isnan(ratings.times))
    assert ratings.times is not None
    moment = np.quantile(ratings.times, 1 - test_size, method="higher")
    return [_hold_out(ratings, np.flatnonzero(ratings.times >= moment))]


def against(train: Ratings, test: Ratings) -> list[Split]:
    """A separate test file. Its pairs are taken out of the training ratings."""
    if not train.implicit and len(test) > 1 and (test.values == 1).all():
        raise InputError(
            "The --test file has no ratings to compare with. Add a rating column, or use `predict`."
        )
    test = train.take(np.zeros(0, int)).merged(test)
    train = replace(train, user_ids=test.user_ids, item_ids=test.item_ids, features=test.features)
    leaked = np.isin(train.pairs(), test.pairs())
    if leaked.all():
        raise InputError("Every rating is also in the --test file. Give separate files, or leave out --test.")
    if leaked.any():
        log.info("%d pairs are in both files; they are tested on and not trained on.", leaked.sum())
    return [(train.take(~leaked), test)]


def _hold_out(ratings: Ratings, rows: np.ndarray) -> Split:
    hidden = np.zeros(len(ratings), bool)
    hidden[rows] = True
    train, test = ratings.take(~hidden), ratings.take(hidden)
    if not len(train.rated) or not len(test.rated):
        raise InputError(
            f"This split of {len(ratings):,} ratings leaves one side empty. Use more ratings or "
            "another split."
        )
    return train, test
