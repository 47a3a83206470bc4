"""`webmine export`."""

from pathlib import Path
from typing import Annotated

import typer

from webmine.cli.files import destination
from webmine.cli.options import Dir, Set, SkipOptedOut, crawled_folder
from webmine.cli.output import tell

app = typer.Typer()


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
        if selection.is_empty:
            tell("The crawl has no page to export yet. `webmine status` shows what is waiting.")
        write_export(what, selection, output, stream)
    if out and out.is_file():
        tell(f"Wrote {what} to {out} as {output.format}: {out.stat().st_size:,} bytes.")
