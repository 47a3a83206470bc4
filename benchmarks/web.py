"""`webmine serve` over real sockets: search under a steady load, and every page on a large crawl.

python -m benchmarks.web [load] [pages]
"""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import aiohttp
import numpy as np

from benchmarks.crawling.runs import timed
from benchmarks.search.corpora import corpus_from, files_of, varied_queries
from benchmarks.synthetic import corpus_of
from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.frontier.entries import Entry, HostRecord
from webmine.search import Searcher
from webmine.search.indexing import update_index
from webmine.store import open_store
from webmine.store.interface import Batch

RATE = 200
SECONDS = 10
HOSTS = 10_000
REPEATS = 10


class Server:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stderr
        self.origin = re.findall(r"http://[^/]+", process.stderr.readline())[0]
        children = [it.read_text() for it in Path(f"/proc/{process.pid}/task").glob("*/children")]
        self._stats = [Path(f"/proc/{pid}/stat") for pid in (process.pid, *" ".join(children).split())]

    @property
    def cpu(self) -> float:
        """Seconds so far, with those of the search processes."""
        ticks = sum(int(it) for stat in self._stats for it in stat.read_text().split()[13:15])
        return ticks / os.sysconf("SC_CLK_TCK")

    def get(self, path: str) -> tuple[int, float]:
        started = time.perf_counter()
        with urlopen(self.origin + path) as answer:
            answer.read()
        return answer.status, 1000 * (time.perf_counter() - started)


@contextmanager
def serving(folder: Path) -> Iterator[Server]:
    command = [sys.executable, "-m", "webmine", "serve", "--port", "0", "--dir", str(folder)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


async def steady_load(origin: str, queries: list[str]) -> tuple[list[float], float]:
    """Each request leaves on schedule and is timed from then, so a queue at the server counts against it."""
    async with aiohttp.ClientSession(origin, raise_for_status=True) as session:

        async def ask(query: str, due: float) -> float:
            async with session.get("/api/search", params={"q": query}) as answer:
                await answer.read()
            return 1000 * (time.perf_counter() - due)

        started, asked = time.perf_counter(), []
        for number, query in enumerate(queries):
            due = started + number / RATE
            await asyncio.sleep(due - time.perf_counter())
            asked.append(asyncio.create_task(ask(query, due)))
        return await asyncio.gather(*asked), time.perf_counter() - started


def search_under_load(name: str, path: Path) -> None:
    with Corpus(Folder(path)) as corpus:
        queries = varied_queries(corpus, RATE * SECONDS)
        pages = corpus.value("SELECT count(*) FROM pages WHERE searchable")
    with Searcher(path) as searcher:
        alone = time.process_time()
        for query in queries:
            searcher.search(query)
        alone = 1000 * (time.process_time() - alone) / len(queries)
    with serving(path) as server:
        cpu = server.cpu
        waits, seconds = asyncio.run(steady_load(server.origin, queries))
        cpu = 1000 * (server.cpu - cpu) / len(queries)
    median, p95 = np.percentile(waits, [50, 95])
    print(
        f"/api/search on {pages:,} {name} (target: {RATE} a second, p95 50 ms):"
        f" {len(queries) / seconds:.0f} a second, median {median:.1f} ms, p95 {p95:.1f} ms,"
        f" CPU {cpu:.1f} ms each (the search alone: {alone:.1f} ms)"
    )


def with_a_queue(shared: Path, path: Path) -> Folder:
    """The shared corpus and index, beside a store of its own with many hosts."""
    folder = Folder(path)
    folder.create()
    folder.corpus_file.symlink_to(Folder(shared).corpus_file)
    folder.index_dir.symlink_to(Folder(shared).index_dir)
    records = [HostRecord(f"site{n}.example:443", gap=1, answers=n, robots="read") for n in range(HOSTS)]
    urls = [
        (f"https://site{n % HOSTS}.example/queued/{n}", records[n % HOSTS].host) for n in range(5 * HOSTS)
    ]
    with open_store(folder) as store:
        store.commit(Batch(offers=[Entry(url, url, host, rank=0) for url, host in urls], hosts=records))
    return folder


def every_page(folder: Folder) -> None:
    with Corpus(folder) as corpus:
        queries = varied_queries(corpus, REPEATS)
        urls = [url for (url,) in corpus.db.execute("SELECT url FROM pages WHERE searchable ORDER BY id")]
        most_linked = corpus.page(corpus.value("SELECT target FROM links GROUP BY 1 ORDER BY count(*) DESC"))
    cases = {
        "Front page": ["/"],
        "Results": [f"/?{urlencode({'q': query})}" for query in queries],
        "Results for `the`, page 1,000": ["/?q=the&page=1000"],
        "Results, filtered": [
            f"/?{urlencode({'q': it, 'site': 'site1.example', 'past': 'year'})}" for it in queries
        ],
        "Autocomplete": [f"/api/complete?{urlencode({'q': query[:-3]})}" for query in queries],
        "A page's own view": [f"/page?{urlencode({'url': url})}" for url in urls[77 :: len(urls) // REPEATS]],
        "The most linked page's view": [f"/page?{urlencode({'url': most_linked['url']})}"],
        f"Dashboard, with {HOSTS:,} hosts": ["/dashboard"],
        "List of URLs, page 1,000": ["/pages?state=indexed&page=1000"],
    }
    print(f"Every page, on {len(urls):,} made-up pages (target: 300 ms); the first request is included")
    with serving(folder.path) as server:
        for name, paths in cases.items():
            _time_page(server, name, paths)
        started, answers = time.perf_counter(), [server.get("/report")]
        while answers[-1][0] == 202:
            time.sleep(0.25)
            answers.append(server.get("/report"))
        print(
            _line(f"Report, in the making ({time.perf_counter() - started:.0f} s)", [it for _, it in answers])
        )
        _time_page(server, "Report, once made", ["/report"])
    out = folder.path / "report.html"
    run = timed([sys.executable, "-m", "webmine", "report", "--dir", str(folder.path), "--out", str(out)])
    print(f"`webmine report`: {run.wall:.1f} s, CPU {run.cpu:.1f} s, {run.megabytes:.0f} MB of memory")


def _time_page(server: Server, name: str, paths: list[str]) -> None:
    cpu = server.cpu
    waits = [server.get(path)[1] for path in (paths * REPEATS)[:REPEATS]]
    print(f"{_line(name, waits)}, CPU {1000 * (server.cpu - cpu) / REPEATS:4.0f} ms each")


def _line(name: str, waits: list[float]) -> str:
    return f"  {name:<32} median {np.median(waits):4.0f} ms, slowest {max(waits):4.0f} ms"


def load(scratch: Path) -> None:
    files = [file for manual in ("python", "postgresql", "git") for file in files_of(manual).items()]
    with corpus_from(scratch, files) as corpus:
        update_index(corpus, final=True)
    search_under_load("pages of real manuals", scratch)
    search_under_load("made-up pages", corpus_of(2000))


def pages(scratch: Path) -> None:
    every_page(with_a_queue(corpus_of(100_000), scratch))


PARTS = {"load": load, "pages": pages}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as made:
            PARTS[part](Path(made))
