"""Errors and top-10 quality on held-out ratings."""

from dataclasses import replace
from pathlib import Path

import surprise

from benchmarks.recommender.data import MOVIELENS, write_ratings
from recommender.api import evaluate, read_ratings
from recommender.evaluate import Result


def show(title: str, results: list[Result]) -> None:
    print(title)
    for result in results:
        print(f"  {result.model:<14} RMSE {result.rmse:.4f}   nDCG@10 {result.ndcg:.4f}")


def movielens(_: Path) -> None:
    reading = read_ratings(MOVIELENS / "ratings.csv")
    names = ["hybrid", "bayesian", "knn-baseline", "svd", "svdpp", surprise.SVD(random_state=0)]
    show("ml-latest-small (targets for hybrid: RMSE ≤ .807, nDCG@10 ≥ .315)", evaluate(reading, names))
    undated = replace(reading, ratings=replace(reading.ratings, times=None))
    show("the same without times", evaluate(undated)[:1])
    show("the same with titles and genres", evaluate(reading, items=MOVIELENS / "movies.csv")[:1])


def other_shapes(folder: Path) -> None:
    for title, shape in {
        "synthetic, 60,000 ratings by 8,000 users of 600 items": (60_000, 8_000, 600, False),
        "synthetic, 30,000 visits by 5,000 users to 2,400 pages": (30_000, 5_000, 2_400, True),
    }.items():
        show(title, evaluate(write_ratings(folder / "shape.csv", *shape), ["hybrid", "item-knn", "SVD"]))
