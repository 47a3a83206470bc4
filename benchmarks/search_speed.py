"""Indexing and searching 2,000 real pages, beside stock Whoosh, tantivy and FTS5."""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import webmine.corpus.graph  # noqa: F401  (no engine is charged for its imports)
from benchmarks.manuals import MANUALS
from benchmarks.search_corpora import corpus_from, files_of, varied_queries
from benchmarks.search_peers import PEERS, documents_of
from webmine.search import Searcher
from webmine.search.indexing import update_index


class Cost(NamedTuple):
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.cpu:.2f} CPU s)"

    def against(self, peer: "Cost") -> str:
        return f"{peer.wall / self.wall:.1f}× ({peer.cpu / self.cpu:.1f}× in CPU)"


def timed(job: Callable[[], Any]) -> tuple[Cost, Any]:
    def clocks() -> np.ndarray:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime])

    before = clocks()
    result = job()
    return Cost(*(clocks() - before)), result


def command(*arguments: object) -> Cost:
    """With compiled modules kept between runs, as in an installed package."""
    compiled = Path(tempfile.gettempdir(), "webmine-bytecode")
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(compiled)}
    line = [sys.executable, "-m", *map(str, arguments)]
    return timed(lambda: subprocess.run(line, env=environment, stdout=subprocess.DEVNULL, check=True))[0]


def one_search(folder: Path, query: str) -> Cost:
    return sorted(command("webmine", "search", query, "--dir", folder) for _ in range(7))[3]


def latencies(search: Callable[[str], Any], queries: list[str]) -> str:
    walls, cpus = 1000 * np.array([timed(partial(search, query))[0] for query in queries]).T
    return "p50 {:.1f} ms, p95 {:.1f} ms ({:.1f} and {:.1f} in CPU)".format(
        *np.percentile(walls, [50, 95]), *np.percentile(cpus, [50, 95])
    )


def megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in [path, *path.glob("*")] if file.is_file()) / 1e6


def main(scratch: Path) -> None:
    files = random.Random(0).sample([item for manual in MANUALS for item in files_of(manual).items()], 2000)
    with corpus_from(scratch / "crawl", files) as corpus, Searcher(corpus.folder) as searcher:
        documents, queries = documents_of(corpus), varied_queries(corpus, 1000)
        ours, _ = timed(lambda: update_index(corpus, final=True))
        size = megabytes(corpus.folder.index_dir)
        print(f"Indexing 2,000 pages, with anchors and PageRank: {ours}, {size:.0f} MB")
        peers = {name: timed(partial(make, documents, scratch / name)) for name, make in PEERS.items()}
        for name, (cost, _) in peers.items():
            print(f"  {name}: {cost}, {megabytes(scratch / name):.0f} MB; our speed: {ours.against(cost)}")
        print("  Target: 4× stock Whoosh")

        print(f"A query with snippets (target: p95 15 ms): {latencies(searcher.search, queries)}")
        print("Three words, the top 10 without snippets:")
        with Searcher(corpus.folder) as fresh:
            for name, ranked in {
                "webmine": fresh.ranked,
                **{name: each[1] for name, each in peers.items()},
            }.items():
                print(f"  {name}: {latencies(ranked, queries[2::10])}")

    print(f"One `webmine search` (target: 0.5 s): {one_search(scratch / 'crawl', queries[2])}")
    (scratch / "queries").write_text("\n".join(queries))
    ours = command(
        "webmine", "search", "--queries", scratch / "queries", "--json", "--dir", scratch / "crawl"
    )
    stock = command("benchmarks.search_peers", scratch / "stock Whoosh", scratch / "queries")
    print(f"1,000 queries as one command: {ours}; stock Whoosh {stock}; {ours.against(stock)}, target 10×")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
