"""SVD and SVD++ by stochastic gradient descent: Surprise's updates, in Surprise's order, from its seed."""

import numpy as np

from recommender.errors import InputError
from recommender.models.factors import FactorModel
from recommender.models.kernel import Kernel
from recommender.progress import steps
from recommender.ratings.data import Ratings

LANES = 8  # factors are padded with zeros to whole SIMD registers
WIDEST_SCALE = 10  # Surprise's step sizes are made for stars; wider scales are shrunk to five units


class SVD(FactorModel):
    name = "svd"

    def __init__(
        self,
        n_factors: int = 100,
        n_epochs: int = 20,
        lr_all: float = 0.005,
        reg_all: float = 0.02,
        init_std_dev: float = 0.1,
        random_state: int = 0,
    ) -> None:
        self.n_factors, self.n_epochs, self.lr_all, self.reg_all = n_factors, n_epochs, lr_all, reg_all
        self.init_std_dev, self.random_state = init_std_dev, random_state

    def _learn(self) -> None:
        rated = self.ratings.rated
        width = rated.scale[1] - rated.scale[0]
        unit = width / 5 if width > WIDEST_SCALE else 1.0
        self.mean = rated.mean
        self.bu, self.bi = (np.zeros(count, np.float32) for count in rated.shape)
        random = np.random.RandomState(self.random_state)
        self.pu, self.qi = (self._draw(random, count) for count in rated.shape)
        self._descend(rated, (rated.values - self.mean) / unit, random)
        if not (np.isfinite(self.pu).all() and np.isfinite(self.qi).all()):
            raise InputError(f"{self.name} diverged. Lower its step size: -p lr_all={self.lr_all / 5:g}.")
        self.bu, self.bi = self.bu * unit, self.bi * unit
        # Without a rating, factors are still the noise that they started as.
        self.pu = self.pu[:, : self.n_factors] * (rated.user_counts > 0)[:, None] * unit
        self.qi = self.qi[:, : self.n_factors] * (rated.item_counts > 0)[:, None]

    def _draw(self, random: np.random.RandomState, count: int) -> np.ndarray:
        factors = random.normal(0, self.init_std_dev, (count, self.n_factors)).astype(np.float32)
        return np.pad(factors, ((0, 0), (0, -self.n_factors % LANES)))

    def _descend(self, rated: Ratings, targets: np.ndarray, random: np.random.RandomState) -> None:
        rates = np.float32(self.lr_all), np.float32(1 - self.lr_all * self.reg_all)
        for _ in steps(range(self.n_epochs), "Training svd"):
            _svd_epoch(rated.starts, rated.items, targets, self.bu, self.bi, self.pu, self.qi, *rates)


class SVDpp(SVD):
    """After training, `pu` includes the user's implicit term, Σ yj / √n."""

    name = "svdpp"

    def __init__(
        self,
        n_factors: int = 20,
        n_epochs: int = 20,
        lr_all: float = 0.007,
        reg_all: float = 0.02,
        init_std_dev: float = 0.1,
        random_state: int = 0,
    ) -> None:
        super().__init__(n_factors, n_epochs, lr_all, reg_all, init_std_dev, random_state)

    def _descend(self, rated: Ratings, targets: np.ndarray, random: np.random.RandomState) -> None:
        yj = self._draw(random, rated.shape[1])
        rates = np.float32(self.lr_all), np.float32(1 - self.lr_all * self.reg_all)
        for _ in steps(range(self.n_epochs), "Training svdpp"):
            _svdpp_epoch(rated.starts, rated.items, targets, self.bu, self.bi, self.pu, self.qi, yj, *rates)
        self.pu += rated.seen @ yj / np.sqrt(np.maximum(rated.user_counts, 1))[:, None]


@Kernel
def _svd_epoch(
    starts: np.ndarray,
    items: np.ndarray,
    targets: np.ndarray,
    bu: np.ndarray,
    bi: np.ndarray,
    pu: np.ndarray,
    qi: np.ndarray,
    rate: float,
    decay: float,
) -> None:
    """With e = r − bu − bi − p·q:  b ← decay·b + rate·e,  p ← decay·p + rate·e·q,  q ← decay·q + rate·e·p."""
    for u in range(len(bu)):
        for row in range(starts[u], starts[u + 1]):
            i = np.uint32(items[row])
            product = np.float32(0)
            for f in range(pu.shape[1]):
                product += pu[u, f] * qi[i, f]
            step = rate * (targets[row] - bu[u] - bi[i] - product)
            bu[u] = decay * bu[u] + step
            bi[i] = decay * bi[i] + step
            for f in range(pu.shape[1]):
                p, q = pu[u, f], qi[i, f]
                pu[u, f] = decay * p + step * q
                qi[i, f] = decay * q + step * p


@Kernel
def _svdpp_epoch(
    starts: np.ndarray,
    items: np.ndarray,
    targets: np.ndarray,
    bu: np.ndarray,
    bi: np.ndarray,
    pu: np.ndarray,
    qi: np.ndarray,
    yj: np.ndarray,
    rate: float,
    decay: float,
) -> None:
    """As SVD, with p + z for p, where z = Σ yj / √n and every rating moves yj ← decay·yj + rate·e·q / √n.

    All of a user's yj move alike, so z is followed directly and they are written once, at the end.
    """
    width = pu.shape[1]
    z, pull = np.empty(width, np.float32), np.empty(width, np.float32)
    for u in range(len(bu)):
        root = np.float32(1 / np.sqrt(max(starts[u + 1] - starts[u], 1)))
        for f in range(width):
            z[f] = pull[f] = 0
        for row in range(starts[u], starts[u + 1]):
            for f in range(width):
                z[f] += root * yj[np.uint32(items[row]), f]
        decayed = np.float32(1)
        for row in range(starts[u], starts[u + 1]):
            i = np.uint32(items[row])
            product = np.float32(0)
            for f in range(width):
                product += (pu[u, f] + z[f]) * qi[i, f]
            step = rate * (targets[row] - bu[u] - bi[i] - product)
            bu[u] = decay * bu[u] + step
            bi[i] = decay * bi[i] + step
            for f in range(width):
                p, q = pu[u, f], qi[i, f]
                pu[u, f] = decay * p + step * q
                qi[i, f] = decay * q + step * (p + z[f])
                z[f] = decay * z[f] + step * q
                pull[f] = decay * pull[f] + step * q
            decayed *= decay
        for row in range(starts[u], starts[u + 1]):
            i = np.uint32(items[row])
            for f in range(width):
                yj[i, f] = decayed * yj[i, f] + root * pull[f]
