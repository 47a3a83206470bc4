"""Models whose prediction is mean + bu + bi + pu·qi, however they were trained."""

import numpy as np

from recommender.models.base import Model
from recommender.ratings.data import UNKNOWN, Ratings

PAIRS_AT_ONCE = 50_000
UNEXPLAINED = 0.7  # the share of the ratings' variance that models leave as noise


class FactorModel(Model):
    mean: float
    bu: np.ndarray
    bi: np.ndarray
    pu: np.ndarray
    qi: np.ndarray

    def _rate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        has_user, has_item = users != UNKNOWN, items != UNKNOWN
        products = np.zeros(len(users), np.float32)
        for start in range(0, len(users), PAIRS_AT_ONCE):
            part = slice(start, start + PAIRS_AT_ONCE)
            products[part] = np.vecdot(self.pu[users[part]], self.qi[items[part]])
        return (
            self.mean
            + has_user * self.bu[users]
            + has_item * self.bi[items]
            + (has_user & has_item) * products
        )

    def scores(self, users: np.ndarray) -> np.ndarray:
        scores = self.pu[users] @ self.qi.T
        scores += self.bi
        scores += self.mean + self.bu[users, None]
        return scores

    def resemblance(self, items: np.ndarray, others: np.ndarray) -> np.ndarray:
        left, right = self.qi[items], self.qi[others]
        lengths = np.outer(np.vecdot(left, left), np.vecdot(right, right))
        return left @ right.T / np.sqrt(lengths + 1e-12)

    def _update(self, fresh: Ratings) -> None:
        """Folds the fresh ratings into their users, and then into their items."""
        ratings, fresh = self.ratings.rated, fresh.rated
        users = _Side(self.bu, self.pu, ratings.shape[0])
        items = _Side(self.bi, self.qi, ratings.shape[1])
        noise = UNEXPLAINED * ratings.spread**2
        turns = (
            (users, items, ratings.seen, fresh.users, fresh.items),
            (items, users, ratings.seen.T.tocsr(), fresh.items, fresh.users),
        )
        self.bu, self.pu, self.bi, self.qi = *users.parts(), *items.parts()
        for side, other, seen, own, theirs in turns:
            errors = fresh.values - self._rate(fresh.users, fresh.items)
            order = np.argsort(own, kind="stable")
            rows, starts = np.unique(own[order], return_index=True)
            for row, group in zip(rows, np.split(order, starts[1:]), strict=False):
                partners = seen.indices[seen.indptr[row] : seen.indptr[row + 1]]
                side.shift(row, other.design(partners), errors[group] @ other.design(theirs[group]), noise)
            self.bu, self.pu, self.bi, self.qi = *users.parts(), *items.parts()


class _Side:
    """The bias and factors of all users, or of all items, as draws from one Gaussian."""

    def __init__(self, biases: np.ndarray, factors: np.ndarray, count: int) -> None:
        known = np.column_stack([biases, factors])
        self.covariance = np.atleast_2d(np.cov(known.T, bias=True))
        self.rows = np.vstack([known, np.tile(known.mean(axis=0), (count - len(known), 1))])

    def parts(self) -> tuple[np.ndarray, np.ndarray]:
        return self.rows[:, 0].copy(), self.rows[:, 1:].copy()

    def design(self, rows: np.ndarray) -> np.ndarray:
        design = self.rows[rows]
        design[:, 0] = 1
        return design

    def shift(self, row: int, design: np.ndarray, pull: np.ndarray, noise: float) -> None:
        """Bayes' rule for one row: x += (VᵀV + σ²C⁻¹)⁻¹ · pull, where V holds all of its partners."""
        system = self.covariance @ (design.T @ design) + noise * np.eye(len(pull))
        self.rows[row] += np.linalg.solve(system, self.covariance @ pull)
