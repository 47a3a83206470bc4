"""Turning closed visits into one batch for the store: a URL is done only with all that it produced."""

from collections import Counter
from collections.abc import Container, Iterable

from msgspec import structs

from webmine.frontier.entries import Entry, History
from webmine.frontier.revisit import Schedule
from webmine.frontier.traps import COPY_UNDER_A_QUERY, count_page
from webmine.packing import pack
from webmine.records import RESCHEDULED, Outcome
from webmine.store.interface import Batch, Store
from webmine.urls import host_of, key_of
from webmine.worker.gates import Gates
from webmine.worker.listings import claimed_entries
from webmine.worker.seeding import follow_seed_redirects
from webmine.worker.shared_scope import SharedScope
from webmine.worker.visit import Lead, Visit

BARREN_PRIORITY = 0.02
_SEEN_KEPT = 100_000
_RECENT_SECONDS = 3600.0


class Ledger:
    def __init__(self, store: Store, schedule: Schedule, began_at: float) -> None:
        self._shared_scope = SharedScope(store)
        self.scope = self._shared_scope.scope
        self.schedule = schedule
        self.results: Counter[str] = Counter()  # of this run's visits
        self.revisits_left = 0  # of those that this run queued
        self._store = store
        self._began_at = began_at
        self._visits: list[Visit] = []
        self._leads: list[Lead] = []
        self._offers: list[Entry] = []
        self._gates = Gates()
        # The best depth and priority at which each URL was offered. It only spares the store repeats.
        self._seen: dict[str, tuple[int, float]] = {}

    def __len__(self) -> int:
        return len(self._visits) + len(self._leads) + len(self._offers)

    def close(self, visit: Visit) -> None:
        self._visits.append(visit)

    def lead(self, leads: Iterable[Lead]) -> None:
        self._leads.extend(leads)

    def offer(self, entry: Entry) -> None:
        self._offers.append(entry)

    def discard(self) -> None:
        """Forget what is not committed, and what was thought to be."""
        self._visits, self._leads, self._offers = [], [], []
        self._seen.clear()

    @property
    def scope_version(self) -> str:
        return self._shared_scope.version

    def read_scope(self) -> str:
        """Bring `scope` up to date, and give its version."""
        if self._shared_scope.catch_up():
            self.scope = self._shared_scope.scope
            self._seen.clear()
        return self.scope_version

    def drain(self, now: float) -> tuple[Batch, list[Visit]]:
        visits, leads, batch = self._visits, self._leads, Batch(offers=self._offers)
        self._visits, self._leads, self._offers = [], [], []
        if follow_seed_redirects(self._store, self.scope, visits):
            self.read_scope()
        prints = [
            visit.outcome.fingerprint for visit in visits if visit.outcome and visit.outcome.fingerprint
        ]
        holders = self._store.holders({it.exact for it in prints}) if prints else {}
        outcomes, turned_away, vouched_for = [], set[str](), set[str]()
        for visit in visits:
            if visit.outcome:
                barren = self._weigh(visit, visit.outcome, holders)
                first = len(batch.offers)
                self._offer_all(visit.leads, barren, batch, now)
                if visit.host.record.has_traps and not barren:
                    vouched_for.update(offer.key for offer in batch.offers[first:] if offer.pending)
                if visit.outcome.cause == "sitemap":
                    claimed = claimed_entries(self._store, visit, now)
                    batch.entries += claimed
                    self.revisits_left += len(claimed)
                elif visit.outcome.cause == "redirect":
                    turned_away |= self._gates.turned_away(visit, now)
                outcomes += self._settle(visit, visit.outcome, batch, now)
        self._offer_all(leads, 0, batch, now)
        for entry in self._ended(turned_away, ("redirect",), batch):
            _ask_again(entry, [], batch, now)
        for entry in self._ended(vouched_for, ("trap",), batch):
            entry.barren = 0
            _ask_again(entry, [], batch, now)
        self.results.update(outcome.result for outcome in outcomes)
        batch.journal = pack(outcomes) if outcomes else b""
        return batch, visits

    def _weigh(self, visit: Visit, outcome: Outcome, holders: dict[int, str]) -> int:
        """How barren the way to this page's links is."""
        entry, page, fingerprint = visit.entry, outcome.page, outcome.fingerprint
        if page is None or fingerprint is None or visit.gist is None:
            return entry.barren if outcome.result == "redirected" else 0
        holder = holders.setdefault(fingerprint.exact, entry.key) if fingerprint.exact else entry.key
        if entry.history and entry.history.exact:
            if outcome.result == "unchanged" and holder != entry.key and entry.barren >= COPY_UNDER_A_QUERY:
                visit.leads = []  # they would carry a new session id at every visit
            return entry.barren  # a page is not news to itself, so its first visit's verdict stands
        is_mirror = holder != entry.key and host_of(holder) != entry.host
        is_copy = holder != entry.key and not is_mirror
        weight = visit.host.recent.weigh(entry.url, page.text, fingerprint.shingles, visit.gist, is_copy)
        count_page(visit.host.record, entry, weight)
        # A mirror's links can wait, but they lead somewhere.
        entry.barren = entry.barren + weight if weight else int(is_mirror)
        return entry.barren

    def _offer_all(self, leads: list[Lead], barren: int, batch: Batch, now: float) -> None:
        # Under a depth limit the order must stay by depth.
        ceiling = BARREN_PRIORITY if barren and not self.scope.limits_depth else 1.0
        seen = self._seen
        for lead in leads:
            priority = min(lead.priority, ceiling)
            best = seen.get(lead.url)
            if lead.via:
                self._follow_anew(lead, lead.via, bool(best), batch, now)
            if best and best[0] <= lead.depth and best[1] >= priority:
                continue
            depth = min(lead.depth, best[0]) if best else lead.depth
            seen[lead.url] = depth, max(priority, best[1]) if best else priority
            entry = Entry(key_of(lead.url), lead.url, host_of(lead.url), priority=priority, depth=depth)
            entry.kind, entry.found_by, entry.barren = lead.kind, lead.found_by, barren
            entry.via, entry.notes = lead.via or [], lead.notes or {}
            entry.lastmod = "dated" if lead.lastmod else ""
            if refusal := self.scope.refusal(lead.url, depth, filtered=lead.kind == "page"):
                entry.state, entry.cause, entry.reason = "filtered", "filter", refusal
            elif lead.off_topic:
                entry.state, entry.cause, entry.reason = "filtered", "topic", lead.off_topic
            else:
                entry.enqueue(now + 1e-6 * len(batch.offers))  # first found, first fetched
            batch.offers.append(entry)
        if len(seen) > _SEEN_KEPT:
            seen.clear()

    def _follow_anew(self, lead: Lead, via: list[str], is_seen: bool, batch: Batch, now: float) -> None:
        """What is known of a redirect's target may be out of date, as when it sets a cookie."""
        is_back = lead.url in via
        if is_back or lead.is_move or (lead.is_temporary and not is_seen):
            causes = ("redirect", "missing") if lead.is_move else ("redirect",)
            trusted_since = now if is_back else max(self._began_at, now - _RECENT_SECONDS)
            for entry in self._ended({key_of(lead.url)}, causes, batch):
                if entry.settled_at <= trusted_since:
                    _ask_again(entry, via, batch, now)

    def _ended(self, keys: set[str], causes: Container[str], batch: Batch) -> list[Entry]:
        """Those of these URLs that are not pending, for one of these causes."""
        if not keys:
            return []
        latest = self._store.entries(keys) | {it.key: it for it in batch.entries if it.key in keys}
        return [entry for entry in latest.values() if entry.cause in causes and not entry.pending]

    def _settle(self, visit: Visit, outcome: Outcome, batch: Batch, now: float) -> list[Outcome]:
        entry = visit.entry
        if not entry.pending:  # it lived in memory only
            return []
        batch.entries.append(entry)
        if entry.attempts + 1 < visit.attempts_allowed:
            if outcome.cause != "redirect":
                entry.attempts, entry.reason, entry.priority = entry.attempts + 1, outcome.reason, 0.0
            entry.enqueue(now)
            return []
        old_exact = entry.history.exact if entry.history else 0
        self.revisits_left -= entry.state != "new"
        if outcome.cause == RESCHEDULED:  # back to its place in the schedule, unvisited
            entry.rank, entry.due, entry.lastmod = None, entry.settled_at + entry.wait, ""
            return []
        is_reported = conclude(entry, outcome, visit.history)
        if entry.kind != "request" and entry.state != "filtered":
            entry.due = outcome.next_fetch_at = self.schedule.next_visit(entry, visit.host.record, now)
        if (exact := entry.history.exact if entry.history else 0) != old_exact:
            batch.dropped_hashes += [(old_exact, entry.key)] if old_exact else []
            batch.hashes += [(exact, entry.key)] if exact else []
        return [outcome] if is_reported else []


def _ask_again(entry: Entry, via: list[str], batch: Batch, now: float) -> None:
    entry.via = via
    entry.enqueue(now)
    batch.entries.append(entry)


def conclude(entry: Entry, outcome: Outcome, history: History | None) -> bool:
    """Take the URL out of the queue with this outcome. Whether the corpus should hear of it."""
    was_reported = entry.state not in ("new", "filtered", "absent")
    entry.state, entry.cause, entry.reason = outcome.result, outcome.cause, outcome.reason
    entry.rank, entry.due, entry.attempts, entry.via, entry.request = None, None, 0, [], ""
    entry.redirect_to = outcome.redirect_to
    if outcome.result == "failed":
        old = entry.history or History()
        entry.history = structs.replace(old, misses=old.misses + 1)
    elif outcome.cause != "filter":  # the corpus keeps what a filter shuts out, so its history still holds
        entry.history = history
    if outcome.cause == "filter" and not was_reported:
        entry.state = "filtered"
    elif entry.kind == "probe" and outcome.cause != "sitemap" and not was_reported:
        entry.state = "absent"
    return entry.kind != "request" and entry.state not in ("filtered", "absent")
