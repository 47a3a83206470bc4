"""Someone else's spider on our frontier: its requests are stored as JSON, and come back as they went in."""

import asyncio
import logging
from collections import Counter
from pathlib import Path
from uuid import uuid4

from scrapy import Request, signals
from scrapy.crawler import Crawler

from webmine.folder import Folder
from webmine.frontier.entries import Entry
from webmine.stored_requests import request_from_json, request_to_json
from webmine.urls import host_of, resolve
from webmine.worker.seeding import mark_seeded
from webmine.worker.visit import Visit
from webmine.worker.worker import Worker

logger = logging.getLogger(__name__)

_SEEN_KEPT = 500_000


class GuestSource:
    worker: Worker

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.spider
        self._crawler = crawler
        self._spider = crawler.spider
        self.turns: dict[str, asyncio.Future[Visit]] = {}  # for requests that pass the scheduler by
        self._unstored: dict[str, Request] = {}
        self._held: dict[str, Entry] = {}  # of both
        self._seen_in_memory: set[str] = set()
        self._seen_stored: set[str] = set()  # or the store would let a later, more urgent one replace it
        self._named: set[str] = set()
        self._warnings: set[str] = set()
        self._job_dir = crawler.settings["JOBDIR"]
        self._held_children: Counter[int | None] = Counter()  # by the parent's id
        self._parents: dict[int | None, tuple[Visit, int | None]] = {}  # each with its own parent's id
        crawler.signals.connect(self._scheduled, signals.request_scheduled)

    def check(self, folder: Folder) -> Folder:
        """Each spider has its own state."""
        name = f"{folder.settings.get('WEBMINE_NAME', 'webmine')}:{self._spider.name}"
        path = (
            Path(self._job_dir, "webmine") if self._job_dir else folder.path / "spiders" / self._spider.name
        )
        return Folder(path, {**folder.settings, "WEBMINE_NAME": name})

    def join(self, worker: Worker) -> None:
        worker.on_start.append(self._start)

    def _start(self) -> None:
        store = self.worker.store
        # As in any Scrapy project, a run after a finished one starts afresh, unless it has a JOBDIR.
        if store.fact("run") == b"finished" and not self._job_dir:
            store.clear()
        store.update_fact("run", lambda _: b"running")
        mark_seeded(store)
        self._seen_stored.clear()  # what was not committed is gone
        for entry in self._held.values():
            self.worker.window.hold(entry)

    def _scheduled(self, request: Request) -> None:
        is_named = request.meta.get("is_start_request") and "redirect_urls" not in request.meta
        if is_named and (url := resolve(request.url)):
            self._named.add(host_of(url))

    def names(self, host: str) -> bool:
        return host in self._named or host.rpartition(":")[0] in (
            getattr(self._spider, "allowed_domains", None) or ()
        )

    def enqueue(self, request: Request) -> bool:
        url = resolve(request.url)
        if url is None:
            self._warn(request, "is dropped: only http and https are fetched")
            return False
        is_unfiltered = request.meta.pop("skip_dupefilter_once", False) or request.dont_filter
        key = uuid4().hex if is_unfiltered else self._crawler.request_fingerprinter.fingerprint(request).hex()
        if key in self._seen_in_memory or key in self._seen_stored:
            return False
        priority = 0.5 + 0.5 * request.priority / (abs(request.priority) + 10)
        entry = Entry(key, url, host_of(url), kind="request", priority=priority)
        try:
            entry.request = request_to_json(request, self._spider)
        except ValueError as error:
            self._warn(request, f"stays in memory, so a crash repeats the request that made it: {error}")
            if not is_unfiltered:
                self._seen_in_memory.add(key)
            self._held_children[request.parent_id] += 1
            self._unstored[key] = request
            self._hold(entry)
        else:
            if len(self._seen_stored) >= _SEEN_KEPT:
                self._seen_stored.clear()
            if not is_unfiltered:
                self._seen_stored.add(key)
            entry.enqueue(self.worker.clock())
            self.worker.ledger.offer(entry)
        self.worker.window.frontier.is_starved |= not self.worker.window.hosts
        return True

    def turn_for(self, request: Request) -> "asyncio.Future[Visit]":
        """A request that passes the scheduler by, such as a media pipeline's, waits for its host too."""
        url = resolve(request.url) or request.url
        entry = Entry(uuid4().hex, url, host_of(url), kind="request")
        turn = self.turns[entry.key] = asyncio.get_running_loop().create_future()
        self._hold(entry)
        return turn

    def _hold(self, entry: Entry) -> None:
        self._held[entry.key] = entry
        self.worker.window.hold(entry)

    def request_for(self, visit: Visit) -> Request | None:
        if visit.entry.request:
            try:
                return request_from_json(visit.entry.request, self._spider)
            except (ValueError, TypeError) as error:  # as when its callback was renamed between runs
                logger.error("The stored request for %s cannot be rebuilt: %s", visit.entry.url, error)
                visit.end("failed", "error", str(error))
        elif (key := self._held.pop(visit.entry.key).key) in self._unstored:
            return self._unstored.pop(key)
        elif not (turn := self.turns.pop(key)).cancelled():
            turn.set_result(visit)
            return None
        self.worker.close(visit)
        return None

    def close_visit(self, visit: Visit, request: Request) -> None:
        """A request stays pending until those that it left in memory are done, so a crash loses none."""
        if not visit.is_aborted:
            visit.end("fetched")
        self._parents[request.id] = visit, request.parent_id
        request_id: int | None = request.id
        while request_id in self._parents and not self._held_children[request_id]:
            del self._held_children[request_id]
            visit, request_id = self._parents.pop(request_id)
            self.worker.close(visit)
            if visit.is_aborted:
                self._seen_in_memory.discard(visit.entry.key)
            if visit.entry.request or visit.is_aborted:
                return
            self._held_children[request_id] -= 1

    def end_run(self, reason: str) -> bool:
        """Whether the next run resumes. A host whose queue never shrinks must not hold up the others."""
        if reason != "finished":
            return True
        store = self.worker.store
        pending = sum(count for _, count in store.hosts())
        resumes = 0 < pending < float(store.fact("left") or "inf")
        store.update_fact("left", lambda _: b"%d" % pending)
        if not resumes:
            store.update_fact("run", lambda _: b"finished")
        return resumes or bool(self._job_dir)

    def _warn(self, request: Request, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            shown = resolve(request.url) or f"a {request.url.partition(':')[0]}: URL"
            logger.warning("The request for %s %s. Others like it are not logged.", shown, message)
