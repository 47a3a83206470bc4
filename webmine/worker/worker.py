"""The worker's round: hand out visits, take them back, commit them, and read more."""

import logging
import time
from collections.abc import Callable, Container, Iterator

from webmine.frontier.entries import Entry
from webmine.frontier.pace import Contact
from webmine.frontier.revisit import Schedule
from webmine.store.interface import Batch, StaleLeaseError, Store, StoreAwayError
from webmine.worker.answers import Answer, Failure
from webmine.worker.config import Config
from webmine.worker.dispatch import Dispatcher
from webmine.worker.leases import Tenure
from webmine.worker.ledger import Ledger
from webmine.worker.rejudging import JUDGING, rejudged
from webmine.worker.tours import Review
from webmine.worker.visit import Visit
from webmine.worker.window import Window

logger = logging.getLogger(__name__)

COMMIT_SECONDS = 0.25
_EARLY_COMMIT_SHARE = 0.2  # of the time, at most, goes to commits that only feed a waiting host
_BUSY_SHARE = 0.1  # of the time between polls goes to tours while there are pages to fetch


class Worker:
    def __init__(self, store: Store, config: Config, clock: Callable[[], float] = time.time) -> None:
        self.store = store
        self.config = config
        self.clock = clock
        self.tenure = Tenure(store)
        self.ledger = Ledger(store, Schedule(), clock())
        # Run again after the store was away, as it may have lost writes.
        self.on_start: list[Callable[[], None]] = []
        self.on_poll: list[Callable[[], object]] = []
        self.on_commit: list[Callable[[], None]] = []  # just before
        self.on_abandon: list[Callable[[], None]] = []
        self.reviews = [Review(store, self.tenure, JUDGING, self.ledger.read_scope, self._rejudge)]
        self.keeps_running = False
        self.is_eager = False  # every page is committed before the next is chosen, for an exact order
        self.robots_since = 0.0
        self.is_finished = False
        self.pause = ""  # why nothing is handed out
        self._is_started = False
        self._synced_at = self._early_sync_at = self._polled_at = 0.0
        self._open_window()

    def _open_window(self) -> None:
        self.window = Window(self.store, self.config, self.tenure, self.clock)
        self._dispatcher = Dispatcher(self.config, self.window, self.ledger, self.tenure)

    def next_visit(self, among: Container[str] | None = None) -> Visit | None:
        """With `among`, only an errand or a visit to one of those keys."""
        now = self.clock()
        if self.pause or self.tenure.has_lapsed(now) or (self.is_eager and len(self.ledger)):
            return None
        stranded = self.window.stranded
        for place in reversed(range(len(stranded))):
            if among is None or stranded[place].entry.key in among:
                return stranded.pop(place)
        return self._dispatcher.next_visit(now, self.robots_since, among)

    def may_fetch(self, visit: Visit) -> bool:
        return self._dispatcher.is_current(visit) and not self.tenure.has_lapsed(self.clock())

    def hang_up(self, visit: Visit, contact: Contact | None) -> None:
        self._dispatcher.hang_up(visit, contact)

    def finish_errand(self, visit: Visit, result: Answer | Failure) -> None:
        self._dispatcher.finish_errand(visit, result, self.clock())

    def close(self, visit: Visit) -> None:
        self._dispatcher.close(visit)

    @property
    def sync_at(self) -> float:
        if self.is_eager and len(self.ledger):
            return 0.0
        if self.window.frontier.is_starved and not self.pause:
            return self._early_sync_at
        return self._synced_at + COMMIT_SECONDS

    @property
    def wakes_at(self) -> float:
        return self.sync_at if self.pause else min(self.sync_at, self.window.frontier.wakes_at)

    def sync(self) -> None:
        """Commit, and read what comes next. An absent store pauses the worker; other failures are raised."""
        started = self.clock()
        try:
            if self.tenure.has_lapsed(started):
                raise StaleLeaseError("This worker's lease ran out.")
            self._sync(started)
        except (StoreAwayError, StaleLeaseError) as error:
            self._abandon()
            self._set_pause(str(error))
        self._synced_at = self.clock()
        self._early_sync_at = started + min((self._synced_at - started) / _EARLY_COMMIT_SHARE, COMMIT_SECONDS)

    def _sync(self, now: float) -> None:
        if not self._is_started:
            self._start(now)
        self.commit()
        is_polling = now >= self._polled_at + self.tenure.renewal_seconds
        if is_polling:
            self._poll(now)
        self.window.refill(self.ledger.scope.limits_depth)
        self.tenure.hand_over({host.partition for host in self.window.hosts.values()})
        self.is_finished = False
        if not (self.window.hosts or self.window.stranded or self.keeps_running):
            self._look_for_the_end(now)

    def commit(self) -> None:
        batch, visits = self.ledger.drain(self.clock())
        self.window.add_changes(batch)
        if batch != Batch():
            for prepare in self.on_commit:
                prepare()
            batch.epochs = self.tenure.epochs
            self.store.commit(batch)
        self.window.settle(batch, visits)
        if self.store.is_shared:
            self._offer_again([entry for entry in batch.offers if entry.cause == "filter"])

    def _offer_again(self, refused: list[Entry]) -> None:
        """Another worker may have widened the scope, and the review passed, before these were committed."""
        if refused and self.ledger.scope_version != self.ledger.read_scope():
            for entry in rejudged(refused, self.ledger.scope, self.clock()).entries:
                self.ledger.offer(entry)
            self.commit()

    def rewrite(self, batch: Batch) -> None:
        """Commit a change to URLs of this worker's that no visit made."""
        if batch.entries:
            batch.epochs = self.tenure.epochs
            self.store.commit(batch)
            self.window.notice(batch.entries)

    def work_on(self, steps: Iterator[None]) -> bool:
        """Whether they ended in one slice of time. A long one would cost the lease, and slow the hosts."""
        deadline = self.clock() + self.tenure.renewal_seconds * (_BUSY_SHARE if self.window.hosts else 1)
        return all(self.clock() < deadline for _ in steps)

    def keep_lease(self) -> None:
        if not self.tenure.renew(self.clock(), self.pause):
            raise StaleLeaseError("Another worker has taken over some of this one's hosts.")

    def _start(self, now: float) -> None:
        self.tenure.renew(now, "")
        for start in self.on_start:
            start()
        for review in self.reviews:
            review.require(now)
        self.window.end_own_rests()
        self._is_started, self._polled_at = True, 0.0

    def _poll(self, now: float) -> None:
        self._polled_at = now
        self.keep_lease()
        for review in self.reviews:
            self.work_on(review.steps())
        for poll in self.on_poll:
            poll()
        self.window.poll()
        self.ledger.read_scope()  # second, so that it covers any seed that another worker has just added
        is_behind = self.store.backlog() >= self.config.backlog_bytes
        advice = " Run `webmine index --follow`." if self.store.is_shared else ""
        limit = f"{self.config.backlog_bytes / 2**20:g} MB"
        self._set_pause(f"The backlog for the indexer has reached {limit}.{advice}" if is_behind else "")

    def _look_for_the_end(self, now: float) -> None:
        horizon = now + self.config.patience
        if self.store.is_finished(horizon) and all(review.require(now) for review in self.reviews):
            self.is_finished = self.store.is_finished(horizon)  # another worker's review may just have ended
        if not self.store.is_shared:
            self._polled_at = 0.0

    def _rejudge(self, entries: list[Entry]) -> None:
        self.rewrite(rejudged(entries, self.ledger.scope, self.clock()))

    def _abandon(self) -> None:
        """Give up all that is not committed. It is still pending in the store, so it is fetched again."""
        for abandon in self.on_abandon:
            abandon()
        self.tenure.lapse(self.clock())
        self.ledger.discard()
        self._open_window()
        self._is_started = self.is_finished = False

    def _set_pause(self, reason: str) -> None:
        if reason and reason != self.pause:
            logger.warning("Paused. %s", reason)
        elif self.pause and not reason:
            logger.info("Resumed.")
        self.pause = reason

    def leave(self) -> None:
        if self._is_started:
            self.commit()
            self.tenure.leave()
