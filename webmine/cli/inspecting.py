"""Commands that say where things stand: why and status."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from webmine.cli.options import Dir, Json, Set, crawled_folder
from webmine.cli.output import show, show_json

app = typer.Typer()


@app.command()
def why(
    url: Annotated[str, typer.Argument(metavar="URL")],
    as_json: Json = False,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Say why a URL is, or is not, in the index."""
    from webmine import standing
    from webmine.corpus import Corpus
    from webmine.store import open_store

    folder = crawled_folder(directory, settings)
    with Corpus(folder) as corpus, open_store(folder) as store:
        found = standing.why(corpus, store, url)
    if as_json:
        show_json(asdict(found))
    else:
        show(f"{found.url}\n{found.state}: {found.reason}")


@app.command()
def status(as_json: Json = False, directory: Dir = None, settings: Set = None) -> None:
    """Count the URLs in each state, and show what is at work."""
    from webmine import standing
    from webmine.corpus import Corpus
    from webmine.store import open_store

    folder = crawled_folder(directory, settings)
    with Corpus(folder) as corpus, open_store(folder) as store:
        report = standing.status(corpus, store)
    if as_json:
        show_json(report)
    else:
        show(_status_text(report))


def _status_text(report: dict[str, Any]) -> str:
    lines = [f"{state:<11}{count:>10,}" for state, count in report["states"].items()]
    partitions = report["partitions"]
    lines += ["", f"Hosts: {report['hosts']:,}. Queued: {report['queued']:,}."]
    lines += [f"{rest['pending']:,} pending. {rest['reason']}" for rest in report["resting"]]
    lines.append(
        f"Workers: {len(report['workers'])}, with {partitions['owned']} of {partitions['total']} partitions."
    )
    lines += [f"  {it['name']}: {it['partitions']} partitions. {it['note']}" for it in report["workers"]]
    lines.append(f"Backlog for the indexer: {report['backlog_bytes'] / 2**20:.1f} MB.")
    return "\n".join(lines)
