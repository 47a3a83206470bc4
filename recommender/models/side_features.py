"""What the sampler's priors know of each user or item, apart from the values of its ratings."""

from typing import TypeAlias

import numpy as np
from scipy.linalg import eigh, lu, qr
from scipy.sparse import csr_array, diags_array, hstack
from scipy.sparse.linalg import LinearOperator, aslinearoperator

Block: TypeAlias = np.ndarray | LinearOperator  # rows by features, in float32

BASIS_CELLS = 40_000_000  # the most side features, over all rows of one side
CONTENT_RANK = 128
SPARSE_COST = 5  # of multiplying by an entry of a sparse matrix, in entries of a dense one


def side_features(seen: csr_array, content: csr_array | None, random: np.random.Generator) -> list[Block]:
    """A constant; how many ratings each row has; which ones; and what the row is about."""
    counts = np.diff(seen.indptr)
    logs = np.log1p(counts, dtype=np.float32)
    sizes = np.column_stack([logs, logs**2])
    sizes = (sizes - sizes.mean(axis=0)) / (sizes.std(axis=0) + 0.1)
    evened = diags_array(np.maximum(counts, 1).astype(np.float32) ** -0.5) @ seen
    rank = 512 if seen.nnz < 300_000 else 256 if seen.nnz < 3_000_000 else 128
    blocks = [np.ones((len(counts), 1), np.float32), sizes, basis(evened, rank, random)]
    if content is not None and content.nnz:
        blocks.append(basis(content, CONTENT_RANK, random))
    return blocks


def basis(matrix: csr_array, rank: int, random: np.random.Generator) -> Block:
    """The rows in their leading singular directions, centred, at a mean squared length of 1."""
    rank = min(rank, *matrix.shape, max(BASIS_CELLS // max(matrix.shape), 16))
    tall = matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T
    span = _leading_span(tall, rank, random)
    rows = tall @ span
    if tall is not matrix:
        values, vectors = eigh(rows.T @ rows)
        rows = span @ (vectors * np.sqrt(values.clip(0)))
    centre = rows.mean(axis=0)
    rows -= centre
    length = np.float32(np.linalg.norm(rows) / np.sqrt(len(rows)) + 1e-3)
    if tall is not matrix or SPARSE_COST * matrix.nnz + span.size > rows.size:
        return rows / length
    # The same block, left as a product: every sweep multiplies by it twice.
    padded = hstack([matrix, csr_array(np.ones((len(rows), 1), np.float32))], format="csr")
    return aslinearoperator(padded) @ aslinearoperator(np.vstack([span, -centre]) / length)


def _leading_span(tall: csr_array, rank: int, random: np.random.Generator) -> np.ndarray:
    """Subspace iteration (Halko et al., 2011) on the shorter side, where orthogonalising is cheap."""
    span = random.standard_normal((tall.shape[1], rank), np.float32)
    for _ in range(2):
        span = lu(tall.T @ (tall @ span), permute_l=True)[0]
    return qr(tall.T @ (tall @ span), mode="economic")[0]
