"""Commands that sort pages by subject: cluster and classify."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webmine.cli.files import STANDARD_OUTPUT, conclude, destination, spare
from webmine.cli.options import Dir, Json, Set, SkipOptedOut, crawled_folder
from webmine.cli.output import tell

if TYPE_CHECKING:
    from webmine.mining.classifying import Classification
    from webmine.mining.clustering import Group

app = typer.Typer()

_TABLE_FORMATS = ("csv", "jsonl", "parquet")


@app.command()
def cluster(
    topics: Annotated[
        int | None,
        typer.Option("--topics", "-k", min=1, help="How many; else up to 20, by the crawl's size."),
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="A table of every page's topic.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Another seed, another grouping.")] = 0,
    skip_opted_out: SkipOptedOut = False,
    as_json: Json = False,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Group the pages into topics, each named by its telling words."""
    folder = crawled_folder(directory, settings)  # before scikit-learn, which takes a second to import
    from webmine.cli.progress import Meter
    from webmine.corpus import Corpus
    from webmine.exports.output import Output
    from webmine.exports.tables import Table
    from webmine.mining.clustering import cluster_crawl

    output = Output.among(_TABLE_FORMATS, out)
    with Corpus(folder) as corpus, Meter() as meter:
        groups = cluster_crawl(
            corpus, topics, seed=seed, skip_opted_out=skip_opted_out, progress=meter.counting("Pages read")
        )
    if out:
        rows = ((url, it.topic, " ".join(it.words)) for it in groups for url in it.urls)
        with destination(out) as stream:
            output.write(Table({"url": str, "topic": int, "words": str}, rows), stream)
    summary = {"pages": sum(group.size for group in groups), "topics": list(map(asdict, groups))}
    conclude(out, summary if as_json else None, _topics_text(groups))


@app.command()
def classify(
    labels: Annotated[Path, typer.Argument(help="A file with a URL and its label on each line.")],
    model: Annotated[str, typer.Option(help="svm, naive-bayes or knn.")] = "svm",
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="A table of the other pages' labels.")
    ] = None,
    skip_opted_out: SkipOptedOut = False,
    as_json: Json = False,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Learn from some labelled pages, say how accurately, and label the rest."""
    folder = crawled_folder(directory, settings)
    from webmine.cli.progress import Meter
    from webmine.corpus import Corpus
    from webmine.exports.output import Output
    from webmine.exports.tables import Table
    from webmine.mining.classifying import classify_crawl

    spare([labels], out)
    output = Output.among(_TABLE_FORMATS, out)
    with Corpus(folder) as corpus, Meter() as meter:
        progress = meter.counting("Pages read")
        found = classify_crawl(
            corpus, labels, model, skip_opted_out=skip_opted_out, warn=tell, progress=progress
        )
    table = Table({"url": str, "label": str, "margin": float}, found.pages)
    if out := out or (None if as_json else STANDARD_OUTPUT):
        with destination(out) as stream:
            output.write(table, stream)
    summary = asdict(replace(found, pages=[]))
    summary["pages"] = [dict(zip(table.columns, row, strict=True)) for row in found.pages]
    conclude(out, summary if as_json else None, _classification_text(found))


def _topics_text(groups: list["Group"]) -> str:
    return "\n".join(
        f"{it.topic:>3}. {', '.join(it.words)} ({it.size:,} {'page' if it.size == 1 else 'pages'})"
        + "".join(f"\n       {url}" for url in it.urls[:3])
        for it in groups
    )


def _classification_text(found: "Classification") -> str:
    return "\n".join(
        [
            f"{found.model}: {found.accuracy:.1%} right on {found.labelled:,} labelled pages,"
            f" in {found.folds} folds. The commonest label alone gets {found.majority:.1%}.",
            "   given  precision  recall  predicted",
            *(
                f"{it.given:>8,} {it.precision:>10.0%} {it.recall:>7.0%} {it.predicted:>10,}  {it.label}"
                for it in found.labels
            ),
        ]
    )
