"""Between a visit and Scrapy's engine. The two things that the engine has no public API for are here."""

from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler

from webmine.worker.visit import Visit

# Not in `meta`, which belongs to the spider and is copied to retries and redirects.
_visits: WeakKeyDictionary[Request, Visit] = WeakKeyDictionary()


def attach(request: Request, visit: Visit) -> None:
    _visits[request] = visit


def detach(request: Request) -> None:
    _visits.pop(request, None)


def visit_of(request: Request | None) -> Visit | None:
    return None if request is None else _visits.get(request)


def is_in_progress(crawler: Crawler, request: Request) -> bool:
    """True until the request's callback has run and its items have left the pipelines."""
    slot = crawler.engine._slot
    return slot is not None and request in slot.inprogress


def wake(crawler: Crawler) -> None:
    """An idle engine would ask the scheduler again only every five seconds."""
    if crawler.engine.running and (slot := crawler.engine._slot):
        slot.nextcall.schedule()
