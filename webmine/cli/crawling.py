"""Commands that change a crawl: crawl, index and forget."""

from pathlib import Path
from typing import Annotated

import typer

from webmine.cli.options import Dir, Set, crawled_folder, folder_of
from webmine.cli.output import tell

app = typer.Typer()

PaceOption = Annotated[
    str | None, typer.Option(help="polite (the default), gentle, or owner for your own sites.")
]
MaxPages = Annotated[
    int | None, typer.Option(min=1, help="Stop after this many pages; the rest stay pending.")
]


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
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Bring the corpus and the index up to date."""
    from webmine.cli.progress import catch_up, follow_until_stopped

    folder = crawled_folder(directory, settings)
    if rebuild or not follow:
        catch_up(folder, rebuild=rebuild)
    if follow:
        follow_until_stopped(folder)


@app.command()
def forget(
    pattern: Annotated[str, typer.Argument(help="A URL, part of one, or a regular expression.")],
    undo: Annotated[bool, typer.Option("--undo", help="Let such pages in again, at the next crawl.")] = False,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Remove matching pages, and keep them out."""
    from webmine.forgetting import forget_pages, remember_pages

    folder = crawled_folder(directory, settings)
    if undo:
        remember_pages(folder, pattern)
        tell("The next crawl will fetch such pages again.")
    else:
        tell(f"Pages removed: {forget_pages(folder, pattern):,}. URLs that match stay out of this crawl.")
