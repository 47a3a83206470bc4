"""Indexing and searching 100,000 made-up pages."""

import multiprocessing
import re
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.search.corpora import varied_queries
from benchmarks.search.costs import Cost, latencies, megabytes, one_search, timed
from benchmarks.synthetic import corpus_of
from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.search import Searcher
from webmine.search.indexing import update_index


def index_afresh(path: Path) -> tuple[Cost, float]:
    """The cost, and this process's peak memory in MB, mapped files included."""
    with Corpus(Folder(path)) as corpus:
        cost, _ = timed(lambda: update_index(corpus, final=True))
    return cost, int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main(scratch: Path, pages: int = 100_000) -> None:
    folder = Folder(scratch)
    shutil.copy(Folder(corpus_of(pages)).corpus_file, folder.corpus_file)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        cost, peak = process.submit(index_afresh, scratch).result()
    print(f"Indexing {pages:,} pages: {cost}, {megabytes(folder.index_dir):.0f} MB on disk")
    print(f"  Peak memory (target: 1 GB): {peak:.0f} MB")
    with Corpus(folder) as corpus, Searcher(folder) as searcher:
        print(f"  With nothing to do, in a new process: {timed(lambda: update_index(corpus, final=True))[0]}")
        queries = varied_queries(corpus, 1000)
        print(f"A query with snippets (target: p95 50 ms): {latencies(searcher.search, queries)}")
        print(f"Autocomplete: {latencies(searcher.complete, [query[:-3] for query in queries[1::10]])}")
    print(f"One `webmine search` (target: 0.5 s): {one_search(scratch, queries[2])}")
