"""A sitemap's `lastmod` dates are believed only while they prove true.

A date that has moved is a claim that the page changed. The visit that follows bears it out or does not, and
that moves the host's credit. A host without credit still gets a few trials at each reading, to earn it back.
"""

from webmine.frontier.change_rate import DAY
from webmine.frontier.entries import Entry, HostRecord

TRIALS = 3

_FIRST_CREDIT = 0.5
_DOUBTED = 0.2  # below this, claims are ignored
_PROVEN = 0.8  # above this, silence is believed too
_STEP = 0.2


def is_news(lastmod: float, visited_at: float, listed_at: float) -> bool:
    """For a date that is new since the sitemap was read at `listed_at`: whether no visit has seen it."""
    latest = lastmod + DAY if lastmod % DAY == 0 else lastmod  # a date without a time
    # A date from before that reading was published late, so it says nothing of when the page changed.
    return not listed_at < latest <= visited_at


def is_doubted(entry: Entry, record: HostRecord) -> bool:
    """Whether the URL is queued only on the word of a host that has lost its credit."""
    return entry.lastmod == "claim" and _credit(record) < _DOUBTED


def is_announced(entry: Entry, record: HostRecord) -> bool:
    """Whether the page's next change can be expected to show in a sitemap."""
    return entry.lastmod == "dated" and _credit(record) > _PROVEN


def judge_lastmod(entry: Entry, record: HostRecord) -> None:
    """Call with the visit that just ended."""
    history = entry.history
    was_compared = entry.state in ("fetched", "unchanged") and history and history.intervals
    changed = entry.state == "fetched"
    if entry.lastmod in ("claim", "trial"):
        if was_compared:
            record.notes["lastmod_credit"] = _credit(record) + _STEP * (changed - _credit(record))
        entry.lastmod = "dated" if changed else ""
    elif was_compared and changed:  # and no sitemap said so
        entry.lastmod = ""


def _credit(record: HostRecord) -> float:
    return record.notes.get("lastmod_credit", _FIRST_CREDIT)
