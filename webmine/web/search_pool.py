"""Searches run in processes of their own, so they use every core and never wait for a report."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.search import Searcher

P = ParamSpec("P")
T = TypeVar("T")

MOST_WAITING = 500
_WARMING_QUERY = "the serach"  # reaches postings, snippets and spelling

_searcher: Searcher  # in each of the pool's processes


class BusyError(WebmineError):
    """More searches are waiting than could be answered soon."""


class SearchPool:
    def __init__(self, folder: Folder, processes: int) -> None:
        self._folder, self._processes = folder, processes
        self._executor = self._new_executor()
        self._replacing = threading.Lock()
        self._places = threading.Semaphore(MOST_WAITING)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown(cancel_futures=True)

    def warm_up(self) -> None:
        """Start the processes and open the index now. If that fails, the first search will say why."""
        wait([self.submit(Searcher.search, _WARMING_QUERY) for _ in range(4 * self._processes)])

    def submit(
        self, method: Callable[Concatenate[Searcher, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> Future[T]:
        if not self._places.acquire(blocking=False):
            raise BusyError(f"{MOST_WAITING} searches are already waiting. Try again in a moment.")
        with self._replacing:
            try:
                future = self._executor.submit(_call, method, args, kwargs)
            except BrokenProcessPool:  # one was killed, and the searches of that moment have failed
                self._executor = self._new_executor()
                future = self._executor.submit(_call, method, args, kwargs)
        future.add_done_callback(lambda _: self._places.release())
        return future

    def _new_executor(self) -> ProcessPoolExecutor:
        spawn = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(self._processes, spawn, _start, (self._folder,))


def _start(folder: Folder) -> None:
    global _searcher
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server ends the pool
    threading.Thread(target=_die_with_the_server, daemon=True).start()
    _searcher = Searcher(folder)


def _die_with_the_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


def _call(method: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
    return method(_searcher, *args, **kwargs)
