"""Scrapy's scheduler, as a thin cover on the worker. It also closes every request, after its pipelines."""

import asyncio
import logging
from typing import Self, cast

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter

from webmine import engine
from webmine.closing import Alarm, PageLimit
from webmine.configuring import config_of
from webmine.errors import StorageError, WebmineError
from webmine.folder import Folder
from webmine.guests import GuestSource
from webmine.middlewares.robots import run_errand
from webmine.spiders.base import PageSpider
from webmine.standing import resting_hosts
from webmine.store import open_store
from webmine.worker.visit import Visit
from webmine.worker.worker import Worker

logger = logging.getLogger(__name__)

# Requests that start in one turn of the event loop. Many more would queue behind each other's parsing, which
# would look like slow hosts and lengthen every gap.
_BURST = 8
_GRACE_SECONDS = 1.0


class Scheduler(BaseScheduler):
    supports_skip_dupefilter_once = True
    worker: Worker
    guests: GuestSource
    source: PageSpider | GuestSource

    def __init__(self, crawler: Crawler) -> None:
        self.alarm = Alarm(crawler)
        self._crawler = crawler
        self._limit = crawler.get_extension(PageLimit)
        self._loop = asyncio.get_event_loop()
        self._downloading: dict[Request, Visit] = {}
        self._scraping: dict[Request, Visit] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = float("inf")
        self._burst = 0
        self._is_open = False
        self._closing_since: float | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        settings = self._crawler.settings
        try:
            config = config_of(settings, keeps_pages=isinstance(spider, PageSpider))
            self.guests = GuestSource(self._crawler)
            self.source = spider if isinstance(spider, PageSpider) else self.guests
            self.worker = Worker(open_store(self.source.check(Folder.of(settings))), config)
            self.worker.on_abandon.append(self._crawler.engine.downloader.abort)  # type: ignore[attr-defined]
            self.worker.on_commit.append(self._flush_feeds)
            self.guests.worker = self.worker
            self.source.join(self.worker)
            self.worker.sync()
        except Exception as error:
            return self.alarm.sound(error)
        self._is_open = True
        return self._set_timer()

    def close(self, reason: str) -> None:
        if self._timer:
            self._timer.cancel()
        if not hasattr(self, "worker"):
            return
        with self.worker.store:
            self.flush()
            if self._is_open and not self.alarm.error:
                try:
                    resumes = self.source is not self.guests or self.guests.end_run(reason)
                    advice = "The same command resumes." if resumes else "The next run starts afresh."
                    self.worker.leave()
                    for result, count in self.worker.ledger.results.items():
                        self._crawler.stats.set_value(f"webmine/result/{result}", count)
                    for rest in resting_hosts(self.worker.store.hosts()):
                        logger.warning("%d pending. %s %s", rest["pending"], rest["reason"], advice)
                except WebmineError as error:
                    self.alarm.sound(error)
        self._is_open = False

    def flush(self) -> None:
        """Commit all that is done."""
        if self._is_open and not self.alarm.error:
            try:
                self._close_finished()
                self.worker.commit()
            except WebmineError as error:
                self.alarm.sound(error)

    def _flush_feeds(self) -> None:
        """An item that is still in a buffer would be lost in a crash, with its request marked done."""
        feeds = self._crawler.get_extension(FeedExporter)
        try:
            for slot in feeds.slots if feeds else ():
                if slot.file and not slot.file.closed:
                    slot.file.flush()
        except OSError as error:
            raise StorageError(
                f"Cannot write the feed: {error.strerror}. Check the disk's free space."
            ) from error

    def has_pending_requests(self) -> bool:
        if self.alarm.error:  # or the engine would call it finished
            return True
        return not self.worker.is_finished or bool(
            self._scraping or self.worker.ledger or self.worker.window.hosts or self.worker.window.stranded
        )

    def enqueue_request(self, request: Request) -> bool:
        if self.alarm.error:
            return False
        is_new = self.guests.enqueue(request)
        self._set_timer()
        return is_new

    def next_request(self) -> Request | None:
        if self.alarm.error:
            return None
        self._close_finished()
        while self._has_room() and (visit := self.worker.next_visit()):
            self._burst += 1
            if visit.is_errand:
                self._start_errand(visit)
            elif request := self._source_of(visit).request_for(visit):
                engine.attach(request, visit)
                self._downloading[request] = visit
                return request
        if self._burst >= _BURST:
            self._loop.call_soon(engine.wake, self._crawler)
        self._burst = 0
        self._set_timer()
        return None

    def _source_of(self, visit: Visit) -> PageSpider | GuestSource:
        return self.guests if visit.entry.kind == "request" else self.source

    def _has_room(self) -> bool:
        return self._burst < _BURST and not (
            self._limit and self._limit.is_reached_by(len(self._downloading))
        )

    def _give_turns(self) -> None:
        """An engine that is full of pages asks for nothing, but they may be waiting for their media."""
        while self.guests.turns and (visit := self.worker.next_visit(among=self.guests.turns)):
            if visit.is_errand:
                self._start_errand(visit)
            else:
                self.guests.request_for(visit)

    def abort_scraping(self) -> None:
        """A download that a callback or pipeline waits for was aborted, so their pages must come again."""
        self._close_finished()
        for visit in self._scraping.values():
            visit.is_aborted = True

    def _start_errand(self, visit: Visit) -> None:
        task = self._loop.create_task(self._run_errand(visit))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _run_errand(self, visit: Visit) -> None:
        try:
            self.worker.finish_errand(visit, await run_errand(self._crawler, visit))
        except Exception as error:
            self.alarm.sound(error)
        self.worker.close(visit)
        engine.wake(self._crawler)

    def downloaded(self, request: Request) -> None:
        """The request has left the downloader and its middlewares."""
        if visit := self._downloading.pop(request, None):
            self.worker.hang_up(visit, None)
            self._scraping[request] = visit

    def _close_finished(self) -> None:
        for request in [it for it in self._scraping if not engine.is_in_progress(self._crawler, it)]:
            visit = self._scraping.pop(request)
            engine.detach(request)
            if visit.is_aborted:
                visit.outcome = None
            self._source_of(visit).close_visit(visit, request)

    def _set_timer(self) -> None:
        now = self.worker.clock()
        # A host that is awake and still in the heap is held back by the engine, which will ask again.
        at = self.worker.wakes_at if self.worker.wakes_at > now else self.worker.sync_at
        if self._is_open and at < self._timer_at:
            if self._timer:
                self._timer.cancel()
            self._timer, self._timer_at = self._loop.call_later(max(at - now, 0) + 0.001, self._tick), at

    def _tick(self) -> None:
        self._timer_at = float("inf")
        if self.alarm.error:
            return None
        try:
            self._close_finished()
            if self.worker.clock() >= self.worker.sync_at:
                self.worker.sync()
            self._give_turns()
        except Exception as error:
            return self.alarm.sound(error)
        self._hurry_closing()
        engine.wake(self._crawler)
        return self._set_timer()

    def _hurry_closing(self) -> None:
        """Scrapy would wait for every slow download. Those that are aborted stay pending."""
        if self._crawler.engine.state.value != "spider_closing":
            return
        self._closing_since = self._closing_since or self.worker.clock()
        if self.worker.clock() - self._closing_since >= _GRACE_SECONDS:
            self._closing = asyncio.ensure_future(self._crawler.engine.close_spider_async(mode="fast"))


def scheduler_of(crawler: Crawler) -> Scheduler:
    return cast(Scheduler, crawler.engine.scheduler)
