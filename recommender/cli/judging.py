"""evaluate and tune."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from recommender.cli.options import (
    MODEL_NAMES,
    Items,
    Json,
    Length,
    ModelName,
    Params,
    RatingsFile,
    Seed,
    read,
    reads_ratings,
    settings,
)
from recommender.errors import InputError
from recommender.progress import log
from recommender.ratings.options import ReadOptions

if TYPE_CHECKING:
    from recommender.evaluate import Result

Split = Annotated[Literal["random", "kfold", "time"], typer.Option(help="How ratings are held out.")]
TestSize = Annotated[float, typer.Option(help="The share that is held out.")]
Folds = Annotated[
    int | None, typer.Option(min=2, max=100, metavar="K", help="Cross-validate in this many folds.")
]


@reads_ratings
def evaluate(
    ratings: RatingsFile,
    test: Annotated[Path | None, typer.Option(help="Test on this file, not on a part of RATINGS.")] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(help=f"{MODEL_NAMES}, or a Surprise class such as NMF. May be repeated."),
    ] = None,
    items: Items = None,
    params: Params = None,
    split: Split = "random",
    test_size: TestSize = 0.2,
    folds: Folds = None,
    n: Length = 10,
    seed: Seed = 0,
    report: Annotated[Path | None, typer.Option(help="Also write an HTML page with plots.")] = None,
    as_json: Json = False,
    *,
    options: ReadOptions,
) -> None:
    """Compare models on held-out ratings."""
    from recommender.evaluate import Plan, evaluate

    if report and (report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir()):
        raise InputError(f"Cannot write the report to {report}. Give an .html file in a folder that exists.")
    plan, reading = Plan(split, test_size, folds, n, seed), read(ratings, options)
    results = evaluate(
        reading, model or ["hybrid"], items, read(test, options) if test else None, plan, settings(params)
    )
    if as_json:
        print(*(json.dumps(result.figures()) for result in results), sep="\n")
    else:
        _table("model", [(result.model, result) for result in results], n)
    if report:
        from recommender.evaluation.report import write_report

        write_report(report, ratings.name, results, n)
        log.info("Wrote %s.", report)


@reads_ratings
def tune(
    ratings: RatingsFile,
    model: ModelName = "hybrid",
    params: Annotated[
        list[str] | None,
        typer.Option("-p", "--param", metavar="KEY=A,B", help="Values to try; else the usual grid."),
    ] = None,
    metric: Annotated[
        str | None, typer.Option(help="rmse, mae, precision, recall, ndcg or coverage.")
    ] = None,
    items: Items = None,
    split: Split = "random",
    test_size: TestSize = 0.2,
    folds: Folds = None,
    n: Length = 10,
    seed: Seed = 0,
    as_json: Json = False,
    *,
    options: ReadOptions,
) -> None:
    """Search a model's parameters; the best come first."""
    from recommender.evaluate import Plan
    from recommender.tune import tune

    grid = {key: [value.strip() for value in values.split(",")] for key, values in settings(params).items()}
    trials = tune(read(ratings, options), model, grid, metric, items, Plan(split, test_size, folds, n, seed))
    flags = [" ".join(f"-p {key}={value}" for key, value in trial.params.items()) for trial in trials]
    if as_json:
        print(*(json.dumps({"params": trial.params} | trial.result.figures()) for trial in trials), sep="\n")
    else:
        _table("parameters", [(label, trial.result) for label, trial in zip(flags, trials, strict=True)], n)
    files = shlex.join([str(ratings), *(word for path in items or () for word in ("--items", str(path)))])
    log.info("To use the best: recommender train %s --out MODEL --model %s %s", files, model, flags[0])


def _table(subject: str, rows: "list[tuple[str, Result]]", n: int) -> None:
    headings = ["RMSE", "MAE", f"precision@{n}", f"recall@{n}", f"nDCG@{n}", "coverage", "fit, s"]
    lines = [[subject, *headings]]
    for label, r in rows:
        figures = r.rmse, r.mae, r.precision, r.recall, r.ndcg, r.coverage
        lines.append(
            [
                label,
                *("-" if figure is None else f"{figure:.4f}" for figure in figures),
                f"{r.fit_seconds:.2f}",
            ]
        )
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for label, *cells in lines:
        print(label.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
