"""Each row's most similar rows, judged on the columns that both have. A blank is never a zero."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.errors import InputError, choices
from recommender.models.kernel import Kernel, arrays
from recommender.progress import steps

JACCARD, COSINE, PEARSON, MANHATTAN, MSD, PEARSON_BASELINE = range(6)
NAMES = ["jaccard", "cosine", "pearson", "manhattan", "msd", "pearson_baseline"]
# Comparing all who share a column is quadratic in its length, so the number of comparisons has a budget.
FREE_COMPARISONS, COMPARISONS_PER_RATING = 1_000_000_000, 300


@dataclass(frozen=True)
class Similarity:
    name: str
    min_support: int = 1
    shrinkage: float = 0.0
    width: float = 1.0  # of the rating scale

    def __post_init__(self) -> None:
        if self.name not in NAMES:
            raise InputError(f'There is no similarity "{self.name}". {choices(self.name, NAMES)}')

    def nearest(self, matrix: csr_array, keep: int, rows: np.ndarray | None = None) -> csr_array:
        """For each of `rows`, up to `keep` others with a positive similarity, stored most similar first."""
        count = matrix.shape[0]
        rows = np.arange(count) if rows is None else rows
        data = *arrays(matrix), *arrays(_thinned(matrix.T.tocsr()))
        kind = NAMES.index(self.name)
        sums = np.zeros((count, 6 if kind == PEARSON else 4), np.float32)
        touched, keys = np.empty(count + 1, np.uint32), np.empty((count, 2), np.float32)
        options = kind, self.min_support, float(self.shrinkage), float(self.width) or 1.0
        found = [np.empty(0, np.int64)]
        for row in steps(rows.tolist(), "Finding neighbours"):
            # Read as one integer, a similarity and its row sort together.
            packed = keys.view(np.int64)[: _compare(row, *data, *options, sums, touched, keys), 0]
            if len(packed) > keep:
                packed.partition(-keep)
            found.append(np.sort(packed[-keep:])[::-1])
        pairs = np.concatenate(found).view(np.float32).reshape(-1, 2)
        starts = np.cumsum([len(part) for part in found], dtype=np.int32)
        return csr_array((pairs[:, 1].copy(), pairs[:, 0].copy().view(np.int32), starts), (len(rows), count))

    def renew(self, table: csr_array, matrix: csr_array, keep: int, rows: np.ndarray) -> csr_array:
        """`table` grown to fit `matrix`, with `rows` worked out afresh."""
        count = matrix.shape[0]
        table = grown(table, (count, count))
        if not len(rows):
            return table
        source = np.arange(count)
        source[rows] = count + np.arange(len(rows))
        return vstack([table, self.nearest(matrix, keep, rows)], format="csr")[source]


def grown(table: csr_array, shape: tuple[int, int]) -> csr_array:
    """The same entries in the same order, with empty rows and columns added."""
    starts = np.pad(table.indptr, (0, shape[0] - table.shape[0]), mode="edge")
    return csr_array((table.data, table.indices, starts), shape)


def _thinned(columns: csr_array) -> csr_array:
    """Samples the longest columns, if that is what it takes to stay within the budget."""
    lengths = np.diff(columns.indptr).astype(np.int64)
    longest = cap = lengths.max(initial=0)
    while lengths @ np.minimum(lengths, cap) > FREE_COMPARISONS + COMPARISONS_PER_RATING * columns.nnz:
        cap = cap * 4 // 5
    if cap == longest:
        return columns
    kept = np.random.default_rng(0).random(columns.nnz, np.float32) * np.repeat(lengths, lengths) < cap
    starts = np.concatenate([[0], np.cumsum(kept)])[columns.indptr]
    return csr_array((columns.data[kept], columns.indices[kept], starts), columns.shape)


@Kernel
def _compare(
    x: int,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    column_starts: np.ndarray,
    column_rows: np.ndarray,
    column_values: np.ndarray,
    kind: int,
    min_support: int,
    shrinkage: float,
    width: float,
    sums: np.ndarray,
    touched: np.ndarray,
    keys: np.ndarray,
) -> int:
    """Writes (row, similarity) to `keys` for the rows like x, and returns how many. Over n shared columns:

    jaccard  n / |A∪B|                 cosine, pearson_baseline  Σab / √(Σa² Σb²)
    msd      1 / (1 + Σ(a − b)² / n)   pearson                   the cosine of a − ā and b − b̄
    manhattan  1 − Σ|a − b| / (n · width)
    Each is then shrunk by (n − 1) / (n − 1 + shrinkage).
    """
    met, comparisons = np.uint32(0), 0
    for entry in range(starts[x], starts[x + 1]):
        comparisons += column_starts[columns[entry] + 1] - column_starts[columns[entry]]
    # Past this, one look at every row costs less than noting each as it is met.
    meets_most = comparisons > 2 * len(sums)
    for entry in range(starts[x], starts[x + 1]):
        y, a = columns[entry], values[entry]
        for other in range(np.uint64(column_starts[y]), np.uint64(column_starts[y + 1])):
            z, b = column_rows[other], column_values[other]
            if not meets_most:
                touched[met] = z
                met += np.uint32(sums[z, 0] == 0)
            sums[z, 0] += np.float32(1)
            if kind == MANHATTAN:
                sums[z, 1] += abs(a - b)
            elif kind != JACCARD:
                sums[z, 1] += a * b
                sums[z, 2] += a * a
                sums[z, 3] += b * b
                if kind == PEARSON:
                    sums[z, 4] += a
                    sums[z, 5] += b
    for row in range(len(sums) if meets_most else 0):
        touched[met] = row
        met += np.uint32(sums[row, 0] != 0)
    found = 0
    numbers = keys.view(np.uint32)
    for place in range(met):
        z = touched[place]
        n, ab, aa, bb = np.float64(sums[z, 0]), sums[z, 1], sums[z, 2], sums[z, 3]
        sums[z, 0] = sums[z, 1] = sums[z, 2] = sums[z, 3] = 0
        if kind == JACCARD:
            similarity = n / (starts[x + 1] - starts[x] + starts[z + 1] - starts[z] - n)
        elif kind == MANHATTAN:
            similarity = 1 - ab / (n * width)
        elif kind == MSD:
            similarity = 1 / (1 + (aa + bb - 2 * ab) / n)
        elif kind == PEARSON:
            sa, sb = np.float64(sums[z, 4]), np.float64(sums[z, 5])
            sums[z, 4] = sums[z, 5] = 0
            va, vb = n * aa - sa * sa, n * bb - sb * sb
            varied = va > 1e-5 * n * aa and vb > 1e-5 * n * bb
            similarity = (n * ab - sa * sb) / np.sqrt(va * vb) if varied else 0.0
        else:
            similarity = ab / np.sqrt(np.float64(aa) * bb) if aa > 0 and bb > 0 else 0.0
        if shrinkage:
            similarity *= (n - 1) / (n - 1 + shrinkage)
        numbers[found, 0], keys[found, 1] = z, similarity
        found += (z != x) & (n >= min_support) & (similarity > 0)
    return found
