"""The models to beat: biases alone, and popularity."""

import numpy as np

from recommender.models.base import Model, popularity
from recommender.models.factors import FactorModel


class Baseline(FactorModel):
    """mean + bu + bi by alternating least squares, as Surprise's BaselineOnly."""

    name = "baseline"

    def __init__(self, n_epochs: int = 10, reg_u: float = 15.0, reg_i: float = 10.0) -> None:
        self.n_epochs, self.reg_u, self.reg_i = n_epochs, reg_u, reg_i

    def _learn(self) -> None:
        rated = self.ratings.rated
        self.mean = rated.mean
        centred = rated.matrix(rated.values - self.mean)
        user_sums, item_sums = centred.sum(axis=1), centred.sum(axis=0)
        user_weights = np.maximum(rated.user_counts + self.reg_u, 1).astype(np.float32)
        item_weights = np.maximum(rated.item_counts + self.reg_i, 1).astype(np.float32)
        self.bu, self.bi = (np.zeros(count, np.float32) for count in rated.shape)
        for _ in range(self.n_epochs):
            self.bi = (item_sums - rated.seen.T @ self.bu) / item_weights
            self.bu = (user_sums - rated.seen @ self.bi) / user_weights
        self.pu, self.qi = (np.zeros((count, 0), np.float32) for count in rated.shape)

    def residuals(self) -> np.ndarray:
        """What the biases leave unexplained, for each row of `ratings.rated`."""
        rated = self.ratings.rated
        return rated.values - self.mean - self.bu[rated.users] - self.bi[rated.items]


class Popularity(Model):
    """Recommends what most people liked, and predicts the mean."""

    name = "popularity"

    def __init__(self) -> None:
        pass

    def _learn(self) -> None:
        pass

    def _update(self, fresh: object) -> None:
        pass

    def _rate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return np.full(len(users), self.ratings.mean, np.float32)

    def scores(self, users: np.ndarray) -> np.ndarray:
        return np.tile(popularity(self.ratings), (len(users), 1))
