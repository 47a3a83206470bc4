"""The fetches that come before a host's pages: robots.txt, where it redirects, and tdmrep.json.

Each waits for its turn at the host that it goes to, as a page would.
"""

from collections.abc import Callable
from dataclasses import dataclass

from webmine.frontier.entries import Entry, RobotsRecord
from webmine.frontier.mercator import Host
from webmine.frontier.pace import LONGEST_REST
from webmine.frontier.revisit import SITEMAP_PRIORITY
from webmine.frontier.robots import MOST_REDIRECTS, SIZE_LIMIT, TDMREP_PATH, RobotsRules, robots_text
from webmine.urls import host_of, origin_of, resolve, site_of
from webmine.worker.answers import REDIRECTS, UNREACHABLE, Answer, Failure, status_reason
from webmine.worker.config import Config
from webmine.worker.visit import Lead, Visit
from webmine.worker.window import Window

_ATTEMPTS = 5
_CHECK = "check"  # any other errand's key is the host whose rules it is for
_STRIKES_BEFORE_CHECK = 5
_SITEMAPS_TAKEN = 1000


@dataclass(slots=True)
class _Reading:
    """One host's rules, while they are being read."""

    host: Host
    origin: str
    attempts: int = 0
    hops: int = 0
    rules: RobotsRecord | None = None  # once robots.txt is in


class Errands:
    def __init__(self, config: Config, window: Window, found: Callable[[list[Lead]], None]) -> None:
        self._config = config
        self._window = window
        self._found = found
        self._readings: dict[str, _Reading] = {}

    def begin(self, host: Host, page_url: str) -> None:
        host.awaits_robots = True
        reading = self._readings[host.name] = _Reading(host, origin_of(page_url))
        self._send(reading, f"{reading.origin}/robots.txt")

    def watch(self, visit: Visit) -> None:
        """A run of 500s may be a few broken pages, not a host in trouble. A page that worked will tell."""
        host, status = visit.host, visit.outcome.status if visit.outcome else 0
        if status == 200:
            host.sound_url = visit.entry.url
        elif (
            status == 500
            and host.record.strikes >= _STRIKES_BEFORE_CHECK
            and host.sound_url
            and not host.errands
        ):
            self._window.send_errand(Entry(_CHECK, host.sound_url, host.name))

    def finish(self, errand: Entry, result: Answer | Failure, now: float) -> None:
        if errand.key == _CHECK and isinstance(result, Answer) and result.status == 200:
            self._window.hosts[errand.host].record.strikes = 0
        reading = self._readings.get(errand.key)
        if reading is None or self._window.hosts.get(errand.key) is not reading.host:
            return None  # the host has left the frontier since
        if isinstance(result, Answer) and result.status in REDIRECTS and reading.hops < MOST_REDIRECTS:
            target = result.location(errand.url)
            if target and (reading.rules is None or host_of(target) == reading.host.name):
                reading.hops += 1
                return self._send(reading, target)
        is_read = isinstance(result, Answer) and 200 <= result.status < 300
        body = result.body if isinstance(result, Answer) and is_read else b""
        if reading.rules:
            reading.rules.tdmrep = body[:SIZE_LIMIT].decode(errors="replace") if b"tdm-" in body else ""
            return self._adopt(reading, reading.rules)
        if isinstance(result, Failure):
            return self._retry(reading, result, now)
        if result.status == 429 or result.status >= 500:
            return self._retry(reading, Failure("http", status_reason(result.status), _ATTEMPTS), now)
        return self._read(reading, body, "read" if is_read else f"none ({result.status})", now)

    def _send(self, reading: _Reading, url: str) -> None:
        self._window.send_errand(Entry(reading.host.name, url, host_of(url), via=[f"{reading.origin}/"]))

    def _read(self, reading: _Reading, body: bytes, summary: str, now: float) -> None:
        host, reading.rules, reading.hops = reading.host, RobotsRecord(now, robots_text(body)), 0
        host.record.robots = summary
        if host.robots and host.robots.record.text != reading.rules.text:
            host.record.notes["rules_changed_at"] = now  # the next plan judges its URLs again
        host.robots = RobotsRules(reading.rules, self._config.agent)
        host.record.gap = max(host.record.gap, host.crawl_delay)
        host.record.next_contact = max(host.record.next_contact, now + host.crawl_delay)
        tdmrep = reading.origin + TDMREP_PATH
        # With a long Crawl-delay each run gets one request, and the rules must outlast the run.
        if (
            self._config.keeps_pages
            and host.robots.allows(tdmrep)
            and host.crawl_delay < self._config.patience
        ):
            self._window.touch(host)
            self._send(reading, tdmrep)
        else:
            self._adopt(reading, reading.rules)

    def _adopt(self, reading: _Reading, record: RobotsRecord) -> None:
        rules = reading.host.robots = RobotsRules(record, self._config.agent)
        self._window.save_robots(reading.host, record)
        self._end(reading)
        if self._config.keeps_pages:
            named = filter(None, (resolve(url, reading.origin) for url in rules.sitemaps[:_SITEMAPS_TAKEN]))
            leads = [Lead(url, SITEMAP_PRIORITY, 0, "sitemap", "sitemap") for url in named]
            guess = f"{reading.origin}/sitemap.xml"
            if all(site_of(lead.url) != site_of(guess) for lead in leads):  # others may be out of scope
                leads.append(Lead(guess, SITEMAP_PRIORITY, 0, "sitemap", "probe"))
            self._found(leads)

    def _retry(self, reading: _Reading, failure: Failure, now: float) -> None:
        host, record = reading.host, reading.host.record
        was_redirected = reading.hops > 0
        reading.attempts, reading.hops = reading.attempts + 1, 0
        record.robots = "unreadable"
        record.rest_reason = f"Its robots.txt cannot be read, so nothing may be fetched. {failure.reason}"
        self._window.touch(host)
        # The resolver has made its own attempts, and a certificate does not mend itself in seconds.
        if reading.attempts < failure.attempts and failure.cause not in ("dns", "tls"):
            record.rest_until = max(record.rest_until, now + 2 ** (reading.attempts - 1))
            return self._send(reading, f"{reading.origin}/robots.txt")
        is_absent = failure.cause in UNREACHABLE or (failure.cause == "private" and not was_redirected)
        if is_absent and host.robots is None:
            host.unreachable = failure.cause, failure.reason
            record.rest_until = record.next_contact = record.strikes = 0
        else:
            record.rest_until = now + LONGEST_REST
        return self._end(reading)

    def _end(self, reading: _Reading) -> None:
        reading.host.awaits_robots = False
        self._window.touch(reading.host)
        del self._readings[reading.host.name]
