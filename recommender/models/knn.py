"""Neighbourhood models, on a sparse table of each user's or item's nearest neighbours."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recommender.models.base import Model, popularity
from recommender.models.baseline import Baseline
from recommender.models.kernel import Kernel, arrays
from recommender.models.similarity import Similarity
from recommender.ratings.data import UNKNOWN, Ratings

LEAST_KEPT, TABLE_ENTRIES = 300, 2_000_000


class ItemKNN(Model):
    """Σ s·r / Σ |s| over the k most similar items that the user rated: Surprise's KNNBasic.

    `n_neighbours` are kept for each item; 0 means 300, or more while the table stays small. Where no
    neighbour was rated, the answer is the baseline's.
    """

    name = "item-knn"
    user_based = False
    on_residuals = False
    default_similarity = "jaccard"

    def __init__(
        self,
        k: int = 40,
        min_k: int = 1,
        similarity: str = "",
        min_support: int = 2,
        shrinkage: float | None = None,
        n_neighbours: int = 0,
        user_based: bool | None = None,
        sim_options: dict[str, Any] | None = None,
    ) -> None:
        options = sim_options or {}
        self.k, self.min_k, self.n_neighbours = k, min_k, n_neighbours
        self.similarity = options.get("name", similarity or self.default_similarity).lower()
        self.min_support = options.get("min_support", min_support)
        usual = 100.0 if self.similarity == "pearson_baseline" else 0.0
        self.shrinkage = options.get("shrinkage", usual if shrinkage is None else shrinkage)
        self.user_based = options.get("user_based", self.user_based if user_based is None else user_based)
        Similarity(self.similarity)  # a mistyped name fails now, not after reading the data

    def _learn(self) -> None:
        self.baseline = Baseline().learn(self.ratings)
        measure, matrix, keep = self._comparison()
        self.table = measure.nearest(matrix, keep)

    def _update(self, fresh: Ratings) -> None:
        self.baseline.update(self.ratings, fresh)
        measure, matrix, keep = self._comparison()
        if self.user_based:
            rows = np.unique(fresh.users)
        else:  # One more rating hardly moves the neighbours of an item that already has many.
            rows = np.flatnonzero(fresh.item_counts * 10 > self.ratings.item_counts)
        self.table = measure.renew(self.table, matrix, keep, rows)

    def _comparison(self) -> tuple[Similarity, csr_array, int]:
        rated = self.ratings.rated
        name, shrinkage = ("jaccard", 0.0) if rated.implicit else (self.similarity, self.shrinkage)
        matrix = rated.matrix(self.baseline.residuals() if name == "pearson_baseline" else rated.values)
        matrix = matrix if self.user_based else matrix.T.tocsr()
        measure = Similarity(name, self.min_support, shrinkage, rated.scale[1] - rated.scale[0])
        return measure, matrix, self.n_neighbours or max(LEAST_KEPT, TABLE_ENTRIES // matrix.shape[0])

    def _votes(self) -> csr_array:
        """What neighbours vote with: a row for each item if they are users, and the other way round."""
        if getattr(self, "_voters", None) is not self.ratings:
            rated = self.ratings.rated
            matrix = rated.matrix(self.baseline.residuals() if self.on_residuals else rated.values)
            self._voters, self._matrix = self.ratings, matrix.T.tocsr() if self.user_based else matrix
        return self._matrix

    def _rate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        xs, ys = (users, items) if self.user_based else (items, users)
        order = np.flatnonzero((users != UNKNOWN) & (items != UNKNOWN))
        order = order[np.argsort(ys[order], kind="stable")]
        table, votes = self.table, self._votes()
        means, own = np.full(len(users), np.nan, np.float32), np.full(table.shape[0], np.nan, np.float32)
        work = np.diff(table.indptr)[xs[order]].sum() + np.diff(votes.indptr)[np.unique(ys[order])].sum()
        pairs = order, xs.astype(np.int32), ys.astype(np.int32)
        average = _weighted_means.for_steps(work)
        average(*pairs, *arrays(table), *arrays(votes), self.k, self.min_k, own, means)
        fallback = self.baseline._rate(users, items)
        return np.where(np.isnan(means), fallback, fallback + means if self.on_residuals else means)

    def scores(self, users: np.ndarray) -> np.ndarray:
        """Σ s·fondness, not divided by Σ s: by estimate, one neighbour's five stars would beat everything."""
        fondness = self.ratings.fondness_matrix
        support = self.table[users] @ fondness if self.user_based else (self.table @ fondness[users].T).T
        return support.toarray() + 1e-3 * popularity(self.ratings)

    def resemblance(self, items: np.ndarray, others: np.ndarray) -> np.ndarray:
        if self.user_based:
            return super().resemblance(items, others)
        return entries(self.table, items, others)

    def get_neighbors(self, iid: int, k: int) -> list[int]:
        """Surprise's method: the inner ids of the k nearest, as far as they are alike at all."""
        return self.table.indices[self.table.indptr[iid] : self.table.indptr[iid + 1]][:k].tolist()


class UserKNN(ItemKNN):
    """The same over the k most similar users who rated the item."""

    name = "user-knn"
    user_based = True


class KNNBaseline(ItemKNN):
    """The baseline, corrected by the neighbours' deviations from it: Surprise's KNNBaseline."""

    name = "knn-baseline"
    on_residuals = True
    default_similarity = "pearson_baseline"


def entries(table: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`table[rows][:, columns]` as a dense array, in a tenth of SciPy's time for a few rows."""
    found = np.empty((len(rows), len(columns)), np.float32)
    dense = np.zeros(table.shape[1], np.float32)
    for place, row in enumerate(rows.tolist()):
        part = slice(table.indptr[row], table.indptr[row + 1])
        dense[table.indices[part]] = table.data[part]
        found[place] = dense[columns]
        dense[table.indices[part]] = 0
    return found


@Kernel
def _weighted_means(
    order: np.ndarray,
    xs: np.ndarray,
    ys: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    similarities: np.ndarray,
    vote_starts: np.ndarray,
    voters: np.ndarray,
    votes: np.ndarray,
    k: int,
    min_k: int,
    own: np.ndarray,
    means: np.ndarray,
) -> None:
    """Σ s·r / Σ s over the first k neighbours of x that voted on y. `order` groups the pairs by y."""
    y = -1
    for pair in order:
        if ys[pair] != y:
            if y >= 0:
                for entry in range(vote_starts[y], vote_starts[y + 1]):
                    own[voters[entry]] = np.nan
            y = ys[pair]
            for entry in range(vote_starts[y], vote_starts[y + 1]):
                own[voters[entry]] = votes[entry]
        total, weight, used = np.float64(0), np.float64(0), 0
        for entry in range(np.uint64(starts[xs[pair]]), np.uint64(starts[xs[pair] + 1])):
            vote = own[neighbours[entry]]
            if not np.isnan(vote):
                total += similarities[entry] * vote
                weight += similarities[entry]
                used += 1
                if used == k:
                    break
        if used >= max(min_k, 1):
            means[pair] = total / weight
