"""Running a spider from any folder, with progress and a closing summary."""

import logging
import shlex
import time
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

import typer

from webmine.cli.output import tell
from webmine.cli.progress import MessageHandler, Meter
from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.records import iso_time
from webmine.runner import CrawlResult, crawl
from webmine.standing import status, why_nothing_is_indexed
from webmine.store import open_store
from webmine.worker.worker import Worker

_RATE_SAMPLES = 30
_LONG_WAIT = 120  # seconds
_WAITING = "Waiting for seeds, from another worker or from the start_urls list in Redis."
_SLOW = (
    "The polite pace fetches at most a page a second from a host. If the site is yours, press Ctrl-C and add"
    " --pace owner; the crawl resumes."
)


def run_spider(
    name: str, folder: Folder, arguments: Mapping[str, Any], *, pace: str | None, max_pages: int | None = None
) -> None:
    shortcuts = {"WEBMINE_PACE": pace, "CLOSESPIDER_PAGECOUNT": max_pages}
    settings = {**folder.settings, **_given(shortcuts)}
    if not {"LOG_LEVEL", "LOG_FILE"} & settings.keys():
        settings["LOG_INSTALL_ROOT_HANDLER"] = False
        handler = MessageHandler(logging.WARNING)
        handler.addFilter(_is_news)
        logging.root.addHandler(handler)
        logging.root.setLevel(logging.WARNING)
        settings["LOG_LEVELS"] = {"scrapy": "ERROR"}
    started = time.monotonic()
    with Meter() as meter:
        result = crawl(
            name, settings, _given(arguments), on_poll=_Watch(meter, max_pages, "WEBMINE_PACE" in settings)
        )
    if result.error:
        raise WebmineError(result.error)
    _summarise(folder, result, time.monotonic() - started)


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _is_news(record: logging.LogRecord) -> bool:
    """The error that ends a crawl is printed last, and once."""
    return record.name != "webmine.closing" or bool(record.exc_info)


class _Watch:
    def __init__(self, meter: Meter, max_pages: int | None, has_chosen_pace: bool) -> None:
        self._meter = meter
        self._told = {_SLOW} if has_chosen_pace else set()
        self._max_pages = max_pages
        self._samples: deque[tuple[float, int]] = deque(maxlen=_RATE_SAMPLES)

    def __call__(self, worker: Worker) -> None:
        now, done = time.monotonic(), worker.ledger.results.total()
        left = worker.store.counts().get("new", 0) + max(worker.ledger.revisits_left, 0)
        left = min(left, max(self._max_pages - done, 0)) if self._max_pages else left
        self._samples.append((now, done))
        then, done_then = self._samples[0]
        rate = (done - done_then) / max(now - then, 1e-3)
        text = f"{done:,} visited, {left:,} pending, {rate:.1f} a second"
        self._meter.show(text, done, done + left, left / rate if rate and left else None)
        if not done and worker.store.is_shared and not worker.store.fact("seeded"):
            self._tell_once(_WAITING)
        elif done > 2 and 0 < rate <= 1 and left > _LONG_WAIT:
            self._tell_once(_SLOW)

    def _tell_once(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            tell(message)


def _summarise(folder: Folder, result: CrawlResult, seconds: float) -> None:
    visits = ", ".join(f"{count:,} {name}" for name, count in result.results.items()) or "nothing was fetched"
    tell(f"In {seconds:.1f} s: {visits}.")
    for note in result.notes:
        tell(note)
    if result.is_interrupted:
        tell("Stopped. The same command resumes.")
        raise typer.Exit(130)
    if not result.is_indexed:
        tell("`webmine index` takes in what was fetched.")
        return
    with Corpus(folder) as corpus, open_store(folder) as store:
        states = status(corpus, store)["states"]
        if not states["indexed"]:
            raise WebmineError(f"Nothing could be indexed. {why_nothing_is_indexed(corpus, store)}")
        held = ", ".join(f"{count:,} {state}" for state, count in states.items() if count)
        tell(f"The crawl now holds: {held}.")
        for line in _next_steps(corpus, result.results):
            tell(line)


def _next_steps(corpus: Corpus, visits: Mapping[str, int]) -> Iterator[str]:
    directory = corpus.folder.settings.get("WEBMINE_DIR")
    where = f" --dir {shlex.quote(directory)}" if directory else ""
    if traps := corpus.value("SELECT count(*) FROM pages WHERE state = 'excluded' AND cause = 'trap'"):
        yield f"URLs cut off in traps: {traps:,}. `webmine report{where}` lists them."
    if visits.get("failed") or visits.get("gone"):
        yield f"`webmine report{where}` lists the broken links, and the pages that hold them."
    if not visits and (due := corpus.value("SELECT min(next_fetch_at) FROM pages WHERE searchable")):
        yield f"`webmine refresh{where}` has pages due from {iso_time(due)}; with --all it visits them now."
    yield f"Next: `webmine search WORDS{where}`, or `webmine serve{where}`."
