"""Publishing one manual to OpenSearch, and how well the documented query ranks beside webmine."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from opensearchpy import OpenSearch

from benchmarks.search.quality import mean_reciprocal_ranks
from tests_opensearch.server import opensearch, search
from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.publish.publishing import publish
from webmine.publish.target import Target


def measure(url: str) -> None:
    def published(_: object, path: Path) -> Callable[[str], list[int]]:
        folder = Folder(path.parent / "crawl")
        for run in ("First run", "With nothing changed"):
            wall, cpu = time.perf_counter(), time.process_time()
            with closing(Target(url)) as target:
                report = publish(folder, target, 1, lambda *_: None)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            print(f"{run}: {report.sent} pages sent in {wall:.1f} s, with {cpu:.1f} s of our CPU")
        with Corpus(folder) as corpus:
            ids = dict(corpus.db.execute("SELECT url, id FROM pages"))
        return lambda query: [ids[hit] for hit in search(client, query)]

    with OpenSearch(url, timeout=120) as client, TemporaryDirectory() as scratch:
        scores, _ = mean_reciprocal_ranks("postgresql", Path(scratch), {"OpenSearch": published})
    print("MRR@10 on the PostgreSQL manual:", ", ".join(f"{name} {it:.3f}" for name, it in scores.items()))


if __name__ == "__main__":
    with opensearch() as server:
        measure(server)
