"""`webmine search` and `webmine evaluate`."""

import re
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from webmine.cli.options import Dir, Json, Set, crawled_folder
from webmine.cli.output import printable, show, show_json, tell
from webmine.errors import WebmineError

if TYPE_CHECKING:
    from webmine.search import Hit, Results

app = typer.Typer()

_MINUS_WORD = re.compile(r"-(?![sh]$|s[A-Z_]+=)[^-]|--[^=\s]*\s")
_NEEDING_NO_CHECK: dict[str, Callable[[Any], Any]] = {
    "words": list,
    "directory": Path,
    "queries": Path,
    **dict.fromkeys(("fold", "facets", "explain", "as_json"), bool),
}


class _SearchCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # In `search heron -grey`, the last word is no option. A space before it tells the parser so.
        args = [f" {arg}" if _MINUS_WORD.match(arg) else arg for arg in args]
        # Typer imports Pydantic to check values, which takes a quarter of a whole search command's time.
        given, extra, _ = self.make_parser(ctx).parse_args(list(args))
        if extra or not given.keys() <= _NEEDING_NO_CHECK.keys():
            return super().parse_args(ctx, args)
        ctx.params = {name: _NEEDING_NO_CHECK[name](it) for name, it in given.items() if it not in (None, ())}
        return []


@app.command(cls=_SearchCommand)
def search(
    words: Annotated[list[str] | None, typer.Argument(metavar="QUERY", help="What to look for.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many results to show.")] = 10,
    offset: Annotated[int, typer.Option(min=0, help="How many results to skip.")] = 0,
    queries: Annotated[
        Path | None, typer.Option(help="A file with one query a line; - for standard input.")
    ] = None,
    fold: Annotated[bool, typer.Option(help="Show near copies as one result.")] = True,
    facets: Annotated[bool, typer.Option("--facets", help="Count the results by site and by type.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show where each score came from.")] = False,
    as_json: Json = False,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Search the crawled pages.

    A query may have "phrases", OR, -word, prefix*, and site:, filetype:, intitle:, intext:, inurl:,
    inanchor:, allinanchor:, daterange:, link:, related:, info: and cache:.
    """
    if (words is None) == (queries is None):
        raise WebmineError('Give either a query, as in `webmine search "some words"`, or --queries FILE.')
    from webmine.search import Searcher
    from webmine.search.query_files import read_queries

    with Searcher(crawled_folder(directory, settings)) as searcher:
        searcher.require_index()
        for query in read_queries(queries) if queries else [" ".join(map(str.strip, words or ()))]:
            results = searcher.search(
                query, limit=limit, offset=offset, fold=fold, facets=facets, explain=explain
            )
            if as_json:
                show_json(results.to_json())
            else:
                _show_results(results, offset)
        if searcher.is_empty:
            tell("The index holds no pages. `webmine status` shows what is waiting.")


@app.command()
def evaluate(
    judgments: Annotated[
        Path, typer.Argument(help="A table with the columns query, url and, if you like, grade.")
    ],
    depth: Annotated[
        int, typer.Option("--depth", "-k", min=1, help="How many results of a query count.")
    ] = 10,
    each: Annotated[bool, typer.Option("--each", help="Also show each query's figures.")] = False,
    as_json: Json = False,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Measure precision, recall, MRR and nDCG against your own judgments."""
    from webmine.search.evaluation import MEASURES, evaluate_file

    report = evaluate_file(crawled_folder(directory, settings), judgments, depth)
    if report.unknown:
        tell(f"Relevant but not searchable, so missed: {report.unknown[0]} ({len(report.unknown)} in all).")
    if as_json:
        show_json(report.to_json(each=each))
        return
    show("".join(f"{f'{name}@{depth}':<14}" for name in MEASURES).rstrip())
    rows = [
        *(report.queries.items() if each else ()),
        (f"mean of {len(report.queries)} queries", report.means),
    ]
    for label, figures in rows:
        show("".join(f"{figures[name]:<14.3f}" for name in MEASURES) + label)


def _show_results(results: "Results", offset: int) -> None:
    count = {0: "No results", 1: "1 result"}.get(results.total, f"{results.total:,} results")
    show(f"{count} for {results.query}")
    if results.partial:
        show("No page has all the words, so these have only some.")
    if results.did_you_mean:
        show(f"Did you mean: {results.did_you_mean}")
    for label, counts in (("Sites", results.sites), ("Types", results.types)):
        if counts:
            show(f"{label}: " + ", ".join(f"{name} ({count:,})" for name, count in list(counts.items())[:10]))
    for number, hit in enumerate(results.hits, offset + 1):
        _show_hit(number, hit)
    show()


def _show_hit(number: int, hit: "Hit") -> None:
    # Crawled text is made printable before our styles join it. Typer drops those except on a terminal.
    copies = f"  (+{hit.folded} similar)" if hit.folded else ""
    typer.echo(f"\n{number:>2}. " + typer.style(printable(hit.title or hit.url), bold=True))
    typer.echo("    " + typer.style(printable(hit.url), fg="green") + copies)
    edges = [0, *(edge for span in hit.highlights for edge in span), len(hit.snippet)]
    pieces = [printable(hit.snippet[start:end]) for start, end in pairwise(edges)]
    pieces[1::2] = [typer.style(piece, fg="yellow", bold=True) for piece in pieces[1::2]]
    if hit.snippet:
        typer.echo("    " + "".join(pieces))
    if hit.explanation is not None:
        for part, score in [*hit.explanation.items(), ("score", hit.score)]:
            show(f"    {score:8.3f}  {part}")
    if hit.cached is not None:
        show(f"\n{hit.cached}")
