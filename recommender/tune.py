"""Searches a grid of parameters on held-out ratings."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from recommender.errors import InputError, choices
from recommender.evaluate import MOST_RANKED_USERS, Plan, Result, measure, ranked_users
from recommender.evaluation.measures import LOWER_IS_BETTER, MEASURES
from recommender.models import create
from recommender.progress import log
from recommender.ratings.read import Source
from recommender.train import Items

MOST_TRIALS = 500
Grid = Mapping[str, Sequence[Any]]
_NEIGHBOURS: Grid = {
    "k": [20, 40, 80],
    "similarity": ["jaccard", "pearson_baseline", "manhattan"],
    "min_support": [1, 5],
}
_DESCENT: Grid = {"n_epochs": [20, 50], "lr_all": [0.005, 0.01], "reg_all": [0.02, 0.05, 0.1]}
GRIDS: dict[str, Grid] = {
    "hybrid": {"n_factors": [15, 31, 63]},
    "bayesian": {"n_factors": [15, 31, 63]},
    "baseline": {"reg_u": [2, 5, 15], "reg_i": [2, 5, 10]},
    "content": {"shrinkage": [0.3, 1, 3, 10]},
    **dict.fromkeys(["user-knn", "item-knn", "knn-baseline"], _NEIGHBOURS),
    **dict.fromkeys(["svd", "svdpp"], _DESCENT),
}


class Trial(NamedTuple):
    params: dict[str, Any]
    result: Result


def tune(
    ratings: Source,
    model: str = "hybrid",
    grid: Grid | None = None,
    metric: str | None = None,
    items: Items = None,
    plan: Plan | None = None,
) -> list[Trial]:
    """Every combination, the best first. The metric is RMSE, or nDCG for implicit feedback, unless given."""
    plan = plan or Plan()
    grid = grid or GRIDS.get(create(model).name)
    if not grid:
        raise InputError(f"There is no usual grid for {model}. Give one, such as -p n_epochs=10,20.")
    if metric not in (None, *MEASURES):
        raise InputError(f'There is no metric "{metric}". {choices(str(metric), MEASURES)}')
    if (count := math.prod(map(len, grid.values()))) > MOST_TRIALS:
        raise InputError(
            f"That grid has {count:,} combinations, and the limit is {MOST_TRIALS}. Give fewer values."
        )
    settings = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    models = [create(model, params, plan.seed) for params in settings]
    parts = plan.splits(ratings, items)
    users = ranked_users(parts, MOST_RANKED_USERS, plan.seed)
    trials = []
    for number, (params, candidate) in enumerate(zip(settings, models, strict=True), 1):
        log.info(
            "Trial %d of %d: %s", number, count, " ".join(f"{key}={value}" for key, value in params.items())
        )
        trials.append(Trial(params, measure(candidate, parts, users, plan.n, quietly=True)))
    metric = metric or ("ndcg" if parts[0][0].implicit else "rmse")
    sign = 1 if metric in LOWER_IS_BETTER else -1
    return sorted(trials, key=lambda trial: sign * (getattr(trial.result, metric) or 0))
