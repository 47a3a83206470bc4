"""Whole commands, timed from outside."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.recommender.data import DEMO, MOVIELENS, write_export, write_ratings


class Cost(NamedTuple):
    wall: float
    cpu: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.cpu:.2f} s CPU, {self.wall:.2f} s wall, {self.gigabytes:.2f} GB"


def run(*arguments: object, module: str = "recommender") -> Cost:
    started = time.perf_counter()
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6)


def usual(folder: Path) -> None:
    print(f"--help: {min(run('--help') for _ in range(5))} (target 0.2 s)")
    every_command("the demo", DEMO / "ratings.csv", DEMO / "films.csv", folder)
    every_command("ml-latest-small", MOVIELENS / "ratings.csv", MOVIELENS / "movies.csv", folder)
    print("(targets for train on ml-latest-small: 15 s, 50 MB)")


def every_command(title: str, ratings: Path, items: Path, folder: Path) -> None:
    model, titled, news = folder / "plain.model", folder / "titled.model", folder / "new.csv"
    news.write_text("user,item,rating\nnew,1,5\nnew,2,3\n")
    print(f"Commands on {title}")
    for name, arguments in {
        "inspect": ["inspect", ratings],
        "train": ["train", ratings, "--out", model],
        "train --items": ["train", ratings, "--items", items, "--out", titled],
        "recommend --user": ["recommend", titled, "--user", 1],
        "recommend --ratings": ["recommend", titled, "--ratings", write_export(folder / "imdb.csv", items)],
        "recommend --all": ["recommend", titled, "--all", "--json"],
        "similar": ["similar", titled, 1],
        "predict, every pair rated": ["predict", titled, ratings],
        "update": ["update", titled, news],
        "evaluate": ["evaluate", ratings],
    }.items():
        print(f"  {name}: {run(*arguments)}")
    print(f"  the model file: {model.stat().st_size / 1e6:.1f} MB")


def top_ten(folder: Path) -> None:
    ratings, model = write_ratings(folder / "million.csv", 1_000_000, 6_040, 3_706), folder / "svd.model"
    training = run("train", ratings, "--model", "svd", "--out", model)
    listing = run("recommend", model, "--all", "--json")
    print(f"svd on a million: train {training}; recommend --all {listing}")
    sampled = run(ratings, folder / "rest", module="benchmarks.recommender.stock_top_ten")
    rest_wall, rest_cpu = map(float, (folder / "rest").read_text().split())
    stock = Cost(sampled.wall + rest_wall, sampled.cpu + rest_cpu, sampled.gigabytes)
    cpu, wall = stock.cpu / (training.cpu + listing.cpu), stock.wall / (training.wall + listing.wall)
    print(f"the same in Surprise: {stock}: {cpu:.1f}× in CPU, {wall:.1f}× in wall time (target 10×)")


def large(folder: Path) -> None:
    model = folder / "large.model"
    # In a process of its own: a child's peak memory starts from its parent's.
    run(folder / "large.csv", 10_000_000, 70_000, 100_000, module="benchmarks.recommender.data")
    cost = run("train", folder / "large.csv", "--out", model)
    size = model.stat().st_size / 1e6
    print(f"train, ten million ratings of 100,000 items: {cost}, {size:.0f} MB (targets 600 s, 4 GB)")
    print(f"recommend --user on that: {run('recommend', model, '--user', 1)}")
