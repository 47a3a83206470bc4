"""How well a trained model predicts and ranks ratings that it has not seen."""

import numpy as np

from recommender.models.base import Model
from recommender.ratings.data import UNKNOWN, Ratings

LOWER_IS_BETTER = ("rmse", "mae")
MEASURES = ("rmse", "mae", "precision", "recall", "ndcg", "coverage")


def errors(model: Model, test: Ratings) -> dict[str, float]:
    rated = test.rated
    misses = model.rate(rated.users, rated.items).astype(np.float64) - rated.values
    return {"rmse": float(np.sqrt(np.mean(misses**2))), "mae": float(np.mean(np.abs(misses)))}


def ranking(model: Model, test: Ratings, users: np.ndarray, n: int) -> dict[str, np.ndarray]:
    """Every unseen item is ranked, and one that the user liked in `test` is a hit.

    Each measure is a mean over `users`, for the top 1, the top 2, and so on to n.
    """
    items, _ = model.top(users, n)
    items = np.pad(items, ((0, 0), (0, n - items.shape[1])), constant_values=UNKNOWN)
    likes = test.take(test.liked)
    hits = np.isin(users[:, None].astype(np.int64) * test.shape[1] + items, likes.pairs()) & (
        items != UNKNOWN
    )
    wanted, places = likes.user_counts[users, None], np.arange(1, n + 1)
    discounts = 1 / np.log2(places + 1)
    ideal = np.cumsum(discounts)[np.minimum(wanted, places) - 1]
    first_place = np.full(test.shape[1] + 1, n)  # the spare last slot takes UNKNOWN
    np.minimum.at(first_place, items, np.broadcast_to(places - 1, items.shape))
    return {
        "precision": (hits.cumsum(axis=1) / places).mean(axis=0),
        "recall": (hits.cumsum(axis=1) / wanted).mean(axis=0),
        "ndcg": ((hits * discounts).cumsum(axis=1) / ideal).mean(axis=0),
        "coverage": np.bincount(first_place[:-1], minlength=n)[:n].cumsum() / test.shape[1],
    }
