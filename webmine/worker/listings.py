"""Sitemaps and feeds that are read again: whether they changed, and which pages they say have."""

from collections import Counter

from webmine.content.sitemaps import Sitemap
from webmine.frontier.change_rate import DAY
from webmine.frontier.entries import Entry, History
from webmine.frontier.lastmod import TRIALS, is_news
from webmine.frontier.revisit import SITEMAP_PRIORITY
from webmine.store.interface import Store
from webmine.urls import key_of
from webmine.worker.answers import Answer, history_after, short_hash
from webmine.worker.visit import Visit

_CLAIM_PRIORITY = 0.86  # above any page that has only a chance of having changed
_LOOKUPS = 2000


def listing_history(visit: Visit, answer: Answer, sitemap: Sitemap) -> History:
    old = visit.entry.history or History()
    history = history_after(visit, answer, changed=old.body_hash != short_hash(answer.body))
    dates = (it.lastmod for it in sitemap.entries if it.lastmod and it.lastmod < visit.started + DAY)
    history.lastmod = max(dates, default=0.0)
    history.digest = history.exact = 0  # only a page has them
    return history


def claimed_entries(store: Store, visit: Visit, now: float) -> list[Entry]:
    """The known URLs whose dates have moved since this sitemap was last read, queued."""
    before, after = visit.entry.history, visit.history
    if not (before and before.visited_at and after):
        return []
    since = min(before.lastmod, before.visited_at - 2 * DAY)  # older dates need no look-up
    dated = (it for it in visit.leads if it.lastmod and since < it.lastmod <= after.lastmod)
    dates = {key_of(it.url): it.lastmod or 0.0 for it in dated}
    keys = list(dates)
    claimed: list[Entry] = []
    claims = Counter[str]()
    for start in range(0, len(keys), _LOOKUPS):
        for entry in store.entries(keys[start : start + _LOOKUPS]).values():
            is_idle = entry.due is not None and entry.settled_at < visit.started
            if is_idle and is_news(dates[entry.key], entry.settled_at, before, now):
                claims[entry.host] += 1
                entry.lastmod = "trial" if claims[entry.host] <= TRIALS else "claim"
                entry.priority = _CLAIM_PRIORITY if entry.kind == "page" else SITEMAP_PRIORITY
                entry.enqueue(now + 1e-6 * len(claimed))
                claimed.append(entry)
    return claimed
