"""How often a page changes, from visits that tell only whether it has. Rates are in changes a day."""

from collections.abc import Sequence
from math import exp, expm1, log

from webmine.frontier.entries import HostRecord

DAY = 86400.0
USUAL_RATE = 1 / 7  # assumed of a host until its pages say otherwise

_SPREAD = 2.0  # the standard deviation of the log rates of one host's pages
_USUAL_PAGES = 10  # how many pages the assumption is worth
_RECENT_PAGES = 200
_HOST_RANGE = log(1 / 1000), log(1.0)


def change_rate(intervals: Sequence[tuple[float, bool]], prior: float, spread: float = _SPREAD) -> float:
    """The likeliest Poisson rate Δ under a log-normal prior. An interval is seconds, and if it changed.

    It solves  Σ changed aΔ / (e^aΔ − 1) − Σ unchanged aΔ = ln(Δ / prior) / spread².  Half an unchanged visit
    is added, so with even intervals and no prior this is Cho and Garcia-Molina's estimator.
    """
    if not intervals:
        return prior
    days = [(max(seconds, 1e-3) / DAY, changed) for seconds, changed in intervals]  # clocks may step back
    busy = [length for length, changed in days if changed]
    quiet = sum(length * (0.5 / len(days) + (not changed)) for length, changed in days)
    centre, pull = log(prior), spread**-2
    rate = (len(busy) + 0.5) / (quiet + sum(busy) / 2 + 0.5 / prior)
    for _ in range(50):  # Newton's method on ln Δ
        excess, slope = -rate * quiet - pull * (log(rate) - centre), rate * quiet + pull
        for length in busy:
            changes = min(rate * length, 50)
            share = changes / expm1(changes)
            excess += share
            slope += share * (changes + share - 1)
        step = max(-1.5, min(excess / slope, 1.5))
        rate *= exp(step)
        if abs(step) < 1e-3:
            break
    return rate


def host_rate(record: HostRecord) -> float:
    """What is expected of a page on this host, before its own history."""
    return record.notes.get("change_rate", USUAL_RATE)


def learn_host_rate(record: HostRecord, rate: float, revisits: int) -> None:
    """Move the host's geometric mean. Later visits count less, or the most visited pages would rule it."""
    weight = 1 / revisits
    pages = min(record.notes.get("rated_pages", _USUAL_PAGES) + weight, _RECENT_PAGES)
    mean = log(host_rate(record))
    mean += (log(rate) - mean) * weight / pages
    record.notes.update(change_rate=exp(max(_HOST_RANGE[0], min(mean, _HOST_RANGE[1]))), rated_pages=pages)
