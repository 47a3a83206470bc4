"""`webmine usage`, `cluster`, `classify` and `alerts`."""

import sys
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from webmine.cli import mining_text
from webmine.cli.exporting import STANDARD_OUTPUT, SkipOptedOut, destination
from webmine.cli.options import Dir, Json, Set, crawled_folder, folder_of
from webmine.cli.output import show, show_json, tell
from webmine.errors import WebmineError

app = typer.Typer()

_TABLE_FORMATS = ("csv", "jsonl", "parquet")


@app.command()
def usage(
    logs: Annotated[
        list[Path], typer.Argument(metavar="LOG...", help="Access logs, or - for standard input.")
    ],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="The ratings CSV to write.")] = None,
    site: Annotated[str | None, typer.Option(help="The site that the logs are from.")] = None,
    pairs: Annotated[int, typer.Option(min=0, help="How many pairs of pages read together to show.")] = 10,
    as_json: Json = False,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Turn access logs into ratings for the recommender, and show the pages that are read together."""
    from webmine.exports.output import Output
    from webmine.mining.usage.files import log_files
    from webmine.mining.usage.summary import mine_usage

    files = log_files(logs)
    _spare(files, out)
    output = Output.among(["csv"], out)
    with ExitStack() as stack:
        stream = stack.enter_context(output.packing(stack.enter_context(destination(out)))) if out else None
        found = mine_usage(folder_of(directory, settings), files, stream, site=site, pairs=pairs, warn=tell)
    _conclude(out, asdict(found) if as_json else None, mining_text.usage(found, out))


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
    from webmine.corpus import Corpus
    from webmine.exports.output import Output
    from webmine.exports.tables import Table
    from webmine.mining.clustering import cluster_crawl

    output = Output.among(_TABLE_FORMATS, out)
    with Corpus(crawled_folder(directory, settings)) as corpus:
        groups = cluster_crawl(corpus, topics, seed=seed, skip_opted_out=skip_opted_out)
    if out:
        rows = ((url, it.topic, " ".join(it.words)) for it in groups for url in it.urls)
        with destination(out) as stream:
            output.write(Table({"url": str, "topic": int, "words": str}, rows), stream)
    summary = {"pages": sum(group.size for group in groups), "topics": list(map(asdict, groups))}
    _conclude(out, summary if as_json else None, mining_text.topics(groups))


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
    from webmine.corpus import Corpus
    from webmine.exports.output import Output
    from webmine.exports.tables import Table
    from webmine.mining.classifying import classify_crawl

    _spare([labels], out)
    output = Output.among(_TABLE_FORMATS, out)
    with Corpus(crawled_folder(directory, settings)) as corpus:
        found = classify_crawl(corpus, labels, model, skip_opted_out=skip_opted_out, warn=tell)
    table = Table({"url": str, "label": str, "margin": float}, found.pages)
    if out := out or (None if as_json else STANDARD_OUTPUT):
        with destination(out) as stream:
            output.write(table, stream)
    summary = asdict(replace(found, pages=[]))
    summary["pages"] = [dict(zip(table.columns, row, strict=True)) for row in found.pages]
    _conclude(out, summary if as_json else None, mining_text.classification(found))


@app.command()
def alerts(
    add: Annotated[list[str] | None, typer.Option(metavar="QUERY", help="Save a search query.")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="QUERY", help="Drop a saved query.")] = None,
    only_list: Annotated[
        bool, typer.Option("--list", help="Show the queries and their history only.")
    ] = False,
    as_json: Json = False,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Report each new or changed page that matches a saved query, once."""
    from webmine.mining.alerts import change_queries, checked

    folder = crawled_folder(directory, settings)
    change_queries(folder, add or [], remove or [])
    look = not (only_list or add or remove)
    with checked(folder, look=look) as found:
        if as_json:
            show_json({"alerts": list(map(asdict, found))})
        elif text := mining_text.alerts(found) if look else mining_text.histories(found):
            show(text)
        sys.stdout.flush()  # what could not be shown must not count as reported
    if not found:
        tell("No query is saved. Save one with `webmine alerts --add QUERY`.")
    elif add:
        tell("Saved. `webmine alerts` reports the pages that match now, and later only what is new.")
    elif look and not any(alert.mentions for alert in found):
        tell("Nothing new.")


def _conclude(out: Path | None, summary: dict[str, Any] | None, text: str) -> None:
    if out == STANDARD_OUTPUT:
        tell(text)
    elif summary:
        show_json(summary)
    else:
        show(text)


def _spare(inputs: list[Path], out: Path | None) -> None:
    if out and out.is_file() and any(path.exists() and path.samefile(out) for path in inputs):
        raise WebmineError(f"{out} is one of the files to read. Give --out another name.")
