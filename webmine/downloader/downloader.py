"""Scrapy's downloader without its slots, which would pace a second time. It reports each contact instead."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from scrapy import Request, Spider, signals
from scrapy.core import downloader
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, DownloadCancelledError, StopDownload
from scrapy.http import Response
from twisted.internet.defer import Deferred

from webmine import engine
from webmine.downloader.dns import NameLookupError, Resolver
from webmine.downloader.failures import RefusedError, failure_of
from webmine.downloader.handler import is_leased, vetted
from webmine.frontier.addresses import Intranet, is_private
from webmine.frontier.pace import Contact, retry_after
from webmine.frontier.scope import is_same_site
from webmine.middlewares.robots import check_rules
from webmine.scheduler import scheduler_of
from webmine.urls import host_of, split_host
from webmine.worker.answers import is_struggling, status_reason
from webmine.worker.visit import Visit


class Downloader(downloader.Downloader):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._resolver = Resolver(self.settings.getlist("WEBMINE_DNS_SERVERS"))
        self._intranet = Intranet(self.settings.getlist("WEBMINE_PRIVATE_HOSTS"))
        self._tasks: set[asyncio.Task[Any]] = set()
        self._by_address: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._connections = asyncio.Semaphore(self.total_concurrency or 2**20)
        self._set_aside = 0  # requests that wait for a name, an address or a turn, and hold nobody up

    def needs_backout(self) -> bool:
        return (
            0 < self.total_concurrency <= len(self.active) - self._set_aside
            or self._exceeds_max_active_size()
        )

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Response | Request]:
        def leave(result: Any) -> Any:
            scheduler_of(self.crawler).downloaded(request)
            return result

        return super().fetch(request).addBoth(leave)

    def abort(self) -> int:
        for task in self._tasks:
            task.cancel()
        return len(self._tasks)

    async def stop(self) -> int:
        self._accepting_requests = False
        return self.abort()

    async def _close_async(self) -> None:
        await self.stop()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._resolver.close()
        await super()._close_async()

    async def _enqueue_request(self, request: Request) -> Response:
        task, visit = asyncio.current_task(), engine.visit_of(request)
        assert task
        self._tasks.add(task)
        try:
            if not self._accepting_requests:
                raise asyncio.CancelledError
            await self._delay_request(request)
            return await (
                self._download_visit(request, visit) if visit else self._download_unscheduled(request)
            )
        except asyncio.CancelledError:
            task.uncancel()
            if visit:
                visit.is_aborted = True
            elif not self._accepting_requests:  # and not by the spider's own timeout
                scheduler_of(self.crawler).abort_scraping()
            raise DownloadCancelledError("The download was aborted, and its URL is still pending.") from None
        finally:
            self._tasks.discard(task)

    async def _download_unscheduled(self, request: Request) -> Response:
        scheduler = scheduler_of(self.crawler)
        async with self._aside():
            turn = scheduler.guests.turn_for(request)
            engine.wake(self.crawler)
            visit = await turn
        try:
            if not request.meta.get("dont_obey_robotstxt"):
                check_rules(visit)
            return await self._download_visit(request, visit)
        finally:
            scheduler.worker.close(visit)

    async def _download_visit(self, request: Request, visit: Visit) -> Response:
        worker = scheduler_of(self.crawler).worker
        if visit.refusal:
            raise RefusedError(*visit.refusal)
        async with self._aside():
            try:
                address = await self._vet(request, visit)
            except NameLookupError as error:
                worker.hang_up(visit, Contact(worker.clock(), worker.clock(), str(error)))
                raise CannotResolveHostError(str(error)) from None
            gate = self._gate(address, worker.config.pace.per_address)
            await gate.acquire()
        try:
            async with self._connections:
                if not worker.may_fetch(visit):
                    raise asyncio.CancelledError
                is_leased.set(lambda: worker.may_fetch(visit))
                return await self._contact(request, visit)
        finally:
            gate.release()

    @asynccontextmanager
    async def _aside(self) -> AsyncIterator[None]:
        self._set_aside += 1
        try:
            yield
        finally:
            self._set_aside -= 1

    def _gate(self, address: str, connections: int) -> asyncio.Semaphore:
        return self._by_address.setdefault(address, asyncio.Semaphore(connections or 2**20))

    async def _vet(self, request: Request, visit: Visit) -> str:
        """Choose the addresses that the connection may go to, and give the target's first."""
        name, proxy = split_host(visit.host.name)[0], request.meta.get("proxy")
        # A named site's robots.txt may lead to its www form before any page has.
        origin = visit.entry.via[0] if visit.is_errand and visit.entry.via else visit.entry.url
        names = scheduler_of(self.crawler).source.names
        is_named = names(visit.host.name) or (
            names(host_of(origin)) and is_same_site(origin, visit.entry.url)
        )
        # Behind a proxy, a name that the user gave need not resolve here.
        found = [name] if proxy and is_named else await self._resolver.addresses(name)
        usable = [it for it in found if is_named or not is_private(it) or self._intranet.holds(name, it)]
        if not usable or (proxy and usable != found):  # a proxy may choose any of them
            raise RefusedError(
                "private",
                f"{visit.host.name} is a private address, and was not named as a seed."
                " WEBMINE_PRIVATE_HOSTS can let it in.",
            )
        if proxy:
            proxy_name = urlsplit(proxy if "//" in proxy else f"//{proxy}").hostname or ""
            vetted.set((proxy_name, await self._resolver.addresses(proxy_name)))
        else:
            vetted.set((name, usable))
        return min(usable)

    async def _contact(self, request: Request, visit: Visit) -> Response:
        worker = scheduler_of(self.crawler).worker
        started, response, trouble = worker.clock(), None, ""
        self._signal(signals.request_reached_downloader, request)
        try:
            response = await self.handlers.download_request_async(request)
            self._signal(signals.response_downloaded, request, response=response)
            return response
        except StopDownload as stop:
            response = stop.response
            raise
        except Exception as error:
            failure = failure_of(error, attempts=2)
            trouble = failure.reason if failure.attempts > 1 else ""
            raise
        finally:
            ended, wait = worker.clock(), 0.0
            if response is not None and is_struggling(response.status):
                trouble = status_reason(response.status)
                asked, date = (response.headers.get(name) or b"" for name in ("Retry-After", "Date"))
                wait = retry_after(asked.decode("latin-1"), date.decode("latin-1"), ended)
            worker.hang_up(visit, Contact(started, ended, trouble, wait))
            self._signal(signals.request_left_downloader, request)

    def _signal(self, signal: object, request: Request, **more: Any) -> None:
        self.signals.send_catch_log(signal, request=request, spider=self.crawler.spider, **more)
