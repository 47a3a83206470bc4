"""What the crawl remembers of each URL and each host. The store keeps these; the frontier acts on them."""

from typing import Literal

from msgspec import Struct, msgpack

from webmine.records import Cause, Result, Source

# A URL is `new` or `filtered` until its first outcome; `absent` is a guessed sitemap that was not there.
State = Literal["new", "filtered", "absent"] | Result
# `probe` is a sitemap that nothing announced; `request` is a request of someone else's spider.
Kind = Literal["page", "sitemap", "probe", "request"]

# Waiting this long is worth as much as the top priority, so nothing waits for ever.
PRIORITY_SECONDS = 30 * 86400


class History(Struct, omit_defaults=True):
    """What earlier visits to a URL saw."""

    visited_at: float = 0.0  # the latest visit that saw or confirmed the content
    etag: str = ""
    last_modified: str = ""
    body_hash: int = 0  # of the bytes
    header_terms: int = 0  # a hash of the headers that say how the page may be used
    site_terms: list[str] = []  # the opt-outs that the whole site declared
    digest: int = 0  # of what counts as a change
    exact: int = 0  # of the main text, as in Fingerprint
    intervals: list[tuple[float, bool]] = []  # recent times between visits, and whether each held a change
    misses: int = 0  # visits in a row that failed
    change_rate: float = 0.0  # a day, as estimated from the intervals
    lastmod: float = 0.0  # for a sitemap, the latest date in it

    def forget_bytes(self) -> None:
        """So that the next visit reads the page, even if it is the same."""
        self.etag, self.last_modified, self.body_hash = "", "", 0


class Entry(Struct, omit_defaults=True):
    """One URL."""

    key: str
    url: str
    host: str
    state: State = "new"
    rank: float | None = None  # its place in its host's queue, lowest first; None unless it is pending
    due: float | None = None  # when a URL that is not pending should be visited again
    settled_at: float = 0.0  # when its latest visit ended, in whatever way
    wait: float = 0.0  # the planned time from then to the next
    # `dated` if a sitemap tells of its changes; `claim` or `trial` while it is queued on a sitemap's word.
    lastmod: Literal["", "dated", "claim", "trial"] = ""
    priority: float = 0.5  # from 0 to 1, highest first
    depth: int = 0
    importance: float = 1.0  # PageRank, written back by the indexer
    kind: Kind = "page"
    found_by: Source = "link"
    cause: Cause = ""  # as in Outcome; for a pending URL, of its latest attempt
    reason: str = ""
    attempts: int = 0
    barren: int = 0  # the weight of the pages in a row with nothing new on the way here; see traps.py
    via: list[str] = []  # the redirects on the way here
    redirect_to: str = ""
    notes: dict[str, float] = {}  # for a spider's own scores
    request: str = ""  # as JSON
    history: History | None = None

    @property
    def pending(self) -> bool:
        return self.rank is not None

    @property
    def has_had_content(self) -> bool:
        """It gave a page, which the corpus still holds."""
        return bool(self.history and self.history.digest)

    def enqueue(self, now: float) -> None:
        self.rank = now - self.priority * PRIORITY_SECONDS
        self.due = None


class HostRecord(Struct, omit_defaults=True):
    """One host's pace and health: all that its next owner needs, apart from robots.txt."""

    host: str
    gap: float = 0.0  # the latest wait between two fetches
    next_contact: float = 0.0  # the site's due: the gap, Retry-After or Visit-time
    rest_until: float = 0.0  # our own caution, which a new run may cut short
    rest_reason: str = ""
    strikes: int = 0
    fetch_seconds: float = 0.0  # a moving average
    answers: int = 0
    errors: int = 0
    last_error: str = ""
    robots: str = ""  # in a few words, for people
    has_credentials: bool = False  # only that some were given
    has_traps: bool = False  # some URL of it was cut
    barren_runs: dict[str, int] = {}  # by URL shape
    notes: dict[str, float] = {}  # for the revisit schedule

    @classmethod
    def decode(cls, host: str, stored: bytes | None) -> "HostRecord":
        return msgpack.decode(stored, type=cls) if stored else cls(host)

    @property
    def wakes_at(self) -> float:
        return max(self.next_contact, self.rest_until)


class RobotsRecord(Struct, omit_defaults=True):
    """What a host's robots.txt and tdmrep.json said."""

    read_at: float
    text: str = ""
    tdmrep: str = ""
