"""Freshness for the fetches spent, and the cost of a refresh: python -m benchmarks.freshness [PAGES]"""

import gc
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.changing_web import PAGES_PER_HOST, ChangingWeb, nutch, optimum, uniform
from benchmarks.crawling.runs import kept_in, scrapy_crawl, timed
from benchmarks.manuals import served
from webmine.folder import Folder
from webmine.frontier.change_rate import DAY
from webmine.frontier.pace import Contact
from webmine.frontier.scope import Rule
from webmine.store import open_store
from webmine.store.interface import Store
from webmine.urls import host_of
from webmine.worker.answers import Answer, history_after
from webmine.worker.config import Config
from webmine.worker.planning import Wishes
from webmine.worker.revisits import Revisits
from webmine.worker.seeding import sow
from webmine.worker.visit import Lead, Visit
from webmine.worker.worker import Worker

DAYS = 90
UNIFORM_DAYS = 10  # between two visits of the uniform schedule

_EPOCH = 1_800_000_000.0
_POLL_SECONDS = 3600
_ANSWER = Answer(200, {}, b"")


class Watch:
    """`refresh` with watch=true at the polite pace: the real worker, frontier and store on a fake clock."""

    def __init__(self, web: ChangingWeb, store: Store) -> None:
        self._web, self._store, self._now = web, store, _EPOCH
        self._worker = Worker(store, Config(obeys_robots=False), lambda: self._now)

    def run(self, budget: float) -> None:
        web, worker = self._web, self._worker
        urls = [f"http://h{page // PAGES_PER_HOST}.example/{page}" for page in range(web.pages)]
        sow(self._store, list({host_of(url): url for url in urls}.values()), Rule(), self._now)
        worker.ledger.lead(Lead(url, 0.5, 1) for url in urls)
        self._drain()
        self._store.set_importance(zip(urls, web.importance.tolist(), strict=True))
        web.reset()
        Revisits(worker, Wishes(budget), watches=True)
        while self._now + _POLL_SECONDS + 600 < _EPOCH + web.days * DAY:
            self._now += _POLL_SECONDS
            self._drain()

    def _drain(self) -> None:
        worker = self._worker
        worker.sync()
        while worker.window.hosts:
            while visit := worker.next_visit():
                self._answer(visit)
            self._now += 1
            worker.sync()
        self._store.trim_journal(str(2**62))

    def _answer(self, visit: Visit) -> None:
        page = int(visit.entry.url.rpartition("/")[2])
        changed = not visit.entry.history or self._web.fetch(page, (self._now - _EPOCH) / DAY)
        visit.history = history_after(visit, _ANSWER, changed=changed)
        visit.end("fetched" if changed else "unchanged", status=200)
        self._worker.hang_up(visit, Contact(self._now, self._now))
        self._worker.close(visit)


def ours(web: ChangingWeb, budget: float) -> None:
    gc.freeze()  # as the spiders do
    gc.set_threshold(20_000, 20, 20)
    with TemporaryDirectory() as scratch, open_store(Folder(Path(scratch))) as store:
        Watch(web, store).run(budget)


def simulate(pages: int, importance_spread: float) -> None:
    web, half = ChangingWeb(pages, DAYS, importance_spread), pages / UNIFORM_DAYS / 2
    print(f"{pages:,} pages, {DAYS} days, σ of log importance {importance_spread:g}: freshness, fetches")
    freshness = {}
    for name, policy, budget in (
        ("uniform, full budget", uniform, 2 * half),
        ("uniform", uniform, half),
        ("Nutch's adaptive rule", nutch, half),
        ("webmine", ours, half),
        ("optimum with known rates", optimum, half),
    ):
        started = time.process_time()
        policy(web, budget)
        freshness[name] = web.freshness
        print(
            f"  {name:<26}{web.freshness:>7.3f}{web.fetches:>10,}{time.process_time() - started:>7.0f} CPU s"
        )
    for peer in ("uniform, full budget", "Nutch's adaptive rule"):
        print(f"  webmine less {peer}: {freshness['webmine'] - freshness[peer]:+.3f} (target 0 or more)")


def refresh_unchanged() -> None:
    with served() as manuals, TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch, "crawl"))
        crawl = scrapy_crawl(folder.path, list(manuals.values()))
        timed(crawl)
        urls = kept_in(folder.path)
        Path(scratch, "urls").write_text("\n".join(urls))

        def index_files() -> set[tuple[Path, int]]:
            return {(it, it.stat().st_mtime_ns) for it in folder.index_dir.rglob("*") if it.is_file()}

        before = index_files()
        refresh = [*crawl[:4], "refresh", "-a", "all=true", *crawl[7:]]
        floor = [sys.executable, "-m", "benchmarks.crawling.peers", "floor", "urls"]
        pairs = [(timed(refresh).cpu, timed(floor, scratch).cpu) for _ in range(3)]
        rewritten = len(before ^ index_files())
    mine, theirs = map(min, zip(*pairs, strict=True))
    print(f"Refreshing {len(urls):,} unchanged pages: {mine:.1f} CPU s; Scrapy's floor {theirs:.1f} CPU s")
    print(f"  {mine / theirs:.2f}× the floor (target 1.5 at most); files rewritten: {rewritten} (target 0)")


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 100_000
    simulate(size, importance_spread=2.0)
    simulate(size // 10, importance_spread=1.0)
    refresh_unchanged()
