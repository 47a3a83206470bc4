"""The Python API on a model that is already loaded, as a server would call it."""

import time
import timeit
from pathlib import Path

from benchmarks.recommender.data import DEMO, MOVIELENS, write_export
from recommender.api import read_ratings, train


def calls(folder: Path) -> None:
    time_calls("the demo", DEMO / "ratings.csv", DEMO / "films.csv", folder)
    time_calls("ml-latest-small", MOVIELENS / "ratings.csv", MOVIELENS / "movies.csv", folder)


def time_calls(title: str, ratings: Path, items: Path, folder: Path) -> None:
    films = train(ratings, items=items)
    export = read_ratings(write_export(folder / "imdb.csv", items))
    print(f"Python calls on {title}, in CPU time")
    for name, call in {
        "predict": lambda: films.predict(["1"], ["2"]),
        "recommend": lambda: films.recommend("1"),
        "recommend with where": lambda: films.recommend("1", where=["year>=1990"]),
        "recommend_for": lambda: list(films.recommend_for(export)),
        "similar, by title": lambda: films.similar(films.catalogue.label("1")),
    }.items():
        print(f"  {name}: {1000 * min(timeit.repeat(call, timer=time.process_time, number=1)):.1f} ms")
