"""Training and updating. `python -m recommender.train` is `recommender train`."""

if __name__ == "__main__":  # before the slow imports below, as `main` sets the process up for them
    import sys

    from recommender.cli import main

    main(["train", *sys.argv[1:]])

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from recommender.errors import InputError
from recommender.items.catalogue import Catalogue
from recommender.items.read import own_labels, read_items, read_users
from recommender.models import STOCK, create
from recommender.newcomers import match_items
from recommender.progress import log
from recommender.ratings.data import UNKNOWN, Ratings
from recommender.ratings.meaning import plausible_range
from recommender.ratings.read import Source, as_reading
from recommender.ratings.reading import Reading
from recommender.recommend import Recommender

Items = str | Path | Iterable[str | Path] | Catalogue | None


def train(
    ratings: Source,
    model: str = "hybrid",
    items: Items = None,
    users: str | Path | None = None,
    seed: int = 0,
    params: Mapping[str, Any] | None = None,
) -> Recommender:
    """`ratings` is a path, or the result of `read_ratings`; `items` is one or more paths."""
    algorithm = create(model.lower() if model in ("SVD", "SVDpp") else model, params, seed)
    if algorithm.name in STOCK:
        raise InputError(
            f"Surprise's {model} can be compared in `evaluate`, but not saved. Use knn-baseline, svd "
            "or hybrid."
        )
    profiles = read_users(users) if users else None
    data, catalogue = prepare(ratings, items)
    if data.implicit and algorithm.name in ("svd", "svdpp", "bayesian", "baseline"):
        log.warning(
            "These are counts, not opinions, and %s ranks by predicted rating. The default model "
            "will do better.",
            model,
        )
    if data.shape[0] == 1 and (data.features is None or data.implicit):
        log.warning(
            "The ratings file has one person or no user column, so there is nobody to learn from. "
            "Train on many people's ratings, then run: recommender recommend MODEL --ratings FILE"
        )
    return Recommender(algorithm.learn(data), catalogue, profiles)


def prepare(ratings: Source, items: Items) -> tuple[Ratings, Catalogue]:
    """The ratings with their items' features, and the catalogue that a model keeps."""
    reading = as_reading(ratings)
    labels, data = own_labels(reading), reading.ratings
    if not items:
        return data, labels
    listed = read_items(items).keyed_like(data.item_ids)
    described = sum(item in listed.rows for item in data.item_ids)
    if not described:
        raise InputError(
            f'No id in --items (such as "{listed.ids[0]}") is an item in {reading.table_name} (such as '
            f'"{data.item_ids[0]}"). Name the id column "item", and spell the ids alike.'
        )
    if described < data.shape[1]:
        log.info("--items describes %d of the %d rated items.", described, data.shape[1])
    return listed.attach(data), labels.joined(listed).shortened(listed.described[1])


def update(recommender: Recommender, ratings: Source | None = None, items: Items = None) -> int:
    """Takes in new ratings or items without a full retrain; returns how many ratings were new or changed."""
    known, catalogue = recommender.model.ratings, recommender.catalogue
    newer = known.take(np.zeros(0, int))
    if ratings is not None:
        reading = _in_known_ids(as_reading(ratings), recommender)
        newer, catalogue = reading.ratings, own_labels(reading).joined(catalogue, catalogue.terms)
        known = _widened(known, reading)
    if items:
        if known.features is None:
            raise InputError(
                "This model was trained without --items, so it cannot take in more. Train it again with them."
            )
        listed = read_items(items).keyed_like(known.item_ids)
        known, terms = listed.completed_from(catalogue).attach_beside(known, catalogue.terms)
        catalogue = catalogue.joined(listed).shortened(terms)
    recommender.catalogue = catalogue
    return recommender.absorb(newer, known)


def _in_known_ids(reading: Reading, recommender: Recommender) -> Reading:
    """One person's export names the model's items in another site's words."""
    if reading.columns.user:
        return reading
    ids = recommender.model.ratings.item_ids
    numbers = match_items(reading, own_labels(reading), recommender.matcher)
    found = {own: ids[it] for own, it in zip(reading.ratings.item_ids, numbers, strict=True) if it != UNKNOWN}
    # Where the model has this site's ids already, a new id is a new work, even under a known title.
    kept = sum(own == known for own, known in found.items())
    if kept and 2 * kept >= len(found):
        return reading
    claims = Counter(found.values())
    renamed = [found[own] if claims[found.get(own, "")] == 1 else own for own in reading.ratings.item_ids]
    return replace(reading, ratings=replace(reading.ratings, item_ids=renamed))


def _widened(known: Ratings, reading: Reading) -> Ratings:
    """The model's ratings, on a scale that also holds the new ones, if these are of the same kind."""
    (low, high), values = known.scale, reading.ratings.values
    if not known.implicit and reading.columns.rating is None:
        raise InputError(
            f"{reading.table_name} has no rating column, and the model was trained on ratings. Add one."
        )
    least, most = float(np.nanmin(values)), float(np.nanmax(values))
    is_far = max(low - least, most - high) > max((high - low) / 2, 2)
    if not known.implicit and (is_far or most > max(high, plausible_range(known.rated.values)[1])):
        raise InputError(
            f"{reading.table_name} has ratings from {least:g} to {most:g}, and the model's scale is "
            f"{low:g} to {high:g}. "
            "Convert them, or use `recommend --ratings`, which maps the scale."
        )
    return replace(known, scale=(min(low, least), max(high, most)))
