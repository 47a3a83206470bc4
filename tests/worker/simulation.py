"""The real worker and SQLite store on a fake clock, with functions for sites and no network."""

import heapq
import itertools
from collections import defaultdict
from dataclasses import dataclass
from unittest import mock

from webmine.content.fingerprints import fingerprint_and_gist
from webmine.folder import Folder
from webmine.frontier.pace import PACES, Contact
from webmine.frontier.scope import Rule
from webmine.store import open_store
from webmine.urls import key_of, path_of
from webmine.worker.answers import Answer, is_struggling, settle_by_status, status_reason
from webmine.worker.config import Config
from webmine.worker.documents import end_with_page, feed_leads, link_priority, read_body
from webmine.worker.planning import Wishes
from webmine.worker.revisits import Revisits
from webmine.worker.seeding import sow
from webmine.worker.visit import Lead
from webmine.worker.worker import Worker

HOUSEKEEPING = ("/robots.txt", "/sitemap.xml", "/.well-known/tdmrep.json")


@dataclass
class Fetch:
    path: str
    started: float
    ended: float


class Simulation:
    """A site is a function from a path to HTML, an Answer or None; `seconds(host, path)` is its speed."""

    def __init__(self, path, sites, pace="polite", seconds=lambda host, path: 0.1, **config):
        self.now = 1_800_000_000.0
        self.log = defaultdict(list)
        self.sites, self._seconds = sites, seconds
        self._folder, self._config = Folder(path), Config(PACES.get(pace, pace), **config)
        self._order = itertools.count()

    def paths(self, host):
        return [fetch.path for fetch in self.log[host] if fetch.path not in HOUSEKEEPING]

    def entry(self, url):
        with open_store(self._folder) as store:
            return store.entries([key_of(url)])[key_of(url)]

    def entries(self):
        with open_store(self._folder) as store:
            return [entry for batch in store.scan() for entry in batch]

    def run(self, seeds=None, kill_after=float("inf"), logins=(), **rule):
        """Whether it finished. A killed run commits nothing more, and its open requests end at once."""
        seeds = seeds or [f"http://{host}/" for host in self.sites]

        def seed():
            sow(self.worker.store, seeds, Rule(**rule), self.now, logins=logins)

        return self._run_worker(lambda worker: worker.on_start.append(seed), kill_after)

    def refresh_all(self):
        """A minute later, with a new log."""
        self.now += 60
        self.log.clear()
        assert self._run_worker(lambda worker: Revisits(worker, Wishes(), sweeps=True), kill_after=3000)

    def _run_worker(self, prepare, kill_after):
        dies_at, open_visits = self.now + kill_after, []
        with open_store(self._folder) as store, mock.patch("time.time", lambda: self.now):
            self.worker = worker = Worker(store, self._config, lambda: self.now)
            prepare(worker)
            worker.sync()
            while not worker.is_finished:
                while visit := worker.next_visit():
                    self._begin(visit, open_visits)
                self.now = max(
                    self.now + 1e-4, min(worker.wakes_at, open_visits[0][0] if open_visits else 1e18)
                )
                if self.now >= dies_at:
                    for *_, fetch in open_visits:
                        fetch.ended = min(fetch.ended, self.now)
                    return False
                while open_visits and open_visits[0][0] <= self.now:
                    self._end(*heapq.heappop(open_visits)[2:])
                if self.now >= worker.sync_at:
                    worker.sync()
            worker.leave()
        return True

    def _begin(self, visit, open_visits):
        if not visit.is_errand and visit.host.robots and not visit.host.robots.allows(visit.entry.url):
            visit.end("excluded", "robots", "Disallowed.")
            return self.worker.close(visit)
        host, path = visit.host.name.removesuffix(":80"), path_of(visit.entry.url)
        fetch = Fetch(path, self.now, self.now + self._seconds(host, path))
        self.log[host].append(fetch)
        found = self.sites[host](path)
        if isinstance(found, str) and path in HOUSEKEEPING and not found.startswith("User-agent"):
            found = None
        answer = found if isinstance(found, Answer) else answer_with(found)
        return heapq.heappush(open_visits, (fetch.ended, next(self._order), visit, answer, fetch))

    def _end(self, visit, answer, fetch):
        trouble = status_reason(answer.status) if is_struggling(answer.status) else ""
        self.worker.hang_up(
            visit, Contact(fetch.started, self.now, trouble, float(answer.header("retry-after") or 0))
        )
        if visit.is_errand:
            self.worker.finish_errand(visit, answer)
        elif not settle_by_status(visit, answer, 3) and (page := read_body(visit, answer, "webmine")):
            fingerprint, visit.gist = fingerprint_and_gist(page.text)
            depth = visit.entry.depth + 1
            visit.leads += [Lead(anchor.target, link_priority(depth), depth) for anchor in page.anchors]
            visit.leads += feed_leads(visit, page)
            end_with_page(visit, answer, page, fingerprint)
        self.worker.close(visit)


def answer_with(html, status=200, **headers):
    headers = {"content-type": ["text/html"]} | {
        name.replace("_", "-"): [value] for name, value in headers.items()
    }
    return Answer(404 if html is None else status, headers, (html or "").encode())
