"""inspect, train and update."""

import json
import shlex
import time
from pathlib import Path
from typing import Annotated

import typer

from recommender.cli.options import (
    Items,
    Json,
    ModelFile,
    ModelName,
    Params,
    RatingsFile,
    Seed,
    Users,
    read,
    reads_ratings,
    settings,
)
from recommender.cli.signals import uninterrupted
from recommender.errors import InputError
from recommender.progress import log
from recommender.ratings.options import ReadOptions


@reads_ratings
def inspect(ratings: RatingsFile, as_json: Json = False, *, options: ReadOptions) -> None:
    """Show how a ratings file is read."""
    from recommender.ratings.read import read_ratings

    summary = read_ratings(ratings, options).summary()
    if as_json:
        print(json.dumps(summary))
        return
    summary["scale"] = "{:g} to {:g}".format(*summary["scale"])
    summary["mean"], summary["sparsity"] = f"{summary['mean']:.3f}", f"{summary['sparsity']:.2%}"
    summary["columns"] = ", ".join(
        f"{role} = {name or '(none)'}" for role, name in summary["columns"].items()
    )
    for name, value in summary.items():
        print(f"{name.replace('_', ' '):<12}{format(value, ',') if isinstance(value, int) else value}")


@reads_ratings
def train(
    ratings: RatingsFile,
    out: Annotated[Path, typer.Option("--out", "-o", help="The model file to write.")],
    model: ModelName = "hybrid",
    items: Items = None,
    users: Users = None,
    params: Params = None,
    seed: Seed = 0,
    *,
    options: ReadOptions,
) -> None:
    """Train a model and save it as one file."""
    from recommender import model_file, models
    from recommender.items.read import items_beside
    from recommender.train import train

    started = time.monotonic()
    model_file.check_writable(out)
    models.create(model, settings(params))  # a mistyped name fails before the file is read
    reading = read(ratings, options)
    if not items and (beside := items_beside(ratings)):
        flags = " ".join(f"--items {shlex.quote(str(path))}" for path in beside)
        log.info("To show titles and match people's own exports, add: %s", flags)
    trained = train(reading, model, items, users, seed, settings(params))
    with uninterrupted():
        trained.save(out)
        size, seconds = out.stat().st_size / 1e6, time.monotonic() - started
        log.info("Trained %s in %.1f s and wrote %s (%.1f MB).", trained.model.name, seconds, out, size)


@reads_ratings
def update(
    model: ModelFile,
    ratings: Annotated[Path | None, typer.Argument(help="New or changed ratings.")] = None,
    items: Items = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Write here, not over MODEL.")] = None,
    *,
    options: ReadOptions,
) -> None:
    """Take in new ratings or items without a full retrain."""
    from recommender import model_file
    from recommender.recommend import Recommender
    from recommender.train import update

    if not ratings and not items:
        raise InputError("There is nothing to take in. Give a ratings file, --items FILE, or both.")
    recommender, out = Recommender.load(model), out or model
    model_file.check_writable(out)
    before = recommender.model.ratings.shape
    fresh = update(recommender, read(ratings, options) if ratings else None, items)
    users, things = (now - then for now, then in zip(recommender.model.ratings.shape, before, strict=True))
    with uninterrupted():
        recommender.save(out)
        taken = f"{fresh:,} new or changed ratings, {users:,} new users and {things:,} new items"
        log.info("Took in %s; wrote %s.", taken, out)
