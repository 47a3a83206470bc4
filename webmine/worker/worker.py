"""The worker's round: hand out visits, take them back, commit them, and read more."""

import logging
import time
from collections.abc import Callable

from webmine.frontier.pace import Contact, record_contact
from webmine.frontier.partitions import partition_of
from webmine.frontier.revisit import Schedule
from webmine.frontier.scope import Scope
from webmine.store.interface import Batch, StaleLeaseError, Store, StoreAwayError
from webmine.worker.answers import Answer, Failure
from webmine.worker.config import Config
from webmine.worker.dispatch import Dispatcher
from webmine.worker.leases import Tenure
from webmine.worker.ledger import Ledger
from webmine.worker.rejudging import rejudge, stamp_of
from webmine.worker.visit import Visit
from webmine.worker.window import Window

logger = logging.getLogger(__name__)

COMMIT_SECONDS = 0.25
_EARLY_COMMIT_SHARE = 0.2  # of the time, at most, goes to commits that only feed a waiting host


class Worker:
    def __init__(self, store: Store, config: Config, clock: Callable[[], float] = time.time) -> None:
        self.store = store
        self.config = config
        self.clock = clock
        self.tenure = Tenure(store)
        self.ledger = Ledger(store, Schedule())
        # Run again after the store was away, as it may have lost writes.
        self.on_start: list[Callable[[], None]] = []
        self.on_poll: list[Callable[[], object]] = []
        self.on_commit: list[Callable[[], None]] = []  # just before
        self.on_abandon: list[Callable[[], None]] = []
        self.keeps_running = False
        self.is_eager = False  # every page is committed before the next is chosen, for an exact order
        self.robots_since = 0.0
        self.is_finished = False
        self.pause = ""  # why nothing is handed out
        self._is_started = False
        self._stored_scope: bytes | None = None
        self._judged: bytes | None = None
        self._synced_at = self._early_sync_at = self._polled_at = 0.0
        self._open_window()

    def _open_window(self) -> None:
        self.window = Window(self.store, self.config, self.tenure, self.clock)
        self._dispatcher = Dispatcher(self.config, self.window, self.ledger, self.tenure)

    def next_visit(self) -> Visit | None:
        now = self.clock()
        if self.pause or self.tenure.has_lapsed(now) or (self.is_eager and len(self.ledger)):
            return None
        if self.window.stranded:
            return self.window.stranded.pop()
        return self._dispatcher.next_visit(now, self.robots_since)

    def may_fetch(self, visit: Visit) -> bool:
        return self._is_current(visit) and not self.tenure.has_lapsed(self.clock())

    def hang_up(self, visit: Visit, contact: Contact | None) -> None:
        """The visit's connection is free. `contact` is None if the host never heard of it."""
        if not (visit.is_connected and self._is_current(visit)):
            return
        visit.is_connected = False
        if contact:
            record_contact(visit.host.record, contact, self.config.pace, visit.host.crawl_delay)
            self.window.touch(visit.host)
        self.window.frontier.disconnect(visit.host)

    def finish_errand(self, visit: Visit, result: Answer | Failure) -> None:
        if self._is_current(visit) and not visit.is_aborted:
            self._dispatcher.errands.finish(visit.entry, result, self.clock())

    def close(self, visit: Visit) -> None:
        """The visit has produced all that it will."""
        self.hang_up(visit, None)
        if self._is_current(visit) and not visit.is_errand:
            self._dispatcher.errands.watch(visit)
            visit.host.awaits_commit |= bool(visit.leads) and visit.leads[0].is_temporary
            self.ledger.close(visit)
            self.window.touch(visit.host)

    def _is_current(self, visit: Visit) -> bool:
        return self.window.hosts.get(visit.host.name) is visit.host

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
        for visit in visits:
            visit.host.taken.discard(visit.entry.key)
            visit.host.has_more |= visit.outcome is None
            visit.host.awaits_commit = False
            self.window.frontier.schedule(visit.host)
        self.window.notice([*batch.entries, *batch.offers])

    def _start(self, now: float) -> None:
        self.tenure.renew(now, "")
        for start in self.on_start:
            start()
        self._judged = self.store.fact("judged")
        self._read_scope()
        self._rejudge()
        # Someone who runs the command again may have mended the site: rests of our own choosing end here.
        rested = [record for record, _ in self.store.hosts() if record.rest_until > now]
        for record in rested:
            record.rest_until, record.strikes = 0.0, 0
        ours = [record for record in rested if self.tenure.is_active(partition_of(record.host))]
        self.store.commit(Batch(hosts=ours, epochs=self.tenure.epochs))
        self._is_started, self._polled_at = True, 0.0

    def _poll(self, now: float) -> None:
        self._polled_at = now
        if not self.tenure.renew(now, self.pause):
            raise StaleLeaseError("Another worker has taken over some of this one's hosts.")
        for poll in self.on_poll:
            poll()
        self.window.poll()
        self._read_scope()  # second, so that it covers any seed that another worker has just added
        is_behind = self.store.backlog() >= self.config.backlog_bytes
        advice = " Run `webmine index --follow`." if self.store.is_shared else ""
        limit = f"{self.config.backlog_bytes / 2**20:g} MB"
        self._set_pause(f"The backlog for the indexer has reached {limit}.{advice}" if is_behind else "")

    def _look_for_the_end(self, now: float) -> None:
        if self.store.is_finished(now + self.config.patience):
            self._read_scope()
            self.is_finished = not self._rejudge()
        if not self.store.is_shared:
            self._polled_at = 0.0

    def _read_scope(self) -> None:
        if (stored := self.store.fact("scope")) != self._stored_scope:
            self._stored_scope = stored
            self.ledger.use_scope(Scope.decode(stored))

    def _rejudge(self) -> bool:
        """Whether URLs had been judged under an older scope."""
        stamp = stamp_of(self.ledger.scope)
        if stamp == self._judged or not self.ledger.scope.seeds:
            return False
        rejudge(self.store, self.ledger.scope, self.clock())
        self._judged = stamp
        return True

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
