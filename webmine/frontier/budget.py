"""The daily budget of revisits: the price at which a crawl fits it, and the allowance that enforces it."""

from collections import Counter
from dataclasses import replace
from math import exp, log, sqrt

from webmine.frontier.change_rate import DAY
from webmine.frontier.entries import Entry, HostRecord
from webmine.frontier.revisit import LEAST_PRICE, Schedule, has_content, unannounced_rate

LEAST_DEFAULT = 1000

_CELLS = 8  # to each factor of e
_MOST_PRICE = 1e9
_PLANNED_SHARE = 0.97  # the rest lets a backlog drain


class Survey:
    """What a crawl asks for, in a space that does not grow with it: pages by importance and change rate."""

    def __init__(self) -> None:
        self._urls = 0
        self._pages: Counter[tuple[int, int]] = Counter()
        self._other_visits = 0.0  # a day, to sitemaps, failures and the like, whatever the price

    def add(self, entry: Entry, record: HostRecord) -> None:
        if entry.due is None and not entry.pending:
            return
        self._urls += 1
        if has_content(entry):
            self._pages[_cell(entry.importance), _cell(unannounced_rate(entry, record))] += 1
        elif entry.due is not None and costs_a_request(entry):
            self._other_visits += DAY / max(entry.wait, DAY / 4 if entry.state == "failed" else 1.0)

    @property
    def default_budget(self) -> float:
        """One visit a day for each URL, so that a refresh after any absence can fetch all that is due."""
        return max(self._urls, LEAST_DEFAULT)

    def plan_seconds(self, budget: float) -> float:
        """How long a plan lasts: until a quarter of the URLs could have news, but from a day to a week."""
        return DAY * max(1, min(self._urls / 4 / budget, 7))

    def price(self, schedule: Schedule, budget: float) -> float:
        """The lowest at which the pages' visits fit the budget. They always get half of it."""
        allowed = max(_PLANNED_SHARE * budget - self._other_visits, budget / 2)
        cells = [(exp(x / _CELLS), exp(y / _CELLS), count) for (x, y), count in self._pages.items()]

        def fits(price: float) -> bool:
            wait = replace(schedule, price=price).wait
            return sum(count * DAY / wait(importance, rate) for importance, rate, count in cells) <= allowed

        low, high = LEAST_PRICE, _MOST_PRICE
        if fits(low):
            return low
        while high > 1.005 * low:
            middle = sqrt(low * high)
            low, high = (low, middle) if fits(middle) else (middle, high)
        return high


def costs_a_request(entry: Entry) -> bool:
    return entry.cause != "robots"


def allowance(spent_until: float, budget: float, now: float) -> int:
    """Visits that may be made now. The budget accrues evenly, and at most one day's is saved up."""
    return max(int(min(now - spent_until, DAY) * budget / DAY + 1e-6), 0)


def spend(spent_until: float, budget: float, now: float, visits: int) -> float:
    return max(spent_until, now - DAY) + visits * DAY / budget


def _cell(value: float) -> int:
    return round(_CELLS * log(max(value, 1e-9)))
