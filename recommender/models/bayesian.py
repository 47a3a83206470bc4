"""Bayesian matrix factorisation: the average of many sampled factorisations, so there is nothing to tune."""

import numpy as np

from recommender.items.catalogue import Catalogue
from recommender.models.factors import FactorModel
from recommender.progress import steps

WARM_UP = 3  # sweeps before noise levels are learned
BATCH = 8  # samples gathered between two compressions


class Bayesian(FactorModel):
    """`n_epochs` counts Gibbs sweeps. Who rated what, and the items' content, shape the priors."""

    name = "bayesian"

    def __init__(
        self, n_factors: int = 31, n_epochs: int = 100, random_state: int = 0, items: Catalogue | None = None
    ) -> None:
        self.n_factors, self.n_epochs, self.random_state = n_factors, n_epochs, random_state
        self._catalogue = items

    def _learn(self) -> None:
        from recommender.models.gibbs import Side
        from recommender.models.side_features import side_features

        ratings, rated = self.ratings, self.ratings.rated
        random = np.random.default_rng(self.random_state)
        matrix = rated.matrix((rated.values - rated.mean) / rated.spread)
        user_features = side_features(ratings.seen, None, random)
        item_features = side_features(ratings.seen.T.tocsr(), ratings.features, random)
        users = Side(matrix, user_features, self.n_factors + 1, random)
        items = Side(matrix.T.tocsr(), item_features, self.n_factors + 1, random)
        average = _Average(users.counts, items.counts, 2 * (self.n_factors + 1))
        precision = 1.5
        for sweep in steps(range(self.n_epochs), "Sampling factors"):
            precision = users.sweep(items, precision, sweep >= WARM_UP)
            precision = items.sweep(users, precision, sweep >= WARM_UP)
            if sweep >= min(10, self.n_epochs // 4):
                average.add(users.rows, items.rows)
        self.mean = rated.mean
        self.bu, self.bi, self.pu, self.qi = average.result(rated.spread)


class _Average:
    """The mean of U·Vᵀ over samples, kept at a low rank. Rows with more ratings are kept more exactly."""

    def __init__(self, user_counts: np.ndarray, item_counts: np.ndarray, rank: int) -> None:
        self.weights = [np.sqrt(1 + counts)[:, None] for counts in (user_counts, item_counts)]
        self.biases = [np.zeros_like(user_counts), np.zeros_like(item_counts)]
        self.factors: list[list[np.ndarray]] = [[], []]
        self.rank, self.count = rank, 0

    def add(self, *sample: np.ndarray) -> None:
        for side, rows in enumerate(sample):
            self.biases[side] += rows[:, 0]
            self.factors[side].append(rows[:, 1:] * self.weights[side])
        self.count += 1
        if self.count % BATCH == 0:
            self._compress(2 * self.rank)

    def result(self, unit: float) -> list[np.ndarray]:
        self._compress(self.rank)
        share = unit / self.count
        factors = [
            parts[0] / weights * share**0.5 for parts, weights in zip(self.factors, self.weights, strict=True)
        ]
        return [biases * share for biases in self.biases] + factors

    def _compress(self, rank: int) -> None:
        """A truncated SVD of left·rightᵀ that never forms it."""
        left, right = (np.hstack(parts) for parts in self.factors)
        left_gram, right_gram = ((side.T @ side).astype(np.float64) for side in (left, right))
        # With few rows the Gram matrix is singular, and rounding could make it negative.
        root = np.linalg.cholesky(left_gram + np.diag(1e-4 * left_gram.diagonal() + 1e-12))
        squares, vectors = np.linalg.eigh(root.T @ right_gram @ root)
        kept = np.flatnonzero(squares > 1e-6 * squares[-1])[::-1][:rank]
        values = np.sqrt(squares[kept])
        to_right = root @ vectors[:, kept] / np.sqrt(values)
        to_left = right_gram @ to_right / values
        self.factors = [[left @ to_left.astype(np.float32)], [right @ to_right.astype(np.float32)]]
