"""`webmine export`."""

import io
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from webmine.cli.options import Dir, Set, crawled_folder
from webmine.cli.output import printable, tell
from webmine.errors import WebmineError
from webmine.exports.destination import replacing

app = typer.Typer()

STANDARD_OUTPUT = Path("-")
SkipOptedOut = Annotated[
    bool, typer.Option("--skip-opted-out", help="Leave out pages that reserve mining or AI rights.")
]


@app.command()
def export(
    what: Annotated[str, typer.Argument(help="pages, links, duplicates, items, graph or warc.")],
    format: Annotated[
        str | None, typer.Option(help="jsonl, csv, parquet, graphml or warc; else by the ending of --out.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="A file; a name in .gz is compressed.")
    ] = None,
    skip_opted_out: SkipOptedOut = False,
    template_links: Annotated[bool, typer.Option(help="Keep the links in navigation and footers.")] = True,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Write the crawl's pages, links, duplicates, graph or archive for other tools."""
    from webmine.exports.output import Output
    from webmine.exports.selection import snapshot
    from webmine.exports.subjects import formats_of, write_export

    output = Output.among(formats_of(what), out, format)
    folder = crawled_folder(directory, settings)
    with (
        snapshot(folder, skip_opted_out=skip_opted_out, template_links=template_links) as selection,
        destination(out, is_text=output.is_text) as stream,
    ):
        write_export(what, selection, output, stream)
    if out and out.is_file():
        tell(f"Wrote {what} to {out} as {output.format}: {out.stat().st_size:,} bytes.")


def destination(out: Path | None, *, is_text: bool = True) -> AbstractContextManager[IO[bytes]]:
    if out and out != STANDARD_OUTPUT:
        return replacing(out)
    if not sys.stdout.isatty():
        return nullcontext(sys.stdout.buffer)
    if not is_text:
        raise WebmineError("This format is not for a terminal. Pass --out FILE, or redirect the output.")
    return _Terminal()


class _Terminal(io.BytesIO):
    """Takes whole rows, and shows them without the characters that would steer the terminal."""

    def write(self, rows: Any) -> int:
        sys.stdout.write(printable(rows.decode()))
        return len(rows)
