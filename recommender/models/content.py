"""Recommends by what items are about, so that it can judge an item that nobody has rated."""

import numpy as np
from scipy.sparse import csr_array

from recommender.errors import InputError
from recommender.items.catalogue import Catalogue
from recommender.models.base import Model, popularity
from recommender.models.baseline import Baseline
from recommender.ratings.data import UNKNOWN, Ratings

USERS_AT_ONCE = 64


class Content(Model):
    """baseline + Σ s·(r − baseline) / (shrinkage + Σ s) over the user's items, s being the TF-IDF cosine.

    The top n are the items nearest to the sum of those that the user liked.
    """

    name = "content"

    def __init__(self, shrinkage: float = 1.0, items: Catalogue | None = None) -> None:
        self.shrinkage, self._catalogue = shrinkage, items

    @property
    def features(self) -> csr_array:
        if self.ratings.features is None:
            raise InputError("The content model needs to know what the items are about. Pass --items FILE.")
        return self.ratings.features

    def _learn(self) -> None:
        if not self.features.nnz:
            raise InputError("No two items share a word or an attribute. Give --items a file with more text.")
        self.baseline = Baseline().learn(self.ratings)

    def _update(self, fresh: Ratings) -> None:
        self.baseline.update(self.ratings, fresh)

    def _rate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        rated = self.ratings.rated
        residuals = rated.matrix(self.baseline.residuals())
        estimates = self.baseline._rate(users, items)
        order = np.flatnonzero((users != UNKNOWN) & (items != UNKNOWN))
        order = order[np.argsort(users[order], kind="stable")]
        firsts = np.flatnonzero(np.diff(users[order], prepend=UNKNOWN))
        for pairs in np.split(order, firsts[USERS_AT_ONCE::USERS_AT_ONCE]):
            people, person = np.unique(users[pairs], return_inverse=True)
            total, weight = (
                self._products((matrix[people] @ self.features).toarray(), person, items[pairs])
                for matrix in (residuals, rated.seen)
            )
            estimates[pairs] += total / (weight + self.shrinkage + 1e-9)
        return estimates

    def _products(self, profiles: np.ndarray, person: np.ndarray, items: np.ndarray) -> np.ndarray:
        terms = self.features[items].tocoo()
        return np.bincount(terms.row, terms.data * profiles[person[terms.row], terms.col], len(items))

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self.matches(users) + 1e-4 * popularity(self.ratings)

    def matches(self, users: np.ndarray) -> np.ndarray:
        """Users by items: the cosine between the item and the user's profile."""
        profiles = (self.ratings.fondness_matrix[users] @ self.features).toarray()
        profiles /= np.linalg.norm(profiles, axis=1, keepdims=True) + 1e-9
        return np.ascontiguousarray((self.features @ profiles.T).T)

    def recommendable(self) -> np.ndarray:
        return super().recommendable() | (np.diff(self.features.indptr) > 0)

    def resemblance(self, items: np.ndarray, others: np.ndarray) -> np.ndarray:
        return (self.features[items] @ self.features[others].T).toarray()
