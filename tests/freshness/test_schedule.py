"""The estimator, the revisit rate and the budget, as functions."""

import random
from math import exp, inf, log, sqrt

import pytest

from webmine.frontier.budget import Survey, allowance, spend
from webmine.frontier.change_rate import DAY, USUAL_RATE, change_rate, host_rate
from webmine.frontier.entries import Entry, History, HostRecord
from webmine.frontier.revisit import LEAST_PRICE, Schedule, revisit_priority, visit_rate


def visited(changes, seconds, schedule=None, record=None, importance=1.0):
    """A page after a first fetch and then one revisit for each of `changes`, with the wait after each."""
    entry = Entry("key", "url", "host", "fetched", importance=importance, history=History())
    schedule, record = schedule or Schedule(), record or HostRecord("host")
    waits = [schedule.next_visit(entry, record, 0)]
    for changed in changes:
        entry.history.intervals.append((seconds, changed))
        entry.state = "fetched" if changed else "unchanged"
        waits.append(schedule.next_visit(entry, record, 0))
    entry.due = waits[-1]
    return entry, waits


@pytest.mark.parametrize(("visits", "changes", "days"), [(10, 6, 1), (10, 10, 1), (5, 1, 7), (16, 3, 0.01)])
def test_even_intervals_with_no_prior_give_the_estimate_of_cho_and_garcia_molina(visits, changes, days):
    intervals = [(days * DAY, number < changes) for number in range(visits)]
    expected = -log((visits - changes + 0.5) / (visits + 0.5)) / days
    assert change_rate(intervals, prior=1, spread=inf) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("rate", [0.003, 0.2, 50])
def test_a_planted_rate_is_found_from_uneven_intervals(rate):
    chance = random.Random(1)
    lengths = [chance.uniform(0.05, 3) / rate for _ in range(2000)]
    intervals = [(length * DAY, chance.random() > exp(-rate * length)) for length in lengths]
    assert change_rate(intervals, USUAL_RATE) == pytest.approx(rate, rel=0.1)


def test_one_more_change_never_lowers_the_estimate_whatever_the_intervals():
    chance = random.Random(2)
    for _ in range(500):
        lengths = [chance.choice([-1, 0, 10 ** chance.uniform(-2, 8)]) for _ in range(chance.randint(1, 16))]
        prior = 10 ** chance.uniform(-3, 0)
        rates = [
            change_rate([(length, at < changes) for at, length in enumerate(lengths)], prior)
            for changes in range(len(lengths) + 1)
        ]
        assert rates == sorted(rates) and 0 < rates[0] < prior * 1.001


def test_the_revisit_rate_is_that_of_kolobov():
    importance, changes, price = 3, 0.5, 2
    expected = (-changes + sqrt(changes**2 + 4 * importance * changes / price)) / 2
    assert visit_rate(importance, changes, price) == pytest.approx(expected)


@pytest.mark.parametrize("seconds", [0.01, 5, 3600, 30 * DAY])
@pytest.mark.parametrize("price", [LEAST_PRICE, 100])
def test_however_close_the_visits_a_page_that_always_changed_comes_due_sooner(seconds, price):
    schedule, record = Schedule(price=price), HostRecord("host")
    always, never = (visited([changed] * 3, seconds, schedule, record)[1] for changed in (True, False))
    assert always[-1] < never[-1]
    assert never == sorted(set(never))


def test_no_wait_is_past_the_bounds():
    assert visited([False] * 200, 90 * DAY, importance=1e-6)[1][-1] == 90 * DAY
    assert 60 < visited([True] * 16, 1, importance=1e6)[1][-1] < 61


def test_a_new_page_starts_from_what_its_neighbours_do():
    busy, calm = HostRecord("busy"), HostRecord("calm")
    for _ in range(30):
        visited([True] * 3, DAY, record=busy)
        visited([False] * 3, 10 * DAY, record=calm)
    assert host_rate(calm) < USUAL_RATE / 3 and host_rate(busy) > 3 * USUAL_RATE
    assert visited([], 0, record=busy)[1] < visited([], 0)[1] < visited([], 0, record=calm)[1]


def test_importance_and_change_rate_both_raise_the_priority():
    def priority(changed, importance):
        entry, _ = visited([changed] * 5, DAY, importance=importance)
        return revisit_priority(entry, HostRecord("host"), 2 * DAY)

    assert priority(False, 1) < priority(True, 1) < priority(True, 10)


def test_failures_are_retried_soon_and_then_ever_more_rarely():
    def wait(cause, misses):
        entry = Entry("key", "url", "host", "failed", cause=cause, history=History(misses=misses))
        return Schedule().next_visit(entry, HostRecord("host"), 0)

    assert [wait("http", misses) for misses in (1, 2, 3, 5, 6, 5000)] == [
        0,
        300,
        3600,
        DAY,
        2 * DAY,
        90 * DAY,
    ]
    assert wait("missing", 1) == 3600


def test_the_price_makes_the_visits_fit_the_budget_and_a_spare_budget_is_not_wasted():
    chance, survey, record = random.Random(3), Survey(), HostRecord("host")
    entries = [
        visited([chance.random() < 0.3], DAY, importance=chance.lognormvariate(0, 1))[0] for _ in range(999)
    ]
    for entry in entries:
        survey.add(entry, record)
    schedule = Schedule(price=survey.price(Schedule(), budget=100))
    assert 94 < sum(DAY / schedule.replan(entry, record)[0] for entry in entries) < 100
    assert survey.price(Schedule(), budget=1e6) == LEAST_PRICE


def test_the_allowance_accrues_evenly_and_saves_up_one_day_at_most():
    now = 100 * DAY
    assert allowance(0, 240, now) == 240
    spent_until = spend(0, 240, now, 240)
    assert [allowance(spent_until, 240, now + wait) for wait in (0, 3600, 9 * DAY)] == [0, 10, 240]
