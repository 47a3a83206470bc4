"""Ctrl-C and a closed pipe end a command at once and in silence, unless it is saving."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def end_quietly() -> None:
    """A KeyboardInterrupt would not do: imports turn it into other errors, and Numba's callbacks lose it."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        # Not SIG_DFL itself: Polars puts its own handler in front, and passes on only to a function.
        signal.signal(signal.SIGINT, _die)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Finishes the block first, so that neither finished work is lost nor half a file left."""
    caught = []
    before = {stop: signal.signal(stop, lambda number, _: caught.append(number)) for stop in _STOPS}
    try:
        yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)
    for number in caught:
        signal.raise_signal(number)


def _die(number: int, _: object) -> None:
    """By the signal, which is how a shell knows to stop the script that ran us."""
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
