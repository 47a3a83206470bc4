"""Commands that keep a crawl current: refresh and changes."""

import time
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from webmine.cli.options import Dir, Json, MaxPages, PaceOption, Set, crawled_folder
from webmine.cli.output import show, show_json, tell

if TYPE_CHECKING:
    from webmine.corpus.changes import Change

app = typer.Typer()


@app.command()
def refresh(
    everything: Annotated[bool, typer.Option("--all", help="Treat every page as due.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep running until stopped.")] = False,
    budget: Annotated[int | None, typer.Option(min=1, help="Revisits a day; one a URL unless given.")] = None,
    pace: PaceOption = None,
    max_pages: MaxPages = None,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Visit again the pages that are due."""
    folder = crawled_folder(directory, [*(settings or ()), *([f"WEBMINE_BUDGET={budget}"] if budget else ())])
    from webmine.cli.running import run_spider
    from webmine.standing import require_store

    require_store(folder)
    run_spider("refresh", folder, {"all": everything, "watch": watch}, pace=pace, max_pages=max_pages)


@app.command()
def changes(
    since: Annotated[str, typer.Option(help="A span such as 12h, 1d or 2w, or a date in UTC.")] = "1d",
    diffs: Annotated[bool, typer.Option("--diffs/--no-diffs", help="Show what changed in the text.")] = True,
    as_json: Json = False,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """List new, changed and gone pages."""
    from webmine.corpus import Corpus
    from webmine.corpus.changes import changes_since, read_since

    counts = Counter[str]()
    moment = read_since(since, time.time())
    with Corpus(crawled_folder(directory, settings)) as corpus:
        for change in changes_since(corpus, moment, diffs=diffs):
            counts[change.kind] += 1
            _show_change(change, as_json)
    tell(", ".join(f"{counts[kind]:,} {kind}" for kind in ("new", "changed", "gone")) + ".")


def _show_change(change: "Change", as_json: bool) -> None:
    from webmine.records import iso_time

    at = iso_time(change.at)
    if as_json:
        named = {"url": change.url, "kind": change.kind, "at": at, "title": change.title}
        show_json(named | {"reason": change.reason, "diff": "\n".join(change.diff)})
    else:
        show(f"{change.kind:<8}{at}  {change.url}  {change.reason or change.title}".rstrip())
        for line in change.diff:
            show(f"    {line}")
