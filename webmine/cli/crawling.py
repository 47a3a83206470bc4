"""Commands that change a crawl: crawl, index and forget."""

from pathlib import Path
from typing import Annotated

import typer

from webmine.cli.options import Dir, MaxPages, PaceOption, Set, crawled_folder, folder_of
from webmine.cli.output import show, tell
from webmine.errors import WebmineError

app = typer.Typer()


@app.command()
def crawl(
    urls: Annotated[list[str] | None, typer.Argument(metavar="URL...", help="Leave out to resume.")] = None,
    pace: PaceOption = None,
    max_pages: MaxPages = None,
    scope: Annotated[str | None, typer.Option(help="host (the default), prefix, domain or web.")] = None,
    allow: Annotated[str | None, typer.Option(metavar="REGEX", help="Follow only URLs that match.")] = None,
    deny: Annotated[str | None, typer.Option(metavar="REGEX", help="Leave out URLs that match.")] = None,
    depth: Annotated[
        int | None, typer.Option(min=0, help="Follow at most this many links from a seed.")
    ] = None,
    seeds_file: Annotated[Path | None, typer.Option(help="More seeds, one a line.")] = None,
    thesaurus: Annotated[
        Path | None, typer.Option(help="Stay on the topic that this file describes.")
    ] = None,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Crawl sites and make them searchable."""
    from webmine.cli.running import run_spider

    arguments = {"seeds": urls, "seeds_file": seeds_file, "thesaurus": thesaurus}
    filters = {"scope": scope, "allow": allow, "deny": deny, "depth": depth}
    folder = folder_of(directory, settings)
    run_spider("focused" if thesaurus else "web", folder, arguments | filters, pace=pace, max_pages=max_pages)


@app.command()
def index(
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Build the index afresh from the corpus.")
    ] = False,
    follow: Annotated[bool, typer.Option("--follow", help="Keep up with a fleet until stopped.")] = False,
    take_over: Annotated[
        bool, typer.Option("--take-over", help="Replace a lost corpus: queue every page to be fetched again.")
    ] = False,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Bring the corpus and the index up to date."""
    from webmine.cli.indexing import adopt, catch_up, follow_until_stopped

    folder = crawled_folder(directory, settings)
    if take_over:
        adopt(folder)
    if rebuild or not follow:
        catch_up(folder, rebuild=rebuild)
    if follow:
        follow_until_stopped(folder)


@app.command()
def forget(
    pattern: Annotated[str, typer.Argument(help="A URL, part of one, or a regular expression.")],
    undo: Annotated[bool, typer.Option("--undo", help="Let such pages in again, at the next crawl.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the pages that would go.")] = False,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Remove matching pages, and keep them out."""
    folder = crawled_folder(directory, settings)
    from webmine.forgetting import forget_pages, matching_pages, remember_pages
    from webmine.publish.receipts import receipts_file

    if dry_run:
        if undo:
            raise WebmineError("--undo removes nothing, so it has no --dry-run. Give one of the two.")
        urls = matching_pages(folder, pattern)
        for url in urls:
            show(url)
        tell(f"Pages that match: {len(urls):,}. Nothing was removed.")
    elif undo:
        remember_pages(folder, pattern)
        tell("The next crawl or refresh will fetch such pages again.")
    else:
        tell(f"Pages removed: {forget_pages(folder, pattern):,}. URLs that match stay out until --undo.")
        if receipts_file(folder).exists():
            tell("OpenSearch keeps them until the next `webmine publish`.")
