"""`fit` on one Surprise trainset, ours beside Surprise's, with equal settings."""

import time
from pathlib import Path

import surprise

from benchmarks.recommender.data import write_ratings
from recommender import models
from recommender.models.trainsets import to_trainset
from recommender.ratings.read import read_ratings

STOCK_SVDPP_EPOCHS = 1  # of 20, which all cost the same and would take minutes


def seconds(algorithm: surprise.AlgoBase, trainset: surprise.Trainset) -> float:
    started = time.process_time()
    algorithm.fit(trainset)
    return time.process_time() - started


def fits(folder: Path) -> None:
    ratings = read_ratings(write_ratings(folder / "million.csv", 1_000_000, 6_040, 3_706)).ratings
    trainset = to_trainset(ratings)
    by_item = {"name": "pearson_baseline", "user_based": False}
    by_user = {"name": "cosine", "user_based": True}
    for ours, stock, repeats, target in [
        (models.SVD(), surprise.SVD(), 1, 4),
        (models.KNNBaseline(), surprise.KNNBaseline(sim_options=by_item, verbose=False), 1, 15),
        (models.UserKNN(similarity="cosine"), surprise.KNNBasic(sim_options=by_user, verbose=False), 1, 15),
        (models.SVDpp(), surprise.SVDpp(n_epochs=STOCK_SVDPP_EPOCHS), 20 / STOCK_SVDPP_EPOCHS, 200),
    ]:
        mine = min(seconds(ours, trainset) for _ in range(2))  # the first call loads the kernels
        theirs = seconds(stock, trainset) * repeats
        figures = f"{mine:.2f} s CPU, Surprise {theirs:.1f} s: {theirs / mine:.1f}×"
        print(f"fit {ours.name} on a million: {figures} (target {target}×)")
