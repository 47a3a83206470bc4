"""What the package says while it works. It goes to the `recommender` logger, which the commands print."""

import logging
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

log = logging.getLogger("recommender")

T = TypeVar("T")
QUIET_SECONDS = 3.0


def steps(work: Sequence[T], doing: str) -> Iterator[T]:
    """Yields each piece of work; if the whole is slow, says how far along it is and how long is left."""
    started = said = time.monotonic()
    for done, piece in enumerate(work):
        now = time.monotonic()
        if done == 1:  # the first piece may have included a compilation
            started = said = now
        if done > 1 and now - said > max(QUIET_SECONDS, (now - started) / 5):
            left = (now - started) / (done - 1) * (len(work) - done)
            log.info("%s: %d%%, about %d s left", doing, 100 * done // len(work), left + 1)
            said = now
        yield piece
