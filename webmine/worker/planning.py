"""The plan: survey the crawl, price a visit, and move the due times that the news has put wrong."""

from collections.abc import Iterator

from msgspec import Struct, json

from webmine.frontier.budget import LEAST_DEFAULT, Survey
from webmine.frontier.change_rate import DAY
from webmine.frontier.entries import Entry, HostRecord
from webmine.frontier.revisit import LEAST_PRICE, Schedule
from webmine.frontier.robots import RobotsRules
from webmine.packing import pack
from webmine.records import RESCHEDULED, Outcome
from webmine.store.interface import Batch
from webmine.worker.tours import Tour, begin_tour, read_tour, records_of, walk
from webmine.worker.worker import Worker

_TOLERANCE = 0.2  # of its wait: a due time that is nearer than this to the plan's stays


class Wishes(Struct, frozen=True):
    """What the user asks of the schedule."""

    budget: float = 0.0  # revisits a day; 0 for the default
    shortest: float = Schedule().shortest
    longest: float = Schedule().longest


class Plan(Struct):
    made_at: float = 0.0
    wishes: Wishes = Wishes()
    budget: float = LEAST_DEFAULT
    price: float = LEAST_PRICE
    lasts: float = DAY
    follows: float = 0.0  # when the plan before it was made


class Planner:
    def __init__(self, worker: Worker, wishes: Wishes) -> None:
        self.plan = Plan()
        self._worker = worker
        self._store = worker.store
        self._wishes = wishes
        self._has_planned = False  # so workers with different settings do not overrule each other for ever

    def follow(self) -> None:
        """Schedule by the stored plan, which any worker may have made."""
        self.plan = json.decode(self._store.fact("plan") or b"{}", type=Plan)
        self._worker.ledger.schedule = Schedule(self._wishes.shortest, self._wishes.longest, self.plan.price)

    @property
    def is_done(self) -> bool:
        return read_tour(self._store, "rescheduling").is_over

    def steps(self, now: float) -> Iterator[None]:
        if now >= self.plan.made_at + self.plan.lasts or not (
            self._has_planned or self.plan.wishes == self._wishes
        ):
            yield from self._make_plan(now)
        self._has_planned = True
        tour = read_tour(self._store, "rescheduling")
        yield from walk(self._store, self._worker.tenure, "rescheduling", tour, self._reschedule)

    def _make_plan(self, now: float) -> Iterator[None]:
        survey, old = Survey(), self.plan
        for entries in self._store.scan():
            records = records_of(self._store, entries)
            for entry in entries:
                survey.add(entry, records[entry.host])
            yield
            if self.plan != old and self.plan.wishes == self._wishes:  # another worker was quicker
                return
        budget = self._wishes.budget or survey.default_budget
        price = survey.price(self._worker.ledger.schedule, budget)
        plan = Plan(now, self._wishes, budget, price, survey.plan_seconds(budget), old.made_at)
        self._store.update_fact("plan", lambda _: json.encode(plan))
        begin_tour(self._store, "rescheduling", Tour(now))
        self.follow()

    def _reschedule(self, entries: list[Entry]) -> None:
        self.follow()
        schedule, records = self._worker.ledger.schedule, records_of(self._store, entries)
        moved, now, rules = [], self._worker.clock(), self._changed_rules(records)
        for entry in entries:
            if entry.due is not None:
                wait, due = schedule.replan(entry, records[entry.host])
                is_overruled = entry.host in rules and _is_overruled(entry, rules[entry.host])
                due = entry.settled_at if is_overruled else due
                if (is_overruled or abs(due - entry.due) > _TOLERANCE * wait) and max(due, entry.due) > now:
                    entry.wait, entry.due = wait, due
                    moved.append(entry)
        notices = [
            Outcome(it.key, it.url, "unchanged", it.settled_at, RESCHEDULED, next_fetch_at=it.due)
            for it in moved
            if it.state != "absent"
        ]
        self._worker.rewrite(Batch(entries=moved, journal=pack(notices) if notices else b""))

    def _changed_rules(self, records: dict[str, HostRecord]) -> dict[str, RobotsRules]:
        """For the hosts whose robots.txt has changed since the previous plan."""
        config, since = self._worker.config, self.plan.follows
        hosts = [host for host, it in records.items() if it.notes.get("rules_changed_at", 0) > since]
        states = self._store.host_states(hosts if config.obeys_robots else [])
        return {host: RobotsRules(robots, config.agent) for host, (_, robots) in states.items() if robots}


def _is_overruled(entry: Entry, rules: RobotsRules) -> bool:
    """A page that new rules shut out, or let in, does not wait for its turn."""
    return (entry.cause == "robots") == rules.allows(entry.url)
