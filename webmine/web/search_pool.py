"""Searches run in processes of their own, so they use every core and never wait for a report.

AnyIO keeps the processes: it gives a search to the one that worked last, whose caches are the warmest,
replaces one that has died, and ends them all with the event loop.
"""

import asyncio
import gc
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Concatenate, ParamSpec, TypeVar

from anyio import CapacityLimiter, to_process
from msgspec import json

from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.search import Searcher

P = ParamSpec("P")
T = TypeVar("T")

MOST_WAITING = 500
_WARMING_QUERY = "the serach"  # reaches postings, snippets and spelling

_searcher: Searcher | None = None  # in each of the pool's processes


class BusyError(WebmineError):
    """More searches are waiting than could be answered soon."""


class SearchPool:
    def __init__(self, folder: Folder, processes: int) -> None:
        self._folder, self._processes = folder, processes
        self._limiter = CapacityLimiter(processes)
        self._waiting = 0

    async def warm_up(self) -> None:
        """Start the processes and open the index now. If that fails, the first search will say why."""
        searches = (self.run(Searcher.search, _WARMING_QUERY) for _ in range(self._processes))
        await asyncio.gather(*searches, return_exceptions=True)

    async def run(self, job: Callable[Concatenate[Searcher, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        if self._waiting >= MOST_WAITING:
            raise BusyError(f"{MOST_WAITING} searches are already waiting. Try again in a moment.")
        self._waiting += 1
        try:
            while True:
                with suppress(ProcessLookupError):  # from retiring a spare process that had died
                    return await to_process.run_sync(
                        _call, self._folder, job, args, kwargs, limiter=self._limiter
                    )
        finally:
            self._waiting -= 1


def search_as_json(searcher: Searcher, query: str, **options: Any) -> bytes:
    """A job whose result crosses between the processes as it will be sent."""
    return json.encode(searcher.search(query, **options).to_json())


def _call(folder: Folder, job: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
    global _searcher
    if _searcher is None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server ends the pool
        gc.set_threshold(100_000)  # a search makes many objects, and next to no cycles
        _searcher = Searcher(folder)
    return job(_searcher, *args, **kwargs)
