"""Putting known URLs back in the queue: those that are due, within the budget, or all of them in a sweep.

A worker queues only its own partitions' URLs, so in a fleet none is queued twice.
"""

from collections.abc import Iterator
from functools import partial

from webmine.frontier.budget import allowance, costs_a_request, spend
from webmine.frontier.entries import Entry
from webmine.frontier.partitions import PARTITIONS
from webmine.frontier.revisit import revisit_priority
from webmine.store.interface import Batch
from webmine.worker.planning import Planner, Wishes
from webmine.worker.tours import Tour, begin_tour, read_tour, records_of, walk
from webmine.worker.worker import Worker

_BATCH = 2000
_SWEEPER_SILENCE = 10.0  # seconds, after which nobody is taken to be at work on a sweep


class Revisits:
    def __init__(
        self, worker: Worker, wishes: Wishes, *, sweeps: bool = False, watches: bool = False
    ) -> None:
        self.planner = Planner(worker, wishes)
        self.is_over_budget = False  # something is due, and must wait
        self._worker = worker
        self._store = worker.store
        self._watches = watches
        self._keeps_schedule = watches or not sweeps
        self._wants_sweep = self._is_sweeping = sweeps
        self._began_at = worker.clock()
        self._steps: Iterator[None] | None = None
        worker.keeps_running = True
        worker.on_start.append(self._start)
        worker.on_poll.append(self._poll)

    @property
    def _horizon(self) -> float:
        """A single refresh ends, so it leaves what comes due while it runs."""
        return self._worker.clock() if self._watches else self._began_at

    def _start(self) -> None:
        self._steps = None
        if self._wants_sweep:
            self._note_sweeper()
            begin_tour(self._store, "sweep", Tour(self._began_at), joins=self._is_under_way)
            self._wants_sweep = False

    def _is_under_way(self, sweep: Tour) -> bool:
        """Workers that start together share one sweep."""
        return self._has_company and not self._is_swept(sweep)

    def _is_swept(self, sweep: Tour) -> bool:
        return sweep.is_over and self._store.is_finished(self._worker.clock() + self._worker.config.patience)

    def _note_sweeper(self) -> None:
        now = self._worker.clock()

        def sign(stored: bytes | None) -> bytes:
            self._has_company = now - float(stored or 0) < _SWEEPER_SILENCE
            return repr(now).encode()

        self._store.update_fact("sweeper", sign)
        self._has_company &= len(self._store.workers()) > 1

    def _poll(self) -> None:
        worker = self._worker
        self.planner.follow()
        sweep = read_tour(self._store, "sweep")
        worker.robots_since = sweep.began_at
        self._is_sweeping = self._is_sweeping and not self._is_swept(sweep)
        if self._is_sweeping:
            self._note_sweeper()
        self._steps = self._steps or self._round(sweep)
        if worker.work_on(self._steps):
            self._steps = None
        worker.keeps_running = bool(self._steps) or self._watches or self._has_work_anywhere()

    def _round(self, sweep: Tour) -> Iterator[None]:
        yield from walk(
            self._store, self._worker.tenure, "sweep", sweep, partial(self._sweep, sweep.began_at)
        )
        if self._keeps_schedule:
            yield from self.planner.steps(self._horizon)
            yield from self._queue_due(self._horizon)

    def _has_work_anywhere(self) -> bool:
        """Even in partitions that are another's: their owner may leave, or be dead."""
        if not read_tour(self._store, "sweep").is_over:
            return True
        if not self._keeps_schedule:
            return False
        is_due = bool(self._store.due(range(PARTITIONS), self._horizon, 1))
        self.is_over_budget = is_due and not self._allowance(self._horizon)
        return (is_due and not self.is_over_budget) or not self.planner.is_done

    def _sweep(self, since: float, entries: list[Entry]) -> None:
        chosen = [it for it in entries if it.due is not None and it.settled_at < since]
        # A sitemap's claim has queued these already, but it could yet be doubted.
        claimed = [it for it in entries if it.lastmod == "claim"]
        for entry in claimed:
            entry.lastmod = "trial"
        self._queue(chosen + claimed)

    def _queue_due(self, now: float) -> Iterator[None]:
        """The longest overdue first, so that whatever the budget, every page has its turn."""
        while (most := min(self._allowance(now), _BATCH)) and (
            due := self._store.due(self._worker.tenure.active, now, most)
        ):
            paid = [entry for entry in due if costs_a_request(entry)]
            self._queue([it for it in due if not costs_a_request(it)] + paid[: self._spend(len(paid), now)])
            yield

    def _allowance(self, now: float) -> int:
        return allowance(float(self._store.fact("spent_until") or 0), self.planner.plan.budget, now)

    def _spend(self, wanted: int, now: float) -> int:
        """How many visits are granted. Other workers draw on the same allowance."""
        budget, granted = self.planner.plan.budget, 0

        def draw(stored: bytes | None) -> bytes:
            nonlocal granted
            granted = min(wanted, allowance(float(stored or 0), budget, now))
            return repr(spend(float(stored or 0), budget, now, granted)).encode()

        self._store.update_fact("spent_until", draw)
        return granted

    def _queue(self, entries: list[Entry]) -> None:
        if not entries:
            return
        worker, records, now = self._worker, records_of(self._store, entries), self._worker.clock()
        for entry in entries:
            worker.ledger.revisits_left += not entry.pending
            entry.priority = revisit_priority(entry, records[entry.host], now)
            entry.enqueue(now)
        worker.rewrite(Batch(entries=entries))
