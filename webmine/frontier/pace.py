"""How long a host rests: after an answer, after trouble, and outside its hours."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo

from webmine.dates import read_date
from webmine.errors import WebmineError
from webmine.frontier.entries import HostRecord

LONGEST_REST = 600.0
LONGEST_RETRY_AFTER = 7 * 86400.0
_SLOW_SECONDS = 2.0
_SLOW_FACTOR = 4


@dataclass(frozen=True, slots=True)
class Pace:
    """How long a host rests between two fetches, and how many may be open."""

    factor: float
    least: float
    most: float
    connections: int = 1
    per_address: int = 4  # across all hosts at one IP address; 0 for no cap

    def gap(self, fetch_seconds: float, crawl_delay: float) -> float:
        # The site's own request outranks our ceiling.
        return max(min(self.factor * fetch_seconds, self.most), self.least, crawl_delay)


PACES = {
    "polite": Pace(factor=5, least=1, most=30),
    "gentle": Pace(factor=10, least=15, most=60),
    "owner": Pace(factor=0, least=0, most=0, connections=8, per_address=0),
}


@dataclass(frozen=True, slots=True)
class Contact:
    """One exchange with a host, as far as its pace is concerned."""

    started: float
    ended: float
    trouble: str = ""  # a sentence, if the host is struggling or wants fewer requests
    retry_after: float = 0.0


def record_contact(record: HostRecord, contact: Contact, pace: Pace, crawl_delay: float) -> None:
    seconds = contact.ended - contact.started
    trouble = contact.trouble or _slowdown(record, seconds)
    record.gap = pace.gap(seconds, crawl_delay)
    record.next_contact = max(record.next_contact, contact.ended + max(record.gap, contact.retry_after))
    record.fetch_seconds += (seconds - record.fetch_seconds) / min(record.answers + 1, 8)
    record.answers += 1
    if contact.trouble:
        record.errors += 1
        record.last_error = contact.trouble
    # Requests that were already open when the rest began tell nothing new.
    is_news = contact.started >= record.rest_until
    if contact.retry_after:
        record.rest_reason = f"{trouble} It asked for a wait of {contact.retry_after:.0f} s (Retry-After)."
    elif trouble and is_news:
        record.rest_until = contact.ended + min(max(record.gap, 1) * 2**record.strikes, LONGEST_REST)
        record.strikes = min(record.strikes + 1, 10)
        record.rest_reason = trouble
    elif is_news and record.next_contact <= contact.ended + record.gap:
        record.strikes = max(record.strikes - 1, 0)
        record.rest_reason = ""


def _slowdown(record: HostRecord, seconds: float) -> str:
    if record.answers >= 3 and seconds > max(_SLOW_SECONDS, _SLOW_FACTOR * record.fetch_seconds):
        return f"Its answers have slowed to {seconds:.0f} s."
    return ""


def retry_after(value: str, server_date: str, now: float) -> float:
    """Seconds to wait. A date is read against the server's own clock, which may be off."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value.strip()):
        return min(float(value), LONGEST_RETRY_AFTER)
    until = read_date(value)
    return min(max(until - (read_date(server_date) or now), 0), LONGEST_RETRY_AFTER) if until else 0


@dataclass(frozen=True, slots=True)
class Hours:
    """A daily window, which may span midnight."""

    start: time
    end: time
    zone: tzinfo | None = UTC  # None is this machine's

    @classmethod
    def parse(cls, text: str) -> "Hours":
        found = re.fullmatch(
            r"\s*(\d\d?)(?::?([0-5]\d))?\s*-\s*(\d\d?)(?::?([0-5]\d))?\s*(UTC)?\s*", text, re.I
        )
        if not found or max(int(found[1]), int(found[3])) > 24:
            raise WebmineError(f"WEBMINE_HOURS is {text!r}. Write it as 22:00-06:00, or 22:00-06:00 UTC.")
        start, end = (time(int(found[at]) % 24, int(found[at + 1] or 0)) for at in (1, 3))
        return cls(start, end, UTC if found[5] else None)

    def opens_at(self, now: float) -> float:
        moment = datetime.fromtimestamp(now, self.zone)
        started, ended = moment.time() >= self.start, moment.time() >= self.end
        if (started and not ended) if self.start < self.end else (started or not ended):
            return now
        return (datetime.combine(moment, self.start, self.zone) + timedelta(days=started)).timestamp()

    def __str__(self) -> str:
        return f"{self.start:%H:%M}-{self.end:%H:%M}{' UTC' if self.zone else ''}"
