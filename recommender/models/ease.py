"""EASE (Steck, 2019): each item's column is regressed on all the others, in closed form."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recommender.progress import log

LEAST_SIDE, MOST_SIDE = 2_500, 6_000
RIDGE = 3.5  # times the mean of the Gram matrix's diagonal


def side_cap(entries: int) -> int:
    """The side of the largest dense matrix that is solved. Its area grows in step with the data."""
    return int(np.clip(8 * entries**0.5, LEAST_SIDE, MOST_SIDE))


class Ease:
    """B = I − P / diag(P), with P = (XᵀX + λI)⁻¹, and a user's scores are x·B.

    With fewer users than items, K = (XXᵀ + λI)⁻¹ gives the same scores for unseen items, by Woodbury's
    identity: x·XᵀKX / (1 − diag(XᵀKX)). With too many of both, only the most rated items take part.
    """

    def __init__(self, matrix: csr_array) -> None:
        matrix = matrix.copy()
        matrix.eliminate_zeros()
        user_counts = np.diff(matrix.indptr)
        item_counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
        users, items = np.count_nonzero(user_counts), np.count_nonzero(item_counts)
        cap = side_cap(matrix.nnz)
        by_users = users < items and users <= cap
        kept = items if by_users else max(min(items, cap), 1)
        self.columns = np.sort(np.argsort(-item_counts, kind="stable")[:kept])
        self.rows = None
        if by_users:
            self.rows = matrix[user_counts > 0][:, self.columns]
            inverse, ridge = _ridge_inverse(self.rows)
            # diag(XᵀKX), a few columns at a time.
            columns = self.rows.T.tocsr()
            parts = (columns[start : start + 2048] for start in range(0, items, 2048))
            leverage = np.concatenate([part.multiply(part @ inverse).sum(axis=1) for part in parts])
            self.divisors = (ridge * (1 - leverage)).astype(np.float32)
            self.weights = (inverse * ridge).astype(np.float16)
        else:
            inverse, _ = _ridge_inverse(matrix[:, self.columns].T.tocsr())
            inverse /= -inverse.diagonal()
            np.fill_diagonal(inverse, 0)
            self.weights = inverse.astype(np.float16)

    @cached_property
    def _weights(self) -> np.ndarray:
        return np.ascontiguousarray(self.weights, np.float32)

    def scores(self, inputs: csr_array) -> np.ndarray:
        """Scores for each row of `inputs`. Those of the row's own items mean nothing."""
        scores = np.zeros(inputs.shape, np.float32)
        known = inputs[:, self.columns]
        if self.rows is None:
            scores[:, self.columns] = known @ self._weights
        else:
            overlaps = self.rows @ known.T.toarray()
            scores[:, self.columns] = (self.rows.T @ (self._weights @ overlaps)).T / self.divisors
        return scores


def _ridge_inverse(rows: csr_array) -> tuple[np.ndarray, float]:
    """(RRᵀ + λI)⁻¹ and λ."""
    from scipy.linalg import inv

    count, transposed = rows.shape[0], rows.T.tocsr()
    if count > LEAST_SIDE:
        log.info("Solving a system of %s equations for the ranker.", f"{count:,}")
    gram = np.empty((count, count), np.float32)
    for start in range(0, count, 512):
        (rows[start : start + 512] @ transposed).toarray(out=gram[start : start + 512])
    ridge = RIDGE * float(gram.diagonal().mean()) or 1.0
    gram[np.diag_indices(count)] += ridge
    return inv(gram, overwrite_a=True, check_finite=False, assume_a="pos"), ridge
