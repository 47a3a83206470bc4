"""A web whose pages change at random, at known rates, and the freshness that a policy achieves on it."""

import random
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from webmine.frontier.change_rate import DAY

PAGES_PER_HOST = 200

Floats = NDArray[np.float64]


class ChangingWeb:
    """Times are in days from the first crawl, which leaves every copy fresh."""

    def __init__(self, pages: int, days: float, importance_spread: float = 2.0) -> None:
        chance = np.random.default_rng(0)
        by_host = chance.normal(np.log(1 / 30), 1.5, -(-pages // PAGES_PER_HOST))
        self.rates = np.exp(by_host.repeat(PAGES_PER_HOST)[:pages] + chance.normal(0, 1.5, pages))
        self.importance = chance.lognormal(0, importance_spread, pages)
        self.importance /= self.importance.mean()
        self.pages, self.days = pages, days
        self.reset()

    def reset(self) -> None:
        self.fetches = 0
        self._wait = random.Random(1).expovariate
        self._rates: list[float] = self.rates.tolist()
        self._stale_from = [self._wait(rate) for rate in self._rates]
        self._stale_days = [0.0] * self.pages

    def fetch(self, page: int, day: float) -> bool:
        """Whether the page has changed since it was last fetched."""
        self.fetches += 1
        if day < self._stale_from[page]:
            return False
        self._stale_days[page] += day - self._stale_from[page]
        self._stale_from[page] = day + self._wait(self._rates[page])
        return True

    @property
    def freshness(self) -> float:
        """The share of the time that a copy was current, weighted by importance."""
        stale = np.array(self._stale_days) + np.maximum(self.days - np.array(self._stale_from), 0)
        return 1 - float(np.average(stale, weights=self.importance)) / self.days


def at_fixed_rates(web: ChangingWeb, visit_rates: Floats) -> None:
    """Evenly spaced visits, each page at its own phase."""
    web.reset()
    phases = np.random.default_rng(2).random(web.pages)
    for page in np.flatnonzero(visit_rates).tolist():
        for day in (np.arange(phases[page], web.days * visit_rates[page]) / visit_rates[page]).tolist():
            web.fetch(page, day)


def uniform(web: ChangingWeb, budget: float) -> None:
    at_fixed_rates(web, np.full(web.pages, budget / web.pages))


def optimum(web: ChangingWeb, budget: float) -> None:
    """With the true rates, every visit has the same marginal gain: μ/Δ · (1 − (1 + r)e^−r), with r = Δ/ρ.

    It knows when the run ends, too: k visits cut the run into k + 1 equal parts.
    """
    ratios = np.geomspace(1e-5, 50, 4000)
    gains = -np.expm1(-ratios) - ratios * np.exp(-ratios)

    def visits_at(price: float) -> NDArray[np.int64]:
        ratio = np.interp(price * web.rates / web.importance, gains, ratios, right=np.inf)
        return np.maximum(np.rint(web.days * web.rates / ratio) - 1, 0).astype(np.int64)

    visits = visits_at(_least(lambda price: visits_at(price).sum() <= budget * web.days, 1e-6, 1e6, 40))
    web.reset()
    for page, count in enumerate(visits.tolist()):
        for visit in range(1, count + 1):
            web.fetch(page, web.days * visit / (count + 1))


def nutch(web: ChangingWeb, budget: float) -> None:
    """Interval × 1.4 if unchanged, × 0.8 if changed. It has no budget, so the first interval is fitted."""
    phases = np.random.default_rng(2).random(web.pages).tolist()

    def fits(first: float) -> bool:
        web.reset()
        for page, phase in enumerate(phases):
            interval, day = first, first * phase
            while day < web.days:
                interval = min(max(interval * (0.8 if web.fetch(page, day) else 1.4), 60 / DAY), 365)
                day += interval
            if web.fetches > budget * web.days:
                return False
        return True

    fits(_least(fits, 1, 365, 11))


def _least(holds: Callable[[float], bool], low: float, high: float, steps: int) -> float:
    for _ in range(steps):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
