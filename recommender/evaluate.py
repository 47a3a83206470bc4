"""Compares models on ratings that they have not seen, always beside popularity and the baseline."""

import copy
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from surprise import AlgoBase

from recommender.errors import InputError, choices
from recommender.evaluation import measures, splits
from recommender.models import create, parameters
from recommender.models.base import Model
from recommender.models.stock import Stock
from recommender.progress import log
from recommender.ratings.read import Source
from recommender.train import Items, prepare

REFERENCES = ("baseline", "popularity")
MOST_RANKED_USERS = 10_000
MOST_SLOW_PAIRS = 2_000_000  # for an algorithm that scores one pair at a time


@dataclass(frozen=True)
class Plan:
    """How to split and what to measure. `folds` above 1 means k-fold."""

    split: Literal["random", "kfold", "time"] = "random"
    test_size: float = 0.2
    folds: int | None = None
    n: int = 10
    seed: int = 0

    def splits(self, ratings: Source, items: Items = None, test: Source | None = None) -> list[splits.Split]:
        if not 0 < self.test_size < 1:
            raise InputError(f"--test-size is {self.test_size:g}. Give a share between 0 and 1, such as 0.2.")
        folded = self.split == "kfold" or self.folds is not None
        if sum([test is not None, self.split == "time", folded]) > 1:
            raise InputError("--test, --folds and --split time are three ways to split. Give only one.")
        data, _ = prepare(ratings, items)
        if test is not None:
            return splits.against(data, prepare(test, None)[0])
        if self.split == "time":
            return splits.by_time(data, self.test_size)
        if folded:
            return splits.in_folds(data, self.folds or 5, self.seed)
        return splits.at_random(data, self.test_size, self.seed)


@dataclass(frozen=True)
class Result:
    """Means over the splits. The ranking measures are None if nobody liked anything in the test ratings."""

    model: str
    rmse: float
    mae: float
    precision: float | None
    recall: float | None
    ndcg: float | None
    coverage: float | None
    fit_seconds: float
    ranked_users: int
    curves: dict[str, list[float]] = field(repr=False)  # each ranking measure, for the top 1 to n

    def figures(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "curves"}


def evaluate(
    ratings: Source,
    models: Sequence[str | AlgoBase] = ("hybrid",),
    items: Items = None,
    test: Source | None = None,
    plan: Plan | None = None,
    params: Mapping[str, Any] | None = None,
) -> list[Result]:
    """`models` are names, ours or Surprise's, or algorithms. Each takes those of `params` that it knows."""
    plan, params = plan or Plan(), params or {}
    offered = {key for model in models if isinstance(model, str) for key in parameters(model)}
    if unknown := sorted(params.keys() - offered):
        raise InputError(
            f'No chosen model has a parameter "{unknown[0]}". {choices(unknown[0], sorted(offered))}'
        )
    chosen = [_model(model, params, plan.seed) for model in dict.fromkeys(models)]
    chosen += [create(name) for name in REFERENCES if name not in [model.name for model in chosen]]
    parts = plan.splits(ratings, items, test)
    most = MOST_RANKED_USERS
    if any(isinstance(model, Stock) and model.ranks_slowly for model in chosen):
        most = max(MOST_SLOW_PAIRS // parts[0][0].shape[1], 20)
    users = ranked_users(parts, most, plan.seed)
    return [measure(model, parts, users, plan.n, model.name in REFERENCES) for model in chosen]


def ranked_users(parts: list[splits.Split], most: int, seed: int) -> list[np.ndarray]:
    """For each split, the users who liked something in its test ratings; a sample, if there are too many."""
    likers = [np.unique(test.users[test.liked]) for _, test in parts]
    if len(likers[0]) > most:
        log.info("Every model is ranked for the same sample of %d of the %d users.", most, len(likers[0]))
    return [np.sort(np.random.default_rng(seed).permutation(users)[:most]) for users in likers]


def measure(
    model: Model, parts: list[splits.Split], users: list[np.ndarray], n: int, quietly: bool = False
) -> Result:
    errors, rankings, seconds = [], [], []
    for number, ((train, test), ranked) in enumerate(zip(parts, users, strict=True), 1):
        if not quietly:
            log.info(
                "Evaluating %s%s", model.name, f", fold {number} of {len(parts)}" if len(parts) > 1 else ""
            )
        started = time.perf_counter()
        trained = copy.deepcopy(model).learn(train)
        seconds.append(time.perf_counter() - started)
        errors.append(measures.errors(trained, test))
        if len(ranked):
            rankings.append(measures.ranking(trained, test, ranked, n))
    curves = {
        name: np.mean([r[name] for r in rankings], axis=0).round(6).tolist() for name in (rankings or [{}])[0]
    }
    figures: dict[str, Any] = dict.fromkeys(measures.MEASURES) | {
        name: curve[-1] for name, curve in curves.items()
    }
    figures |= {name: round(float(np.mean([e[name] for e in errors])), 6) for name in errors[0]}
    return Result(
        model.name,
        **figures,
        fit_seconds=round(float(np.mean(seconds)), 3),
        ranked_users=len(users[0]),
        curves=curves,
    )


def _model(model: str | AlgoBase, params: Mapping[str, Any], seed: int) -> Model:
    if isinstance(model, str):
        return create(model, {key: value for key, value in params.items() if key in parameters(model)}, seed)
    return model if isinstance(model, Model) else Stock(model)
