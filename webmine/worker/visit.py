"""One attempt at one URL, from the frontier to the commit, gathering all that it produces."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from webmine.frontier.entries import Entry, History, Kind
from webmine.frontier.mercator import Host
from webmine.records import Cause, Outcome, Result, Source


class Lead(Struct, gc=False):
    """A URL that a visit found."""

    url: str
    priority: float
    depth: int
    found_by: Source = "link"
    kind: Kind = "page"
    via: list[str] | None = None
    notes: dict[str, float] | None = None
    lastmod: float | None = None  # according to a sitemap or feed
    is_temporary: bool = False  # for a redirect
    is_move: bool = False  # for a redirect from what was a page at the last visit
    off_topic: str = ""  # why a focused crawl leaves it out, until a better link appears


@dataclass(slots=True, eq=False)
class Visit:
    """A visit that closes with no outcome leaves its URL pending, as it was."""

    entry: Entry
    host: Host
    started: float
    is_errand: bool = False
    is_connected: bool = False  # it holds one of its host's connections
    is_aborted: bool = False
    lacks_credentials: bool = False  # which an earlier run gave its host
    refusal: tuple[Cause, str] | None = None  # for a spider that expects to be told
    outcome: Outcome | None = None
    attempts_allowed: int = 0  # set by a failure that may pass
    history: History | None = None  # what the URL's history becomes, if the page was seen
    leads: list[Lead] = field(default_factory=list)
    gist: NDArray[np.uint32] | None = None

    def end(self, result: Result, cause: Cause = "", reason: str = "", **fields: Any) -> None:
        entry = self.entry
        self.attempts_allowed = 0
        self.outcome = Outcome(
            entry.key,
            entry.url,
            result,
            self.started,
            cause,
            reason,
            depth=entry.depth,
            found_by=entry.found_by,
            **fields,
        )

    def stumble(self, cause: Cause, reason: str, attempts: int, status: int = 0) -> None:
        """Fail, unless the URL has had fewer attempts than this."""
        self.end("failed", cause, reason, status=status)
        self.attempts_allowed = attempts

    def repeat(self, cause: Cause, reason: str, status: int = 0) -> None:
        """Queue the URL again, however many attempts it has had."""
        self.stumble(cause, reason, self.entry.attempts + 2, status)
