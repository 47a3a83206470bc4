"""What the dashboard shows: the store says what is happening, and the corpus what has happened."""

import heapq
import sqlite3
import time
from dataclasses import dataclass
from typing import Any

from webmine import standing
from webmine.corpus import Corpus
from webmine.frontier.entries import Entry, HostRecord
from webmine.store.interface import Store
from webmine.web.charts import Timeline, timeline
from webmine.web.reading import Excerpt, Paging

RESULTS = ("fetched", "unchanged", "redirected", "excluded", "failed", "gone")
HOSTS_SHOWN = 50
PAGES_LISTED = 50
_NEXT_SHOWN = 8
_RATE_SECONDS = 30
_HOUR = 3600


@dataclass(frozen=True, slots=True)
class HostRow:
    record: HostRecord
    pending: int
    is_resting: bool
    failed: int  # URLs, whereas the record's errors are signs of a host in trouble


@dataclass(frozen=True, slots=True)
class Dashboard:
    status: dict[str, Any]  # as `webmine status` gives it
    is_fleet: bool
    latest_visit: int | None
    rate: float  # visits a second, lately
    last_hour: Timeline | None
    whole_crawl: Timeline | None  # unless the last hour is the whole crawl
    causes: list[sqlite3.Row]
    never_queued: int  # links that the scope or a filter refused; only the store has them
    hosts: Excerpt[HostRow]
    upcoming: list[Entry]

    @property
    def is_running(self) -> bool:
        return bool(self.status["workers"])

    @property
    def seconds_left(self) -> float | None:
        """For the queue as it stands; it grows as links are found."""
        return self.status["queued"] / self.rate if self.is_running and self.rate else None


def read_dashboard(corpus: Corpus, store: Store, host_filter: str = "") -> Dashboard:
    now = time.time()
    activity = corpus.db.execute("SELECT at, result, count FROM activity ORDER BY at").fetchall()
    latest = activity[-1][0] if activity else None
    recent = [event for event in activity if event[0] >= activity[-1][0] - _HOUR]
    every_host = list(store.hosts())
    hosts = _hosts(corpus, every_host, host_filter.strip().lower(), now)
    return Dashboard(
        status=standing.status(corpus, store, every_host),
        is_fleet=store.is_shared,
        latest_visit=latest,
        rate=_rate(recent, now),
        last_hour=timeline(recent, RESULTS) if recent else None,
        whole_crawl=timeline(activity, RESULTS, _HOUR) if len(activity) > len(recent) else None,
        causes=corpus.rows(
            "SELECT state, cause, count(*) AS count, min(reason) AS example FROM pages"
            " WHERE state IN ('excluded', 'failed', 'gone') GROUP BY state, cause ORDER BY count DESC"
        ).fetchall(),
        never_queued=store.counts().get("filtered", 0),
        hosts=hosts,
        upcoming=_upcoming(store, hosts.rows),
    )


def _rate(activity: list[tuple[int, str, int]], now: float) -> float:
    lately = [(at, count) for at, _, count in activity if at >= now - _RATE_SECONDS]
    if not lately:
        return 0.0
    start = max(activity[0][0], now - _RATE_SECONDS)
    return sum(count for _, count in lately) / max(now - start, 1)


def _hosts(
    corpus: Corpus, every_host: list[tuple[HostRecord, int]], wanted: str, now: float
) -> Excerpt[HostRow]:
    """Those that need a look come first: resting, then in trouble, then the busiest."""

    def is_resting(record: HostRecord) -> bool:
        return bool(record.rest_reason) and record.wakes_at > now

    hosts = [(record, pending) for record, pending in every_host if wanted in record.host]
    first = heapq.nlargest(
        HOSTS_SHOWN, hosts, key=lambda it: (is_resting(it[0]), it[0].errors, it[1], it[0].answers)
    )
    failed = "SELECT count(*) FROM pages WHERE state = 'failed' AND site = ?"
    rows = [HostRow(it, count, is_resting(it), corpus.value(failed, _site(it.host))) for it, count in first]
    return Excerpt(rows, len(hosts))


def _site(host: str) -> str:
    return host.removesuffix(":443").removesuffix(":80")


def _upcoming(store: Store, hosts: list[HostRow]) -> list[Entry]:
    waiting = sorted((row.record for row in hosts if row.pending), key=lambda record: record.wakes_at)
    names = [record.host for record in waiting[:_NEXT_SHOWN]]
    queues = store.pending(names, -(-_NEXT_SHOWN // len(names))) if names else {}
    return [entry for queue in queues.values() for entry in queue][:_NEXT_SHOWN]


def list_pages(corpus: Corpus, state: str, cause: str, number: int) -> tuple[list[sqlite3.Row], Paging]:
    """The URLs behind one of the dashboard's counts."""
    where, values = ("state = ? AND cause = ?", (state, cause)) if cause else ("state = ?", (state,))
    paging = Paging(number, PAGES_LISTED, corpus.value(f"SELECT count(*) FROM pages WHERE {where}", *values))
    listed = f"SELECT id FROM pages WHERE {where} ORDER BY site, id LIMIT ? OFFSET ?"
    rows = corpus.rows(
        f"SELECT * FROM pages WHERE id IN ({listed}) ORDER BY site, id", *values, paging.size, paging.offset
    )
    return rows.fetchall(), paging
