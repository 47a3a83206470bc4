"""Whole commands, timed from outside."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.recommending.synthetic import write_ratings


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


def usual(folder: Path, ratings: Path) -> None:
    model = folder / "usual.model"
    print(f"--help: {min(run('--help') for _ in range(5))} (target 0.2 s)")
    cost = run("train", ratings, "--out", model)
    print(f"train, 100,000 ratings: {cost}, {model.stat().st_size / 1e6:.1f} MB (targets 15 s, 50 MB)")
    print(f"recommend --user: {run('recommend', model, '--user', 1)}")
    print(f"recommend --all: {run('recommend', model, '--all', '--json')}")
    print(f"predict, 100,000 pairs: {run('predict', model, ratings)}")


def top_ten(folder: Path) -> None:
    ratings, model = write_ratings(folder / "million.csv", 1_000_000, 6_040, 3_706), folder / "svd.model"
    training = run("train", ratings, "--model", "svd", "--out", model)
    listing = run("recommend", model, "--all", "--json")
    print(f"svd on a million: train {training}; recommend --all {listing}")
    sampled = run(ratings, folder / "rest", module="benchmarks.recommending.stock_top_ten")
    rest_wall, rest_cpu = map(float, (folder / "rest").read_text().split())
    stock = Cost(sampled.wall + rest_wall, sampled.cpu + rest_cpu, sampled.gigabytes)
    cpu, wall = stock.cpu / (training.cpu + listing.cpu), stock.wall / (training.wall + listing.wall)
    print(f"the same in Surprise: {stock}: {cpu:.1f}× in CPU, {wall:.1f}× in wall time (target 10×)")


def large(folder: Path) -> None:
    model = folder / "large.model"
    # In a process of its own: a child's peak memory starts from its parent's.
    run(folder / "large.csv", 10_000_000, 70_000, 100_000, module="benchmarks.recommending.synthetic")
    cost = run("train", folder / "large.csv", "--out", model)
    size = model.stat().st_size / 1e6
    print(f"train, ten million ratings of 100,000 items: {cost}, {size:.0f} MB (targets 600 s, 4 GB)")
    print(f"recommend --user on that: {run('recommend', model, '--user', 1)}")
