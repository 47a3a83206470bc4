"""Many hosts, many kills, many URLs."""

import os
import random
import signal
import subprocess
import time
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.crawling.farm import Log, farm
from benchmarks.crawling.runs import ROOT, fetched_in, kept_in, scrapy_crawl, timed
from webmine.folder import Folder
from webmine.frontier.entries import Entry
from webmine.search import Searcher
from webmine.store import open_store
from webmine.store.interface import Batch
from webmine.urls import host_of

LATENCY = 0.1


def many_hosts() -> None:
    """The default pace, with the indexer running. What the CPU allows is the same crawl with no gap."""
    for hosts in (200, 1000):
        unpaced, _ = _steady_rate(
            hosts, DOWNLOAD_DELAY=0, WEBMINE_PACE="owner", CONCURRENT_REQUESTS_PER_DOMAIN=1
        )
        rate, log = _steady_rate(hosts, WEBMINE_PACE="polite")
        gaps = [later[0] - earlier[1] for hits in log.values() for earlier, later in pairwise(sorted(hits))]
        by_pace = hosts / (1 + LATENCY)
        print(
            f"{hosts} hosts: {rate:.0f} requests/s; the pace allows {by_pace:.0f} and the CPU {unpaced:.0f}:"
            f" {rate / min(by_pace, unpaced):.0%} (target 90%). Of {len(gaps)} gaps in the servers' log,"
            f" {sum(gap < 0 for gap in gaps)} overlap and {sum(gap < 1 for gap in gaps)} are short (target 0)"
        )


def _steady_rate(hosts: int, **settings: object) -> tuple[float, Log]:
    """Over the last 20 s of 35, when robots.txt and the like are done."""
    with farm(hosts, 2000, LATENCY) as sites, TemporaryDirectory() as scratch:
        timed(scrapy_crawl(Path(scratch), sites.seeds, CLOSESPIDER_TIMEOUT=36, **settings))
    times = [came_at for hits in sites.log.values() for came_at, _ in hits]
    start = min(times)
    return sum(15 <= came_at - start < 35 for came_at in times) / 20, sites.log


def random_kills(kills: int = 50, pages: int = 4000) -> None:
    chance = random.Random(0)
    with farm(3, pages, LATENCY) as sites, TemporaryDirectory() as scratch:
        command, landed = scrapy_crawl(Path(scratch), sites.seeds, LOG_ENABLED=False), 0
        for _ in range(kills):
            with subprocess.Popen(command, cwd=ROOT) as process:
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
                while process.poll() is None and not children.read_text():
                    time.sleep(0.01)
                time.sleep(chance.uniform(0, 1) if chance.random() < 0.8 else chance.uniform(2, 4))
                if process.poll() is None and (indexer := children.read_text()):
                    os.kill(int(indexer) if chance.random() < 0.3 else process.pid, signal.SIGKILL)
                    landed += 1
        timed(command)
        with Searcher(scratch) as searcher:
            found = len(searcher.matching("filetype:html"))
        kept = len(kept_in(Path(scratch)))
    requests = sum(map(len, sites.log.values()))
    print(f"{landed} kills: {kept} of {3 * pages} pages kept, {found} searchable, in {requests} requests")


def millions_pending(urls: int = 5_000_000, hosts: int = 1000) -> None:
    with farm(hosts, urls // hosts, LATENCY) as sites, TemporaryDirectory() as scratch:
        with open_store(Folder(Path(scratch))) as store:
            for seed in sites.seeds:
                found = [f"{seed}p/{number}" for number in range(1, urls // hosts)]
                entries = [
                    Entry(url, url, host_of(seed), rank=float(at), depth=1) for at, url in enumerate(found)
                ]
                store.commit(Batch(offers=entries))
        settings = {"WEBMINE_PACE": "polite", "WEBMINE_INDEX": False, "CLOSESPIDER_PAGECOUNT": 20_000}
        run = timed(scrapy_crawl(Path(scratch), sites.seeds, **settings))
        size = Folder(Path(scratch)).store_file.stat().st_size
        print(
            f"{urls:,} URLs pending: {run.megabytes:.0f} MB of memory (target 300) while fetching"
            f" {fetched_in(Path(scratch)):,} pages; {size / urls:.0f} bytes a URL on disk"
        )


def ten_times_larger(smaller: int = 50_000, hosts: int = 10) -> None:
    costs = []
    for pages in (smaller, 10 * smaller):
        with farm(hosts, pages // hosts) as sites, TemporaryDirectory() as scratch:
            run = timed(scrapy_crawl(Path(scratch), sites.seeds))
            costs.append(run.wall / fetched_in(Path(scratch)))
        print(
            f"{pages:,} pages to a searchable index: {1000 * costs[-1]:.2f} ms a page,"
            f" {1000 * run.cpu / pages:.2f} of CPU; {run.megabytes:.0f} MB at the peak (target 1,000)",
            flush=True,
        )
    print(f"Time per page grows {costs[1] / costs[0]:.2f}× (target 1.3)")
