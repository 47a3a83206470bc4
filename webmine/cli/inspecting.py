"""Commands that say where things stand: why and status."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from webmine.cli.options import Dir, Json, Set, crawled_folder
from webmine.cli.output import show, show_json, tell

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
        nearest = standing.nearest_url(corpus, url) if found.state == "unknown" else None
        note = standing.missing_fleet(corpus)
    if as_json:
        show_json(asdict(found))
    else:
        show(f"{found.url}\n{found.state}: {found.reason}")
    if note or nearest:
        tell(note or f"Did you mean {nearest}")


@app.command()
def status(as_json: Json = False, directory: Dir = None, settings: Set = None) -> None:
    """Count the URLs in each state, and show what is at work."""
    from webmine import standing
    from webmine.corpus import Corpus
    from webmine.store import open_store

    folder = crawled_folder(directory, settings)
    with Corpus(folder) as corpus, open_store(folder) as store:
        report, note = standing.status(corpus, store), standing.missing_fleet(corpus)
    if as_json:
        show_json(report)
    else:
        show(_status_text(report, is_fleet=bool(folder.redis_url)))
    if note:
        tell(note)


def _status_text(report: dict[str, Any], *, is_fleet: bool) -> str:
    lines = [f"{state:<11}{count:>10,}" for state, count in report["states"].items()]
    workers, backlog = report["workers"], report["backlog_bytes"]
    lines += ["", f"Hosts: {report['hosts']:,}. Queued: {report['queued']:,}."]
    lines += [f"{rest['pending']:,} pending. {rest['reason']}" for rest in report["resting"]]
    if is_fleet:
        owned, total = report["partitions"]["owned"], report["partitions"]["total"]
        lines.append(f"Workers: {len(workers)}, with {owned} of {total} partitions.")
        lines += [f"  {it['name']}: {it['partitions']} partitions. {it['note']}" for it in workers]
    elif workers:
        lines.append("A crawl is running.")
    if report["queued"] and not workers:
        lines.append("No crawl is running. `webmine crawl` resumes it.")
    if backlog:
        advice = "" if workers else " `webmine index` makes it searchable."
        lines.append(f"Backlog for the indexer: {max(backlog / 2**20, 0.1):.1f} MB.{advice}")
    return "\n".join(lines)
