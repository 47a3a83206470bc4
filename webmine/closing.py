"""How a crawl ends early: at a number of pages, or with an error that must not pass for "finished"."""

import asyncio
import logging

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.closespider import CloseSpider
from scrapy.http import Response

from webmine.engine import visit_of
from webmine.errors import WebmineError

logger = logging.getLogger(__name__)


class PageLimit(CloseSpider):
    """Scrapy's CLOSESPIDER settings, where a sitemap is not a page."""

    def page_count(self, response: Response, request: Request, spider: Spider) -> None:
        visit = visit_of(request)
        if visit is None or visit.entry.kind in ("page", "request"):
            super().page_count(response, request, spider)

    def is_reached_by(self, downloads: int) -> bool:
        return 0 < self.close_on["pagecount"] <= self.counter["pagecount"] + downloads


class Alarm:
    """Stops the crawl for the first error that it is told of, and makes that the crawl's result."""

    def __init__(self, crawler: Crawler) -> None:
        self.error: Exception | None = None
        self._crawler = crawler
        crawler.signals.connect(self._overrule_reason, signals.spider_closed)

    def sound(self, error: Exception) -> None:
        if self.error:
            return
        self.error = error
        logger.error("%s", error, exc_info=None if isinstance(error, WebmineError) else error)
        self._crawler.stats.set_value("webmine/error", str(error) or repr(error))
        closing = self._crawler.engine.close_spider_async(reason="error", mode="fast", error=True)
        self._closing = asyncio.ensure_future(closing)

    def _overrule_reason(self) -> None:
        if self.error:  # it may have come while the crawl was already closing
            self._crawler.stats.set_value("finish_reason", "error")
            self._crawler.stats.set_value("finish_reason_error", True)
