"""What the three spiders share: a visit becomes a request, and its answer an item or an outcome."""

import asyncio
import gc
from collections.abc import AsyncIterator, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Self

from scrapy import Field, Item, Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Headers, Response
from twisted.python.failure import Failure

from webmine import engine
from webmine.addon import add_components
from webmine.downloader.failures import answer_of, failure_of
from webmine.folder import Folder
from webmine.middlewares.credentials import Credentials, credentials_of
from webmine.misspellings import check_arguments
from webmine.records import Fingerprint, Page, iso_time
from webmine.worker.answers import UNREACHABLE, Answer, settle_by_status, validators
from webmine.worker.documents import link_priority, read_body, refuse_type
from webmine.worker.visit import Lead, Visit
from webmine.worker.worker import Worker

_SMALL_BYTES = 16 * 1024
# Documents that can take seconds are read beside the event loop, which has commits and leases to keep up.
_SLOW_BYTES = 4 * 2**20
_slow_lane = ThreadPoolExecutor(1)  # one, as PDFium is not thread-safe
# The worker does what these would, and does it durably.
_REPLACED = (
    "offsite.OffsiteMiddleware",
    "uriuserinfo.UriUserInfoMiddleware",
    "retry.RetryMiddleware",
    "redirect.MetaRefreshMiddleware",
    "redirect.RedirectMiddleware",
)
COMPONENTS: dict[str, dict[str, Any]] = {
    "DOWNLOADER_MIDDLEWARES": {f"scrapy.downloadermiddlewares.{name}": None for name in _REPLACED}
    | {"webmine.middlewares.credentials.CredentialsMiddleware": 710},
    "ITEM_PIPELINES": {
        "webmine.pipelines.FingerprintPipeline": 10,
        "webmine.pipelines.AnchorPipeline": 20,
        "webmine.pipelines.JournalPipeline": 990,
        "webmine.pipelines.IndexPipeline": 995,
    },
}


class PageItem(Item):
    """What feeds and other pipelines see of a page. Our own pipelines use what lies behind it."""

    url = Field()
    title = Field()
    text = Field()
    fetched_at = Field()
    opt_out = Field()

    _visit: Visit
    _answer: Answer
    _page: Page
    _fingerprint: Fingerprint


class PageSpider(Spider):
    worker: Worker
    credentials: Credentials
    arguments: tuple[str, ...] = ()  # that `-a` may give

    def __init__(self, name: str | None = None, **given: Any) -> None:
        super().__init__(name, **given)
        self._given = list(given)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        settings = crawler.settings
        add_components(settings, COMPONENTS)
        # They judge requests that callbacks yield, and these spiders yield none.
        add_components(settings, {"SPIDER_MIDDLEWARES": dict.fromkeys(settings["SPIDER_MIDDLEWARES_BASE"])})
        # Scrapy would build two debug records for every page, and then discard them.
        levels = settings.getdict("LOG_LEVELS")
        add_components(settings, {"LOG_LEVELS": {"scrapy.core": levels.get("scrapy", settings["LOG_LEVEL"])}})
        settings.set("DEFAULT_DROPITEM_LOG_LEVEL", "DEBUG", "addon")
        settings.set("WARN_ON_GENERATOR_RETURN_VALUE", False, "addon")
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider.decline_useless_body, signals.headers_received)
        crawler.signals.connect(spider.item_dropped, signals.item_dropped)
        crawler.signals.connect(spider.item_failed, signals.item_error)
        return spider

    # What a subclass may change

    def check(self, folder: Folder) -> Folder:
        """Read the spider's arguments before anything is written. Bad ones raise WebmineError."""
        check_arguments(self._given, self.arguments)
        self.credentials = credentials_of(self.settings, ())
        return folder

    def join(self, worker: Worker) -> None:
        self.worker = worker
        # A parse makes thousands of short-lived objects, none in a cycle; the imports' are here to stay.
        gc.freeze()
        gc.set_threshold(20_000, 20, 20)

    def leads(self, visit: Visit, page: Page) -> Iterable[Lead]:
        """The page's links that are worth following, each with its priority."""
        depth = visit.entry.depth + 1
        priority = link_priority(depth)
        targets = {anchor.target: None for anchor in page.anchors if not anchor.nofollow}
        return [Lead(url, priority, depth) for url in targets]

    # What the scheduler and the downloader ask

    def names(self, host: str) -> bool:
        return self.worker.ledger.scope.names(host)

    def request_for(self, visit: Visit) -> Request:
        return Request(
            visit.entry.url,
            self.parse,
            headers=validators(visit),
            meta={"verbatim_url": True, "depth": visit.entry.depth},
            errback=self.failed,
        )

    def close_visit(self, visit: Visit, request: Request) -> None:
        if visit.outcome is None and not visit.is_aborted:
            visit.end("failed", "error", "A middleware or pipeline lost it; the crawl's log says more.")
        self.worker.close(visit)

    # Scrapy's callbacks

    async def start(self) -> AsyncIterator[Any]:
        for request in ():  # type: ignore[var-annotated]  # the store has them
            yield request

    def decline_useless_body(self, headers: Headers, body_length: int | None, request: Request) -> None:
        visit = engine.visit_of(request)
        content_type = (headers.get("Content-Type") or b"").decode("latin-1")
        # A redirect may set a cookie, and a small body costs less than a new connection.
        is_harmless = "Location" in headers or (body_length is not None and body_length <= _SMALL_BYTES)
        if visit and not visit.is_errand and not is_harmless and refuse_type(visit, content_type):
            raise StopDownload

    async def parse(self, response: Response) -> list[PageItem]:
        visit = engine.visit_of(response.request)
        if visit is None:  # a middleware made this request, so its page is not one of the crawl's
            return []
        answer, config = answer_of(response), self.worker.config
        try:
            if settle_by_status(visit, answer, config.attempts):
                return []
            read = partial(read_body, visit, answer, config.agent)
            is_pdf = answer.body.startswith(b"%PDF-") or "pdf" in answer.header("content-type").lower()
            is_slow = is_pdf or len(answer.body) > _SLOW_BYTES
            page = await asyncio.get_running_loop().run_in_executor(_slow_lane, read) if is_slow else read()
        except Exception as error:
            visit.end("failed", "error", failure_of(error, 1).reason)
            raise
        if page is None:
            return []
        item = PageItem(
            url=visit.entry.url,
            title=page.title,
            text=page.text,
            fetched_at=iso_time(visit.started),
            opt_out=page.opt_out,
        )
        item._visit, item._answer, item._page = visit, answer, page
        return [item]

    def failed(self, failure: Failure) -> None:
        visit, error = engine.visit_of(failure.request), failure.value  # type: ignore[attr-defined]
        if visit is None or error is None:
            return
        if isinstance(error, StopDownload) and error.response is not None:
            # The status says more than the type does, as with a 404 in JSON.
            by_type, visit.outcome = visit.outcome, None
            if not settle_by_status(visit, answer_of(error.response), self.worker.config.attempts):
                visit.outcome = by_type
            return
        why = failure_of(error, self.worker.config.attempts)
        if why.cause in ("robots", "private") or (isinstance(error, IgnoreRequest) and why.cause == "error"):
            visit.end("excluded", why.cause, why.reason)
        elif why.cause in UNREACHABLE and visit.host.robots:
            visit.repeat(why.cause, why.reason)
        else:
            visit.stumble(why.cause, why.reason, why.attempts)

    def item_dropped(self, item: PageItem, exception: Exception) -> None:
        if isinstance(item, PageItem) and item._visit.outcome is None:
            item._visit.end("excluded", "pipeline", f"An item pipeline dropped it: {exception}")

    def item_failed(self, item: PageItem, failure: Failure) -> None:
        if isinstance(item, PageItem):
            item._visit.history = None
            item._visit.end("failed", "error", f"An item pipeline failed: {failure.value!r}")
