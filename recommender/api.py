"""Everything that a Python program needs, in one place."""

from recommender.errors import InputError
from recommender.evaluate import Plan, evaluate
from recommender.items.read import read_items
from recommender.ratings.options import ReadOptions
from recommender.ratings.read import read_ratings
from recommender.recommend import Recommender
from recommender.train import train, update
from recommender.tune import tune

load = Recommender.load

__all__ = [
    "InputError",
    "Plan",
    "ReadOptions",
    "Recommender",
    "evaluate",
    "load",
    "read_items",
    "read_ratings",
    "train",
    "tune",
    "update",
]
