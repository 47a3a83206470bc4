"""Any Surprise algorithm, wrapped so that `evaluate` can compare it with ours."""

import numpy as np
from surprise import AlgoBase, SlopeOne
from surprise.prediction_algorithms.knns import SymmetricAlgo

from recommender.errors import InputError
from recommender.models.base import Model
from recommender.models.trainsets import to_trainset

LARGEST_DENSE_SIDE = 15_000


class Stock(Model):
    def __init__(self, algorithm: AlgoBase) -> None:
        self.algorithm = algorithm
        self.name = type(algorithm).__name__  # type: ignore[misc]

    @property
    def ranks_slowly(self) -> bool:
        """Without factors to multiply, every pair of user and item is one Python call."""
        return not hasattr(self.algorithm, "n_factors")

    def _learn(self) -> None:
        algorithm, trainset = self.algorithm, to_trainset(self.ratings)
        if isinstance(algorithm, SymmetricAlgo | SlopeOne):
            by_user = isinstance(algorithm, SymmetricAlgo) and algorithm.sim_options["user_based"]
            side = trainset.n_users if by_user else trainset.n_items
            if side > LARGEST_DENSE_SIDE:
                raise InputError(
                    f"{self.name} needs a dense {side:,} × {side:,} matrix. Compare knn-baseline instead."
                )
        try:
            algorithm.fit(trainset)
        except ZeroDivisionError:
            raise InputError(
                f"Surprise's {self.name} divides by zero on these ratings. Leave it out."
            ) from None

    def _rate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        pairs = zip(users.tolist(), items.tolist(), strict=True)
        return np.array(
            [self.algorithm.predict(user, item, clip=False).est for user, item in pairs], np.float32
        )

    def scores(self, users: np.ndarray) -> np.ndarray:
        algorithm, trainset = self.algorithm, self.algorithm.trainset
        if self.ranks_slowly or not self.ratings.rated.user_counts[users].all():
            return super().scores(users)
        inner = [trainset.to_inner_uid(user) for user in users.tolist()]
        tastes = algorithm.pu[inner]
        if hasattr(algorithm, "yj"):
            histories = ([item for item, _ in trainset.ur[user]] for user in inner)
            tastes += [algorithm.yj[items].sum(axis=0) / np.sqrt(len(items)) for items in histories]
        scores = np.full((len(users), self.ratings.shape[1]), -np.inf, np.float32)
        scores[:, [trainset.to_raw_iid(item) for item in trainset.all_items()]] = (
            tastes @ algorithm.qi.T + algorithm.bi
        )
        return scores
