"""Long work, shown on standard error: a bar on a terminal, and a line now and then elsewhere."""

import logging
import signal
import threading
import time
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

from webmine.cli.output import printable, tell
from webmine.folder import Folder

_LINE_SECONDS = 10


class Meter:
    def __init__(self) -> None:
        columns = (SpinnerColumn(), BarColumn(24), TextColumn("{task.description}", markup=False))
        console = Console(stderr=True)
        self._bar = Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal, refresh_per_second=4
        )
        self._task = self._bar.add_task("Starting", total=None)
        self._told_at = time.monotonic()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def show(self, text: str, done: int, total: int, seconds_left: float | None = None) -> None:
        if seconds_left is not None:
            text += f", about {timedelta(seconds=round(seconds_left))} left"
        self._bar.update(self._task, description=printable(text), completed=done, total=total + 1)
        if self._bar.disable and time.monotonic() > self._told_at + _LINE_SECONDS:
            self._told_at = time.monotonic()
            tell(text)


class MessageHandler(logging.Handler):
    """Log records as plain lines, above any bar."""

    def emit(self, record: logging.LogRecord) -> None:
        tell(self.format(record))


def catch_up(folder: Folder, *, rebuild: bool) -> None:
    from webmine.indexer import open_indexer

    with open_indexer(folder) as indexer, Meter() as meter:
        taken = indexer.catch_up(
            rebuild=rebuild,
            progress=lambda done, total: meter.show(f"Indexed {done:,} of {total:,}", done, total),
        )
    tell(f"The index is up to date. New outcomes taken in: {taken:,}.")


def follow_until_stopped(folder: Folder) -> None:
    from webmine.indexer import open_indexer

    stop = threading.Event()

    def finish(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends it at once, which is safe too
        threading.Thread(target=stop.set).start()  # this thread may hold the event's lock

    signal.signal(signal.SIGINT, finish)
    signal.signal(signal.SIGTERM, finish)
    with open_indexer(folder) as indexer:
        tell("Following the crawl. Ctrl-C catches up and ends.")
        indexer.follow(stop)
