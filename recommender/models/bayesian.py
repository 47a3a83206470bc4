"""Bayesian matrix factorisation: the average of many sampled factorisations, so there is nothing to tune."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from recommender.items.catalogue import Catalogue
from recommender.models.factors import FactorModel
from recommender.progress import steps

WARM_UP = 3  # sweeps before noise levels are learned
BATCH = 8  # samples gathered between two compressions
BASIS_CELLS = 40_000_000  # the most side features, over all rows of one side


class Bayesian(FactorModel):
    """`n_epochs` counts Gibbs sweeps. Who rated what, and the items' content, shape the priors."""

    name = "bayesian"

    def __init__(
        self, n_factors: int = 31, n_epochs: int = 100, random_state: int = 0, items: Catalogue | None = None
    ) -> None:
        self.n_factors, self.n_epochs, self.random_state, self._catalogue = (
            n_factors,
            n_epochs,
            random_state,
            items,
        )

    def _learn(self) -> None:
        from recommender.models.gibbs import Side

        ratings, rated = self.ratings, self.ratings.rated
        random = np.random.default_rng(self.random_state)
        matrix = rated.matrix((rated.values - rated.mean) / rated.spread)
        user_groups, item_groups = (
            _side_features(ratings.seen, random),
            _side_features(ratings.seen.T.tocsr(), random),
        )
        if ratings.features is not None and ratings.features.nnz:
            item_groups.append(_basis(ratings.features, 128, random))
        users = Side(matrix, user_groups, self.n_factors + 1, random)
        items = Side(matrix.T.tocsr(), item_groups, self.n_factors + 1, random)
        del user_groups, item_groups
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
        roots = []
        for side in (left, right):
            values, vectors = np.linalg.eigh((side.T @ side).astype(np.float64))
            roots.append(vectors * np.sqrt(values.clip(0)))
        u, values, vt = np.linalg.svd(roots[0].T @ roots[1])
        kept = np.flatnonzero(values[:rank] > 1e-4 * values[0])
        to_left, to_right = roots[1] @ vt[kept].T, roots[0] @ u[:, kept]
        self.factors = [
            [side @ (mapping / np.sqrt(values[kept])).astype(np.float32)]
            for side, mapping in ((left, to_left), (right, to_right))
        ]


def _side_features(seen: csr_array, random: np.random.Generator) -> list[np.ndarray]:
    """A constant; how many ratings each row has; and which ones, in a compact basis."""
    counts = np.diff(seen.indptr)
    logs = np.log1p(counts)
    sizes = np.column_stack([logs, logs**2])
    sizes = (sizes - sizes.mean(axis=0)) / (sizes.std(axis=0) + 0.1)
    evened = diags_array(np.maximum(counts, 1).astype(np.float32) ** -0.5) @ seen
    rank = 512 if seen.nnz < 300_000 else 256 if seen.nnz < 3_000_000 else 128
    return [np.ones((len(counts), 1)), sizes, _basis(evened, rank, random)]


def _basis(matrix: csr_array, rank: int, random: np.random.Generator) -> np.ndarray:
    """The rows in their leading singular directions, centred, at a mean squared length of 1."""
    from scipy.linalg import eigh

    rank = min(rank, *matrix.shape, max(BASIS_CELLS // max(matrix.shape), 16))
    # Subspace iteration on the shorter side, where orthogonalising is cheap.
    tall = matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T
    span = random.standard_normal((tall.shape[1], rank), np.float32)
    for _ in range(3):
        span = np.linalg.qr(tall.T @ (tall @ span))[0]
    rows = tall @ span
    if tall is not matrix:
        values, vectors = eigh(rows.T @ rows)
        rows = span @ (vectors * np.sqrt(values.clip(0)))
    rows -= rows.mean(axis=0)
    return rows / np.float32(np.linalg.norm(rows) / np.sqrt(len(rows)) + 1e-3)
