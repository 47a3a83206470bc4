"""Visits, out and back: choosing the next, ending those that must not be made, and taking them in."""

from collections.abc import Container

from webmine.frontier.entries import Entry
from webmine.frontier.lastmod import is_doubted
from webmine.frontier.mercator import Host
from webmine.frontier.pace import Contact, record_contact
from webmine.frontier.traps import trap_reason
from webmine.records import RESCHEDULED
from webmine.worker.answers import Answer, Failure
from webmine.worker.config import Config
from webmine.worker.errands import Errands
from webmine.worker.leases import Tenure
from webmine.worker.ledger import Ledger
from webmine.worker.visit import Visit
from webmine.worker.window import Window


class Dispatcher:
    def __init__(self, config: Config, window: Window, ledger: Ledger, tenure: Tenure) -> None:
        self._errands = Errands(config, window, ledger.lead)
        self._config = config
        self._window = window
        self._frontier = window.frontier
        self._ledger = ledger
        self._tenure = tenure

    def next_visit(self, now: float, robots_since: float, among: Container[str] | None) -> Visit | None:
        """Rules that were read before `robots_since` are read again. With `among`, other URLs wait."""
        visit, passed_over = None, []
        while visit is None and (host := self._frontier.ready_host(now)):
            if among is None or host.errands or host.bring_forward(among):
                visit = self._begin(host, now, robots_since)
            else:
                passed_over.append(host)
        for host in passed_over:
            self._frontier.schedule(host)
        return visit

    def _begin(self, host: Host, now: float, robots_since: float) -> Visit | None:
        if host.partition in self._tenure.surplus or self._is_out_of_hours(host, now):
            return None
        visit = self._visit_for(host, now, robots_since)
        if visit and not visit.outcome:
            visit.is_connected = True
            self._frontier.connect(host, now)
            return visit
        if visit:
            self._ledger.close(visit)
        self._frontier.schedule(host)
        return None

    def is_current(self, visit: Visit) -> bool:
        """False if the worker has given up its window since the visit began."""
        return self._window.hosts.get(visit.host.name) is visit.host

    def hang_up(self, visit: Visit, contact: Contact | None) -> None:
        """The visit's connection is free. `contact` is None if the host never heard of it."""
        if not (visit.is_connected and self.is_current(visit)):
            return
        visit.is_connected = False
        if contact:
            record_contact(visit.host.record, contact, self._config.pace, visit.host.crawl_delay)
            self._window.touch(visit.host)
        self._frontier.disconnect(visit.host)

    def finish_errand(self, visit: Visit, result: Answer | Failure, now: float) -> None:
        if self.is_current(visit) and not visit.is_aborted:
            self._errands.finish(visit.entry, result, now)

    def close(self, visit: Visit) -> None:
        """The visit has produced all that it will."""
        self.hang_up(visit, None)
        if self.is_current(visit) and not visit.is_errand:
            self._errands.watch(visit)
            if (outcome := visit.outcome) and outcome.cause == "redirect":
                if outcome.status in self._config.unfollowed:
                    visit.leads, visit.attempts_allowed = [], 0
                visit.host.awaits_commit |= bool(visit.leads) and visit.leads[0].is_temporary
            self._ledger.close(visit)
            self._window.touch(visit.host)

    def _visit_for(self, host: Host, now: float, robots_since: float) -> Visit | None:
        if host.errands:
            return Visit(host.errands.popleft(), host, now, is_errand=True)
        visit = Visit(self._frontier.next_entry(host), host, now)
        self._screen(visit, visit.entry)
        has_rules = host.robots and host.robots.is_fresh(now) and host.robots.record.read_at >= robots_since
        if self._config.obeys_robots and not (has_rules or visit.outcome or host.unreachable):
            self._errands.begin(host, visit.entry.url)
            return None
        host.taken.add(host.back.popleft().key)
        return visit

    def _screen(self, visit: Visit, entry: Entry) -> None:
        if entry.kind == "request":  # its own spider has judged it, and expects to hear of any failure
            visit.refusal = visit.host.unreachable
            return
        scope = self._ledger.scope
        if refusal := scope.refusal(entry.url, entry.depth, filtered=entry.kind == "page"):
            visit.end("excluded", "forgotten" if scope.forgets(entry.url) else "filter", refusal)
        elif 0 < self._config.url_length < len(entry.url):
            visit.end("failed", "limit", f"The URL's length is past the limit of {self._config.url_length}.")
        elif trap := trap_reason(entry, visit.host.record):
            visit.end("excluded", "trap", trap)
            visit.host.record.has_traps = True
            self._window.touch(visit.host)
        elif is_doubted(entry, visit.host.record):
            visit.end("unchanged", RESCHEDULED)
        elif visit.host.unreachable:
            cause, reason = visit.host.unreachable
            visit.end("excluded" if cause == "private" else "failed", cause, reason)

    def _is_out_of_hours(self, host: Host, now: float) -> bool:
        windows = (
            ("WEBMINE_HOURS", self._config.hours),
            ("Its Visit-time", host.robots and host.robots.hours),
        )
        for name, hours in windows:
            if hours and (opens_at := hours.opens_at(now)) > now:
                host.record.rest_until, host.record.rest_reason = opens_at, f"{name} is {hours}."
                self._window.touch(host)
                return True
        return False
