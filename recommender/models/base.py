"""What every model is: a Surprise algorithm that also works on whole arrays."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
from surprise import AlgoBase, Prediction, Trainset
from threadpoolctl import threadpool_limits

from recommender.items.catalogue import Catalogue
from recommender.models.trainsets import from_trainset
from recommender.progress import steps
from recommender.ratings.data import UNKNOWN, Ratings

BLOCK_CELLS = 2_000_000  # users times items scored at once


class Model(AlgoBase):
    """A subclass writes `_learn`, `_rate`, `resemblance` and `_update`, and `scores` if it can do better.

    Public attributes are the model's state, and are what a model file keeps.
    """

    name: ClassVar[str]
    ratings: Ratings
    _catalogue: Catalogue | None = None

    def learn(self, ratings: Ratings) -> Self:
        self.ratings = ratings
        # Training is many small products, which threads slow down and make vary from machine to machine.
        with threadpool_limits(1):
            self._learn()
        return self

    def rate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """The predicted rating of each pair, on the scale. Either side may be UNKNOWN."""
        return np.clip(self._rate(users, items), *self.ratings.scale)

    def rate_lists(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """As `rate`, where `items` has a row for each user."""
        return self.rate(np.repeat(users, items.shape[1]), items.ravel()).reshape(items.shape)

    def scores(self, users: np.ndarray) -> np.ndarray:
        """Users by all items: the higher, the sooner recommended."""
        count = self.ratings.shape[1]
        items = np.tile(np.arange(count, dtype=np.int32), len(users))
        return self._rate(np.repeat(users, count), items).reshape(len(users), count)

    def resemblance(self, items: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Items by others: above zero where the model holds them alike."""
        return np.zeros((len(items), len(others)), np.float32)

    def update(self, ratings: Ratings, fresh: Ratings) -> None:
        """Moves on to `ratings`, which are the old ones merged with the rows of `fresh`."""
        self.ratings = ratings
        self._update(fresh)

    def top(self, users: np.ndarray, n: int, allowed: np.ndarray | None = None) -> tuple[np.ndarray, ...]:
        """Each user's n best unseen items and their scores. A short list is padded with UNKNOWN.

        A user without ratings gets the popular items.
        """
        ratings = self.ratings
        n = min(n, ratings.shape[1])
        items = np.empty((len(users), n), np.int32)
        scores = np.empty((len(users), n), np.float32)
        closed = ~self.recommendable() if allowed is None else ~(self.recommendable() & allowed)
        known = (users != UNKNOWN) & (ratings.user_counts[users] > 0)
        rated = ratings.item_counts > 0
        items[~known], scores[~known] = best(np.where(closed | ~rated, -np.inf, popularity(ratings))[None], n)
        for block in steps(self.blocks(np.flatnonzero(known)), "Ranking"):
            items[block], scores[block] = self._top(users[block], n, closed)
        return items, scores

    def recommendable(self) -> np.ndarray:
        return self.ratings.item_counts > 0

    def blocks(self, users: np.ndarray) -> list[np.ndarray]:
        size = max(BLOCK_CELLS // self.ratings.shape[1], 32)
        return [users[start : start + size] for start in range(0, len(users), size)]

    def _top(self, users: np.ndarray, n: int, closed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return best(hide(self.scores(users), self.ratings, users, closed), n)

    def _learn(self) -> None:
        raise NotImplementedError

    def _rate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _update(self, fresh: Ratings) -> None:
        raise NotImplementedError

    # Surprise's side.

    def fit(self, trainset: Trainset) -> Self:
        super().fit(trainset)
        ratings = from_trainset(trainset)
        return self.learn(ratings if self._catalogue is None else self._catalogue.attach(ratings))

    def estimate(self, u: int | str, i: int | str) -> float:
        """Surprise passes an id that the trainset lacks as "UKN__" and the raw id."""
        users = np.array([UNKNOWN if isinstance(u, str) else u], np.int32)
        items = self.ratings.find_items([i.removeprefix("UKN__")]) if isinstance(i, str) else np.array([i])
        return float(self._rate(users, items.astype(np.int32))[0])

    def test(self, testset: Iterable[tuple[Any, Any, float]], verbose: bool = False) -> list[Prediction]:
        rows = list(testset)
        if verbose:
            return super().test(rows, verbose)
        users = self.ratings.find_users(str(row[0]) for row in rows)
        items = self.ratings.find_items(str(row[1]) for row in rows)
        return [
            Prediction(user, item, rating, estimate, {"was_impossible": False})
            for (user, item, rating), estimate in zip(rows, self.rate(users, items).tolist(), strict=True)
        ]


def popularity(ratings: Ratings) -> np.ndarray:
    """The share of users who liked each item. Those who only saw it break ties."""
    likes = np.bincount(ratings.items, 0.999 * ratings.liked + 0.001, ratings.shape[1])
    return (likes / ratings.shape[0]).astype(np.float32)


def hide(scores: np.ndarray, ratings: Ratings, users: np.ndarray, closed: np.ndarray) -> np.ndarray:
    """Rules out, in place, the closed items and what each user has seen."""
    scores[:, closed] = -np.inf
    scores[ratings.seen[users].nonzero()] = -np.inf
    return scores


def best(scores: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of each row's n highest scores, in order; UNKNOWN for those ruled out."""
    n = min(n, scores.shape[1])
    columns = np.sort(np.argpartition(scores, -n, axis=1)[:, -n:], axis=1)
    values = np.take_along_axis(scores, columns, axis=1)
    order = np.argsort(-values, axis=1, kind="stable")
    columns, values = np.take_along_axis(columns, order, axis=1), np.take_along_axis(values, order, axis=1)
    return np.where(values == -np.inf, UNKNOWN, columns).astype(np.int32), values
