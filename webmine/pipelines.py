"""A page's way to the index: fingerprint, anchors, journal, and the process that takes the journal in."""

import asyncio
from typing import Self, cast

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from webmine.content.fingerprints import fingerprint_and_gist
from webmine.errors import StorageError
from webmine.folder import Folder
from webmine.indexer_process import IndexerProcess
from webmine.scheduler import scheduler_of
from webmine.spiders.base import PageItem, PageSpider
from webmine.worker.documents import end_with_page, feed_leads


class Pipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class FingerprintPipeline(Pipeline):
    """Hashes the main content. At the commit these steer the crawl; in the indexer they fold duplicates."""

    def process_item(self, item: PageItem) -> PageItem:
        item._fingerprint, item._visit.gist = fingerprint_and_gist(item._page.text)
        return item


class AnchorPipeline(Pipeline):
    """Turns anchors into URLs to visit. The anchors themselves travel with the page."""

    def process_item(self, item: PageItem) -> PageItem:
        visit, page = item._visit, item._page
        visit.leads += cast(PageSpider, self.crawler.spider).leads(visit, page)
        visit.leads += feed_leads(visit, page)
        return item


class JournalPipeline(Pipeline):
    """Ends the visit. Only a page that is new or has changed goes on to the feeds."""

    def process_item(self, item: PageItem) -> PageItem:
        visit = item._visit
        end_with_page(visit, item._answer, item._page, item._fingerprint)
        if visit.outcome and visit.outcome.result != "fetched":
            raise DropItem(visit.outcome.reason or "It has not changed.")
        return item


class IndexPipeline(Pipeline):
    """On one machine, runs the indexer beside the crawl. In a fleet, `webmine index --follow` does."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._folder = Folder.of(crawler.settings)
        if self._folder.redis_url or not crawler.settings.getbool("WEBMINE_INDEX", True):
            raise NotConfigured
        self._process: IndexerProcess | None = None

    def open_spider(self) -> None:
        scheduler = scheduler_of(self.crawler)
        if not scheduler.alarm.error:
            self._process = IndexerProcess(self._folder)
            scheduler.worker.on_poll.append(self._process.check)

    async def close_spider(self) -> None:
        if self._process is None:
            return
        scheduler = scheduler_of(self.crawler)
        scheduler.flush()
        self._process.finish()
        try:
            # A signal ends the wait; the next run catches the index up.
            while self.crawler.crawling and not scheduler.alarm.error and self._process.check():
                await asyncio.sleep(0.02)
            self.crawler.stats.set_value("webmine/indexed", self.crawler.crawling)
        except StorageError as error:
            scheduler.alarm.sound(error)
        finally:
            self._process.kill()
