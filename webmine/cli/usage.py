"""`webmine usage`."""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webmine.cli.files import conclude, destination, spare
from webmine.cli.options import Dir, Json, Set, folder_of
from webmine.cli.output import tell

if TYPE_CHECKING:
    from webmine.mining.usage.summary import Usage

app = typer.Typer()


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
    from webmine.cli.progress import Meter
    from webmine.exports.output import Output
    from webmine.mining.usage.files import log_files
    from webmine.mining.usage.summary import mine_usage

    folder, files = folder_of(directory, settings), log_files(logs)
    spare(files, out)
    output = Output.among(["csv"], out)
    with ExitStack() as stack:
        stream = stack.enter_context(output.packing(stack.enter_context(destination(out)))) if out else None
        progress = stack.enter_context(Meter()).counting("Lines read")
        found = mine_usage(folder, files, stream, site=site, pairs=pairs, warn=tell, progress=progress)
    conclude(out, asdict(found) if as_json else None, _usage_text(found, out))


def _usage_text(found: "Usage", out: Path | None) -> str:
    dropped = sorted(found.dropped.items(), key=lambda pair: -pair[1])
    lines = [
        f"{found.lines:>12,}  lines",
        *(f"{-count:>12,}  {why.replace('_', ' ')}" for why, count in dropped if count),
        f"{found.views:>12,}  page views, in {found.visits:,} visits by {found.visitors:,} visitors",
        f"{found.ratings:>12,}  ratings of {found.items:,} pages, "
        + (f"written to {out}" if out else "which --out FILE would write"),
    ]
    if found.read_together:
        lines += ["", "Read together", "  visits  support  confidence    lift"]
    lines += [
        f"{it.visits:>8,} {it.support:>8.2%} {it.confidence:>11.0%} {it.lift:>7.1f}  {it.page} -> {it.also}"
        for it in found.read_together
    ]
    return "\n".join(lines)
