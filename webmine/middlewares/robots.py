"""robots.txt for Scrapy: the check on every request, and the frontier's fetches of the rules."""

from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured, StopDownload
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import maybe_deferred_to_future

from webmine import engine
from webmine.downloader.failures import RefusedError, answer_of, failure_of
from webmine.frontier.robots import SIZE_LIMIT
from webmine.worker.answers import Answer, Failure
from webmine.worker.visit import Visit

_RECEIVED = "webmine_bytes_received"
_ATTEMPTS = 3


class RobotsMiddleware:
    """The frontier hands out a page only once its host's rules are in, so this never has to wait."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        middleware = cls()
        crawler.signals.connect(middleware.stop_at_size_limit, signals.bytes_received)
        return middleware

    def process_request(self, request: Request) -> None:
        visit = engine.visit_of(request)
        if visit and not visit.is_errand and not request.meta.get("dont_obey_robotstxt"):
            check_rules(visit)

    def stop_at_size_limit(self, data: bytes, request: Request) -> None:
        if _RECEIVED in request.meta:
            request.meta[_RECEIVED] += len(data)
            if request.meta[_RECEIVED] > SIZE_LIMIT:
                raise StopDownload(fail=False)


def check_rules(visit: Visit) -> None:
    if visit.host.robots and not visit.host.robots.allows(visit.entry.url):
        raise RefusedError("robots", "The site's robots.txt disallows it.")


async def run_errand(crawler: Crawler, visit: Visit) -> Answer | Failure:
    """One hop, through the downloader and its middlewares. The frontier paces redirects and retries."""
    meta = dict.fromkeys(("dont_redirect", "dont_retry", "dont_cache", "allow_offsite", "verbatim_url"), True)
    request = Request(visit.entry.url, NO_CALLBACK, headers={"Accept": "*/*"}, meta={**meta, _RECEIVED: 0})
    engine.attach(request, visit)
    try:
        response = await maybe_deferred_to_future(crawler.engine.downloader.fetch(request))
    except Exception as error:
        return failure_of(error, _ATTEMPTS)
    if isinstance(response, Response):
        return answer_of(response)
    return Failure("error", "A downloader middleware replaced the request.")
