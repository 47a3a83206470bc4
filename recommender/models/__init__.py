"""The models, each a Surprise algorithm, and how to make one from its name."""

import inspect
import math
from collections.abc import Mapping
from typing import Any

import surprise

from recommender.errors import InputError, choices
from recommender.models.base import Model
from recommender.models.baseline import Baseline, Popularity
from recommender.models.bayesian import Bayesian
from recommender.models.content import Content
from recommender.models.hybrid import Hybrid
from recommender.models.knn import ItemKNN, KNNBaseline, UserKNN
from recommender.models.stock import Stock
from recommender.models.svd import SVD, SVDpp

MODELS: dict[str, type[Model]] = {
    model.name: model
    for model in (Hybrid, Baseline, UserKNN, ItemKNN, KNNBaseline, SVD, SVDpp, Bayesian, Content, Popularity)
}
STOCK: dict[str, type] = {
    name: found
    for name, found in vars(surprise).items()
    if isinstance(found, type) and surprise.AlgoBase in found.__mro__[1:]
}
_NOT_PARAMETERS = {"items", "sim_options", "bsl_options", "verbose", "kwargs"}
_SIM_OPTIONS = {"similarity": "name", "min_support": "min_support", "user_based": "user_based"}
_RANGES = {"n_factors": (1, 1_000), "k": (1, 1e6), "random_state": (0, 2**32 - 1), "n_epochs": (1, 1e5)}


def parameters(name: str) -> dict[str, Any]:
    """The parameters that a model takes, with their defaults."""
    found = MODELS.get(name) or STOCK.get(name) or MODELS.get(name.lower().replace("_", "-"))
    if found is None:
        raise InputError(f'There is no model "{name}". {choices(name, [*MODELS, *STOCK])}')
    signature = inspect.signature(found).parameters
    known = {key: value.default for key, value in signature.items() if key not in _NOT_PARAMETERS}
    if name in STOCK and "sim_options" in signature:
        known |= {"similarity": "msd", "min_support": 1, "user_based": True}
    return known


def create(name: str, params: Mapping[str, Any] | None = None, seed: int = 0) -> Model:
    """One of our models, or Surprise's by its class name. Values may be text, as typed after `-p`."""
    known = parameters(name)
    given = {"random_state": seed} if "random_state" in known else {}
    settings = {}
    for key, value in {**given, **(params or {})}.items():
        if key not in known:
            raise InputError(f'{name} has no parameter "{key}". {choices(key, known)}')
        settings[key] = _typed(key, value, known[key])
    if name not in STOCK:
        return MODELS[name.lower().replace("_", "-")](**settings)
    if "similarity" in known:
        options = {theirs: settings.pop(ours) for ours, theirs in _SIM_OPTIONS.items() if ours in settings}
        if options.get("name", "msd") not in (offered := ("cosine", "msd", "pearson", "pearson_baseline")):
            raise InputError(f"Surprise's {name} has no such similarity. {choices(options['name'], offered)}")
        settings["sim_options"] = options
    if "verbose" in inspect.signature(STOCK[name]).parameters:
        settings["verbose"] = False
    return Stock(STOCK[name](**settings))


def _typed(key: str, value: Any, default: Any) -> Any:
    if isinstance(default, str):
        return str(value)
    if isinstance(default, bool) or key == "user_based":
        if str(value).lower() not in ("true", "false"):
            raise InputError(f'{key} is "{value}", but must be true or false.')
        return str(value).lower() == "true"
    whole = key.startswith("n_") or key in ("k", "min_k", "min_support", "random_state")
    least, most = _RANGES.get(key, (0, 1e9))
    try:
        number = int(str(value)) if whole else float(value)
    except ValueError:
        number = math.nan
    if not least <= number <= most:
        kind = "a whole number" if whole else "a number"
        raise InputError(f'{key} is "{value}", but must be {kind} from {least} to {most:,.0f}.')
    return number
