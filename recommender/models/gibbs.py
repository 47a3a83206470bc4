"""One side (users or items) of a Gibbs sampler for matrix factorisation.

A row x = (bias, factors) is drawn from N(f·B, Σ), where f are its side features, and a rating is
x·(1, factors') + bias' plus noise whose precision is the product of the two rows' own precisions.
Σ⁻¹ has a Wishart prior; B and the precisions have Gaussian and Gamma priors (Salakhutdinov and Mnih, 2008;
side features as in Simm et al., 2015).
"""

import numpy as np
from scipy.linalg import cho_factor, solve_triangular
from scipy.sparse import csr_array

from recommender.models.kernel import Kernel, arrays
from recommender.models.side_features import Block

NOISE_DEGREES = 8.0  # how firmly a row's noise precision is held to 1
# Each draw lands on the far side of its mean (Adler, 1981), so a running average settles twice as fast.
OVERSHOOT = 0.7


class Side:
    def __init__(
        self, matrix: csr_array, blocks: list[Block], width: int, random: np.random.Generator
    ) -> None:
        """`blocks` hold the side features; the sampler learns how far to trust each block."""
        self.matrix, self.random = matrix, random
        self.counts = np.diff(matrix.indptr).astype(np.float32)
        self.active = self.counts > 0
        self.blocks, widths = blocks, [block.shape[1] for block in blocks]
        self.group = np.repeat(np.arange(len(blocks)), widths)
        rated = np.hstack([block @ np.eye(block.shape[1], dtype=np.float32) for block in blocks])
        rated[~self.active] = 0
        self.gram = (rated.T @ rated).astype(np.float64)
        self.ridge = np.ones(len(self.group))
        self.coefficients = np.zeros((len(self.group), width))
        self.rows = 0.1 * random.standard_normal((len(self.counts), width), np.float32)
        self.precisions = np.ones(len(self.counts), np.float32)

    def sweep(self, other: "Side", precision: float, warm: bool) -> float:
        """Draws the prior, each row and each row's noise; returns the overall noise precision, drawn anew."""
        overshoot = OVERSHOOT if warm else 0.0
        root = self._draw_prior(overshoot)
        design = other.rows.copy()
        design[:, 0] = 1
        # In these axes the prior is white and the likelihood nearly diagonal, so that drawing one
        # coordinate at a time mixes as well as drawing whole rows, at a fraction of the cost.
        root = root @ np.linalg.eigh(root.T @ ((design.T * other.counts) @ design) @ root)[1]
        inward = np.linalg.inv(root).T.astype(np.float32)
        rows, coefficients = self.rows @ inward, (self.coefficients @ inward).astype(np.float32)
        means = np.zeros_like(rows)
        for number, block in enumerate(self.blocks):
            means += block.dot(coefficients[self.group == number])
        squares = np.zeros(len(rows), np.float32)
        _draw_rows(
            *arrays(self.matrix),
            other.rows[:, 0].copy(),
            design @ root.astype(np.float32),
            np.sqrt(other.precisions * np.float32(precision)),
            np.sqrt(self.precisions),
            rows,
            means,
            self.random.standard_normal(rows.shape, np.float32),
            np.float32(overshoot),
            squares,
        )
        rows[~self.active] = means[~self.active]
        self.rows = rows @ root.T.astype(np.float32)
        if not warm:
            return precision
        drawn = self.random.gamma((NOISE_DEGREES + self.counts) / 2, 2 / (NOISE_DEGREES + squares))
        self.precisions = drawn.astype(np.float32)
        misfit = precision + float(squares @ self.precisions) / 2
        return precision * self.random.gamma(1 + self.matrix.nnz / 2) / misfit

    def _draw_prior(self, overshoot: float) -> np.ndarray:
        """Draws Σ, B and each block's ridge, and returns a square root of Σ."""
        random, width = self.random, self.rows.shape[1]
        rows, count = self.rows * self.active[:, None], int(self.active.sum())
        if count < 4 * width:  # Σ swings too far between sweeps for the last B to be a guide
            overshoot = 0.0
        # Transposed, the matrix is in LAPACK's order, which saves two copies.
        system = (self.gram + np.diag(self.ridge)).T
        lower, _ = cho_factor(system, lower=True, overwrite_a=True, check_finite=False)
        products = np.vstack([block.T @ rows for block in self.blocks])
        explained = solve_triangular(lower, products, lower=True, check_finite=False)
        scatter = rows.T @ rows - explained.T @ explained + np.eye(width)
        # Bartlett's construction of a Wishart draw.
        bartlett = np.tril(random.standard_normal((width, width)), -1)
        degrees = width + max(count, width)  # with fewer, a handful of rows would let Σ run away
        bartlett += np.diag(np.sqrt(random.chisquare(degrees - np.arange(width))))
        root = np.linalg.cholesky(scatter) @ np.linalg.inv(bartlett).T
        noise = random.standard_normal(explained.shape) @ root.T
        drawn = (1 + overshoot) * explained + np.sqrt(1 - overshoot**2) * noise
        drawn = solve_triangular(lower, drawn, lower=True, trans="T", check_finite=False)
        self.coefficients = drawn - overshoot * self.coefficients
        sizes = np.square(self.coefficients @ np.linalg.inv(root).T).sum(axis=1)
        shape, rate = 1 + np.bincount(self.group) * width / 2, 1 + np.bincount(self.group, sizes) / 2
        self.ridge = random.gamma(shape, 1 / rate).clip(1e-3)[self.group]
        return root


@Kernel
def _draw_rows(
    starts: np.ndarray,
    partners: np.ndarray,
    targets: np.ndarray,
    offsets: np.ndarray,
    design: np.ndarray,
    partner_weights: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    means: np.ndarray,
    noise: np.ndarray,
    overshoot: float,
    squares: np.ndarray,
) -> None:
    """Draws each coordinate x of each row, given the rest, under the prior N(m, 1).

    With weighted residuals e and design column v, its variance is s = 1 / (1 + v·v) and its mean is
    x + s·(v·e + m − x). `squares` gets each row's squared residuals, without the row's own weight.
    """
    width, longest = rows.shape[1], 0
    for row in range(len(rows)):
        longest = max(longest, starts[row + 1] - starts[row])
    # An odd stride keeps the columns from sharing cache sets.
    columns, errors = np.empty((width, (longest | 31) + 17), np.float32), np.empty(longest, np.float32)
    one = np.float32(1)
    jitter = np.sqrt(one - overshoot * overshoot)
    for row in range(len(rows)):
        count = starts[row + 1] - starts[row]
        for place in range(count):
            partner = partners[starts[row] + place]
            weight = weights[row] * partner_weights[partner]
            error = targets[starts[row] + place] - offsets[partner]
            for f in range(width):
                error -= design[partner, f] * rows[row, f]
            for f in range(width):
                columns[f, place] = weight * design[partner, f]
            errors[place] = weight * error
        for f in range(width):
            curvature, slope = one, means[row, f] - rows[row, f]
            for place in range(count):
                curvature += columns[f, place] * columns[f, place]
                slope += columns[f, place] * errors[place]
            step = (one + overshoot) * slope / curvature + jitter * noise[row, f] / np.sqrt(curvature)
            rows[row, f] += step
            for place in range(count):
                errors[place] -= step * columns[f, place]
        for place in range(count):
            squares[row] += errors[place] * errors[place]
        squares[row] /= weights[row] * weights[row]
