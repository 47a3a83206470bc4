"""The report that the server shows. A large crawl's takes seconds to make, so no request waits for it."""

import threading
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass

from markupsafe import Markup

from webmine.folder import Folder
from webmine.mining.findings import findings_file
from webmine.web.rendering import render
from webmine.web.report import ROWS

_PATIENCE = 0.1  # seconds
_BUSY_SHARE = 0.1  # of the time, at most, goes to making reports of a running crawl


@dataclass(frozen=True, slots=True)
class Rendered:
    body: Markup  # for the server's own page
    file: str


class LatestReport:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._report: Rendered | None = None
        self._making: Future[Rendered] | None = None
        self._stamp: object = None
        self._rested_at = 0.0

    def get(self) -> tuple[Rendered | None, bool]:
        """The latest report that was finished, and whether a newer one is due."""
        with self._lock:
            stamp = self._stamp_now()
            if self._making is None and stamp != self._stamp and time.monotonic() >= self._rested_at:
                self._making, self._stamp = Future(), stamp
                threading.Thread(target=self._make, args=(self._making,), daemon=True).start()
                wait([self._making], _PATIENCE)
            if self._making and self._making.done():
                made, self._making = self._making, None
                if made.exception():
                    self._stamp = None
                self._report = made.result()
            return self._report, self._making is not None or stamp != self._stamp

    def _make(self, future: Future[Rendered]) -> None:
        try:
            from webmine.web.report.report import make_report  # SciPy takes a while to import

            started = time.monotonic()
            report = make_report(self._folder, ROWS)
            rendered = Rendered(Markup(render("report/body.html", report=report)), report.as_file())
            self._rested_at = started + (time.monotonic() - started) / _BUSY_SHARE
            future.set_result(rendered)
        except Exception as error:  # the next request raises it
            future.set_exception(error)

    def _stamp_now(self) -> object:
        """Every write leaves its mark on an SQLite file or its log. Readers leave an empty log at most."""
        databases = (self._folder.corpus_file, findings_file(self._folder))
        stamps = []
        for path in (it.with_name(it.name + suffix) for it in databases for suffix in ("", "-wal")):
            try:
                stat = path.stat()
            except FileNotFoundError:
                continue
            if stat.st_size:
                stamps.append((path.name, stat.st_mtime_ns, stat.st_size))
        return stamps
