"""Long work, shown on standard error: a bar on a terminal, and a line now and then elsewhere."""

import logging
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from webmine.cli.output import printable, tell

if TYPE_CHECKING:
    from rich.progress import Progress

_LINE_SECONDS = 10


class Meter:
    def __init__(self) -> None:
        self._bar = _bar() if sys.stderr.isatty() else None
        self._told_at = time.monotonic()

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def show(self, text: str, done: int, total: int | None, seconds_left: float | None = None) -> None:
        if seconds_left is not None:
            text += f", about {timedelta(seconds=round(seconds_left))} left"
        if self._bar:
            end = None if total is None else total + 1  # at its end, a bar stops moving
            self._bar.update(self._bar.task_ids[0], description=printable(text), completed=done, total=end)
        elif time.monotonic() > self._told_at + _LINE_SECONDS:
            self._told_at = time.monotonic()
            tell(text)

    def counting(self, what: str) -> Callable[..., None]:
        """A function to tell how many are done and, if that is known, of how many."""

        def count(done: int, total: int | None = None) -> None:
            self.show(f"{what}: {done:,}" + (f" of {total:,}" if total else ""), done, total)

        return count


def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

    columns = (SpinnerColumn(), BarColumn(24), TextColumn("{task.description}", markup=False))
    bar = Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4, redirect_stdout=False
    )
    bar.add_task("Starting", total=None)
    return bar


class MessageHandler(logging.Handler):
    """Log records as plain lines, above any bar."""

    def emit(self, record: logging.LogRecord) -> None:
        tell(self.format(record))
