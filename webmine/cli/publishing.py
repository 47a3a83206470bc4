"""`webmine publish`."""

from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from webmine.cli.options import Dir, Set, crawled_folder
from webmine.cli.output import show, tell
from webmine.errors import WebmineError

app = typer.Typer()
_REFUSALS_SHOWN = 20


@app.command()
def publish(
    to: Annotated[
        str,
        typer.Option(
            metavar="URL",
            envvar="WEBMINE_OPENSEARCH_URL",
            help="Such as http://localhost:9200/INDEX; the index is webmine unless given.",
        ),
    ],
    shards: Annotated[int, typer.Option(min=1, help="For an index that this run makes.")] = 1,
    ca_certs: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Certificates to trust for https.")
    ] = None,
    directory: Dir = None,
    settings: Set = None,
) -> None:
    """Bring an OpenSearch index into step with the corpus."""
    from webmine.cli.progress import Meter
    from webmine.publish import publishing
    from webmine.publish.target import Target

    folder = crawled_folder(directory, settings)
    with closing(Target(to, ca_certs)) as target, Meter() as meter:
        report = publishing.publish(folder, target, shards, meter.counting("Pages published"))
    show(f"{target.name}: {report.sent:,} sent, {report.unchanged:,} unchanged, {report.deleted:,} deleted.")
    for url, why in islice(report.refused.items(), _REFUSALS_SHOWN):
        tell(f"{url}: {why}")
    if report.refused:
        raise WebmineError(
            f"OpenSearch refused {len(report.refused):,} pages. The next run tries them again."
        )
