"""Arguments and flags that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recommender.errors import InputError
from recommender.progress import log
from recommender.ratings.options import ReadOptions

if TYPE_CHECKING:
    from recommender.ratings.reading import Reading

MODEL_NAMES = (
    "hybrid, baseline, user-knn, item-knn, knn-baseline, svd, svdpp, bayesian, content or popularity"
)

RatingsFile = Annotated[
    Path, typer.Argument(help="CSV, TSV, JSON Lines, Parquet or xlsx; also gzipped or zipped.")
]
ModelFile = Annotated[Path, typer.Argument(help="A file that `train` wrote.")]
ModelName = Annotated[str, typer.Option("--model", help=f"{MODEL_NAMES}.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
Items = Annotated[
    list[Path] | None, typer.Option(help="Items' titles, attributes and text. May be repeated.")
]
Users = Annotated[Path | None, typer.Option(help="Users' attributes, for those who have no ratings yet.")]
Params = Annotated[
    list[str] | None, typer.Option("-p", "--param", metavar="KEY=VALUE", help="A model parameter.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="One seed gives one result.")]
Length = Annotated[int, typer.Option("-n", min=1, max=100_000, metavar="N", help="Items in a list.")]
Where = Annotated[
    list[str] | None,
    typer.Option(help='Only items with genres=Comedy, "year>=1990" or title~war. May be repeated.'),
]


def reads_ratings(handler: Callable[..., None]) -> Callable[..., None]:
    """Gives a command a flag for each field of ReadOptions, and passes them to it as `options`."""
    fields, signature = dataclasses.fields(ReadOptions), inspect.signature(handler)

    @functools.wraps(handler)
    def command(**given: Any) -> None:
        options = ReadOptions(**{field.name: given.pop(field.name) for field in fields})
        handler(**given, options=options)

    own = [parameter for parameter in signature.parameters.values() if parameter.name != "options"]
    for field in fields:
        flag = typer.Option(field.default, "--" + field.name.replace("_", "-"), help=field.metadata["help"])
        own.append(
            inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=flag, annotation=field.type)
        )
    command.__signature__ = signature.replace(parameters=own)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
    return command


def read(path: Path, options: ReadOptions) -> "Reading":
    """Reads ratings, and says what was left out."""
    from recommender.ratings.read import read_ratings

    reading = read_ratings(path, options)
    log.info("%s", reading.describe())
    return reading


def settings(params: list[str] | None) -> dict[str, str]:
    for text in params or ():
        if "=" not in text:
            raise InputError(f'-p "{text}" has no value. Write it as KEY=VALUE, such as -p n_factors=50.')
    return {
        key.strip().replace("-", "_"): value.strip()
        for key, _, value in (p.partition("=") for p in params or ())
    }
