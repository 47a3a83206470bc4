"""When a URL is visited again, and how urgently.

A page of importance μ that changes Δ times a day is visited (−Δ + √(Δ² + 4μΔ/λ)) / 2 times a day (Kolobov
et al., 2019). λ is the price of a visit: `budget.py` raises it until the whole crawl fits the budget.
"""

from dataclasses import dataclass
from math import expm1, hypot, log2, sqrt

from xxhash import xxh3_64_intdigest

from webmine.frontier.change_rate import DAY, change_rate, host_rate, learn_host_rate
from webmine.frontier.entries import Entry, History, HostRecord
from webmine.frontier.lastmod import is_announced, judge_lastmod
from webmine.records import Cause

# However large the budget, a visit must be worth this: an average page that changes weekly gets one a day.
LEAST_PRICE = 1 / 8
SITEMAP_PRIORITY = 0.9

_HOUR = 3600.0
_LENGTHENING = 1.05  # the least that a visit with no change adds to the wait
_ANNOUNCED_SHARE = 0.25  # of its changes, a page with a proven lastmod is still expected to hide
_SITEMAP_IMPORTANCE = 4.0
_RETRY_WAITS = (0.0, 300.0, _HOUR, 6 * _HOUR)  # then from a day, doubling
_LASTING_FAILURES = ("missing", "limit", "redirect")
_RULES = ("robots", "noindex")  # which a site's owner lifts, and then expects to be seen


def visit_rate(importance: float, changes: float, price: float) -> float:
    """Visits a day. This is the formula above, in a form that stays exact for a large Δ."""
    most = importance / price
    return 2 * most / (1 + sqrt(1 + 4 * most / changes))


def has_content(entry: Entry) -> bool:
    return entry.state in ("fetched", "unchanged")


@dataclass(frozen=True, slots=True)
class Schedule:
    shortest: float = 60.0
    longest: float = 90 * DAY
    price: float = LEAST_PRICE

    def wait(self, importance: float, changes: float) -> float:
        """Seconds between visits. The bounds are soft, so even near them a busier page waits less."""
        span = max(self.longest - self.shortest, 1e-3)
        return self.shortest + 1 / hypot(visit_rate(importance, changes, self.price) / DAY, 1 / span)

    def next_visit(self, entry: Entry, record: HostRecord, now: float) -> float | None:
        """For an entry whose state and history already hold the visit that just ended."""
        judge_lastmod(entry, record)
        entry.settled_at = now
        if entry.cause in ("filter", "forgotten", "trap"):
            return None
        history = entry.history or History()
        if entry.state == "failed":
            entry.wait = _retry_wait(entry.cause, history.misses)
        elif has_content(entry):
            entry.wait = self._learn(entry, history, record)
        elif entry.cause == "sitemap":
            changes = change_rate(history.intervals, prior=1.0)
            entry.wait = min(Schedule(self.shortest).wait(_SITEMAP_IMPORTANCE, changes), DAY)
        else:  # redirected, excluded, gone or absent: each seldom turns into a page
            entry.wait = min(max(2 * entry.wait, DAY), 7 * DAY if entry.cause in _RULES else self.longest)
        entry.wait = min(entry.wait, self.longest)
        return now + entry.wait

    def _learn(self, entry: Entry, history: History, record: HostRecord) -> float:
        if history.intervals:
            history.change_rate = change_rate(history.intervals, host_rate(record))
            learn_host_rate(record, history.change_rate, len(history.intervals))
        wait = self.wait(entry.importance, unannounced_rate(entry, record))
        return max(wait, _LENGTHENING * entry.wait) if entry.state == "unchanged" else wait

    def replan(self, entry: Entry, record: HostRecord) -> tuple[float, float]:
        """The wait and the due time of a URL that is not pending, by today's price, importance and host."""
        if not has_content(entry):
            wait = min(entry.wait, self.longest)
            return wait, entry.settled_at + wait
        wait = self.wait(entry.importance, unannounced_rate(entry, record))
        if self.price == LEAST_PRICE or (entry.history and entry.history.intervals):
            return wait, entry.settled_at + wait
        # Pages that were crawled together would all come due together, and overrun the budget.
        phase = xxh3_64_intdigest(entry.key.encode()) / 2**64
        return wait, entry.settled_at + wait - phase * max(wait - DAY, 0)


def unannounced_rate(entry: Entry, record: HostRecord) -> float:
    """The changes that only a visit would find."""
    rate = (entry.history and entry.history.change_rate) or host_rate(record)
    return rate * _ANNOUNCED_SHARE if is_announced(entry, record) else rate


def revisit_priority(entry: Entry, record: HostRecord, now: float) -> float:
    """Rises with importance times the chance of a change. Sitemaps go first, as they tell what changed."""
    if entry.kind != "page":
        return SITEMAP_PRIORITY
    if not has_content(entry):
        return 0.2
    days = max(now - entry.settled_at, entry.wait, 1.0) / DAY
    gain = entry.importance * -expm1(-unannounced_rate(entry, record) * days)
    return max(0.05, min(0.55 + log2(gain + 1e-9) / 32, 0.85))  # one front queue for each doubling


def _retry_wait(cause: Cause, misses: int) -> float:
    """What may have been a passing fault is tried again by the very next refresh."""
    step = max(misses - 1, 0) + 2 * (cause in _LASTING_FAILURES)
    return _RETRY_WAITS[step] if step < len(_RETRY_WAITS) else DAY * 2 ** min(step - len(_RETRY_WAITS), 20)
