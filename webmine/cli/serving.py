"""Commands that show a crawl in a browser: serve and report."""

import os
from pathlib import Path
from typing import Annotated

import typer

from webmine.cli.files import destination
from webmine.cli.options import Dir, Set, crawled_folder
from webmine.cli.output import tell
from webmine.errors import WebmineError
from webmine.web.report import ROWS

app = typer.Typer()

_PROCESSES = min(os.cpu_count() or 1, 4)
_BROKEN_SHOWN = 10
_OTHER_FORMATS = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx", ".pdf", ".gz")


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen elsewhere, and then serve only search.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Also answer to this name, with only search; may be repeated."),
    ] = None,
    search_only: Annotated[
        bool, typer.Option("--search-only", help="Serve only search, as behind a proxy.")
    ] = False,
    processes: Annotated[
        int, typer.Option(min=1, max=64, help="How many searches run at once.")
    ] = _PROCESSES,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Serve the search page, the dashboard and the site report."""
    from webmine.web import server
    from webmine.web.audience import Audience

    folder = crawled_folder(directory, settings)
    audience, listener = Audience.of(host, allow_host or (), search_only), server.listen(host, port)
    what = "search, the dashboard and the report" if audience.is_owner else "only search"
    greeting = f"Serving {what} at {server.url_of(listener)} (Ctrl-C stops it)"
    server.serve(folder, audience, listener, processes, lambda: tell(greeting))


@app.command()
def report(
    out: Annotated[Path, typer.Option("--out", "-o", help="The file; - is standard output.")] = Path(
        "report.html"
    ),
    limit: Annotated[
        int, typer.Option(min=1, max=10**6, help="The most rows in a list; a list within a row has a tenth.")
    ] = ROWS,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Write the site report as one HTML file: broken links, redirects, duplicates, top pages and more."""
    folder = crawled_folder(directory, settings)
    if out.suffix.lower() in _OTHER_FORMATS:
        raise WebmineError(f"The report is HTML. Name it {out.stem}.html; `webmine export` writes tables.")
    from webmine.web.report.report import make_report

    with destination(out) as stream:
        made = make_report(folder, limit)
        stream.write(made.as_file().encode())
    if out.is_file():
        tell(f"Wrote {out}. Pages: {made.pages:,}. Broken links: {made.broken_links.total:,}.")
        for link in made.broken_links.rows[:_BROKEN_SHOWN]:
            tell(f"  {link.page['url']}, linked from {link.holders.rows[0]['url']}")
