"""A sitemap's `lastmod` dates are believed only while they prove true.

A date that has moved is a claim that the page changed. The visit that follows bears it out or does not, and
that moves the host's credit. A host without credit still gets a few trials at each reading, to earn it back.
"""

from webmine.frontier.change_rate import DAY
from webmine.frontier.entries import Entry, History, HostRecord

TRIALS = 3

_FIRST_CREDIT = 0.5
_DOUBTED = 0.2  # below this, claims are ignored
_PROVEN = 0.8  # above this, silence is believed too
_STEP = 0.2


def is_news(lastmod: float, visited_at: float, sitemap: History, now: float) -> bool:
    """Whether a date tells of a change that no visit has seen. `sitemap` is as of its previous reading."""
    if lastmod <= sitemap.lastmod:
        return visited_at < lastmod <= now
    latest = lastmod + DAY if lastmod % DAY == 0 else lastmod  # a date without a time
    # A new date from before that reading was published late, so it says nothing of when the page changed.
    return not sitemap.visited_at < latest <= visited_at


def is_doubted(entry: Entry, record: HostRecord) -> bool:
    """Whether the URL is queued only on the word of a host that has lost its credit."""
    return entry.lastmod == "claim" and _credit(entry, record) < _DOUBTED


def is_announced(entry: Entry, record: HostRecord) -> bool:
    """Whether the page's next change can be expected to show in a sitemap."""
    return entry.lastmod == "dated" and _credit(entry, record) > _PROVEN


def judge_lastmod(entry: Entry, record: HostRecord) -> None:
    """Call with the visit that just ended."""
    intervals = entry.history.intervals if entry.history and entry.state != "failed" else []
    changed = bool(intervals) and intervals[-1][1]
    if entry.lastmod in ("claim", "trial"):
        if intervals:
            credit = _credit(entry, record)
            record.notes[_account(entry)] = credit + _STEP * (changed - credit)
        entry.lastmod = "dated" if changed else ""
    elif changed:  # and no sitemap said so
        entry.lastmod = ""


def _credit(entry: Entry, record: HostRecord) -> float:
    return record.notes.get(_account(entry), _FIRST_CREDIT)


def _account(entry: Entry) -> str:
    """An index may date its sitemaps truly while they date their pages falsely, or the other way round."""
    return "lastmod_credit" if entry.kind == "page" else "index_credit"
