"""Where one URL, or the whole crawl, stands: the corpus and the store read together."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.frontier.entries import Entry, HostRecord
from webmine.frontier.partitions import PARTITIONS
from webmine.records import iso_time
from webmine.store.interface import Store
from webmine.urls import key_of, typed_url
from webmine.worker.shared_scope import stored_scope

STATES = ("indexed", "duplicate", "pending", "redirected", "excluded", "failed", "gone")
_SLIPS = 2
_RESTING_SHOWN = 20
_LONGEST_USUAL_GAP = 30


@dataclass(frozen=True, slots=True)
class Standing:
    url: str
    state: str
    reason: str


def why(corpus: Corpus, store: Store, typed: str) -> Standing:
    url = typed_url(typed)
    if url is None:
        raise WebmineError(f"{typed!r} is not a web address. Give one such as https://example.com/page.")
    page = corpus.find(url)
    if page and page["state"] != "unknown":
        return Standing(url, page["state"], _page_reason(corpus, page))
    if entry := store.entries([key_of(url)]).get(key_of(url)):
        return Standing(url, *_entry_standing(store, entry))
    scope = stored_scope(store)
    if refusal := scope.forgets(url):
        return Standing(url, "excluded", refusal)
    if page:
        if corpus.value("SELECT min(nofollow) FROM links WHERE target = ?", page["id"]):
            return Standing(url, "excluded", "Every link to it is marked nofollow.")
        if refusal := scope.refusal(url, 0):
            return Standing(url, "excluded", refusal)
    return Standing(url, "unknown", "No seed, sitemap or crawled page leads to it.")


def nearest_url(corpus: Corpus, typed: str) -> str | None:
    """For one that is unknown: a visited URL that ends with what was typed, or is a slip or two from it."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    urls = [url for (url,) in corpus.db.execute("SELECT url FROM pages WHERE state != 'unknown'")]
    if endings := [url for url in urls if url.endswith(f"/{typed.lstrip('/')}")]:
        return min(endings, key=len)
    found = process.extractOne(typed_url(typed), urls, scorer=OSA.distance, score_cutoff=_SLIPS)
    return found[0] if found else None


def why_nothing_is_indexed(corpus: Corpus, store: Store) -> str:
    """What became of the first seed, at the end of its redirects."""
    seed = next(iter(stored_scope(store).seeds), None)
    if seed is None:
        return "The crawl has no seeds."
    if page := corpus.find(seed):
        seed = corpus.page(corpus.credited(page["id"]))["url"]
    return f"{seed}: {why(corpus, store, seed).reason}"


def _page_reason(corpus: Corpus, page: sqlite3.Row) -> str:
    if page["state"] == "duplicate":
        original = corpus.page(page["duplicate_of"])["url"]
        if page["exact_copy"]:
            return f"It has the same content as {original}, which is shown in its place."
        return f"It is nearly the same as {original}, so the two show as one result."
    if page["state"] == "indexed":
        trouble = f" The latest visit failed: {page['reason']}" if page["cause"] else ""
        return f"It was fetched at {iso_time(page['fetched_at'])}.{trouble}"
    if page["state"] == "redirected" and corpus.page(corpus.credited(page["id"]))["redirect_to"]:
        return f"{page['reason']} and from there in a loop."
    return page["reason"]


def _entry_standing(store: Store, entry: Entry) -> tuple[str, str]:
    if entry.pending:
        record, _ = store.host_states([entry.host])[entry.host]
        rest = f" {rest_of(record)}" if _is_resting(record, time.time()) else ""
        attempt = f" Its latest attempt failed: {entry.reason}" if entry.attempts else ""
        return "pending", f"It is waiting for its turn.{attempt}{rest}"
    if entry.state in ("fetched", "unchanged"):
        return "pending", "It was fetched, and is waiting for the indexer. Run `webmine index`."
    return "excluded" if entry.state in ("filtered", "absent") else entry.state, entry.reason


def rest_of(record: HostRecord) -> str:
    reason = record.rest_reason or f"Its Crawl-delay or the pace sets a gap of {record.gap:.0f} s."
    return f"{record.host} is resting until {iso_time(record.wakes_at)}. {reason}"


def resting_hosts(hosts: Iterable[tuple[HostRecord, int]]) -> list[dict[str, Any]]:
    """The first few hosts whose pending URLs wait on more than the usual gap."""
    now = time.time()
    resting = (
        {"host": record.host, "pending": pending, "reason": rest_of(record)}
        for record, pending in hosts
        if pending and _is_resting(record, now)
    )
    return list(islice(resting, _RESTING_SHOWN))


def _is_resting(record: HostRecord, now: float) -> bool:
    return record.wakes_at > (now if record.rest_reason else now + _LONGEST_USUAL_GAP)


def status(corpus: Corpus, store: Store, hosts: list[tuple[HostRecord, int]] | None = None) -> dict[str, Any]:
    states = Counter(dict(corpus.db.execute("SELECT state, count(*) FROM pages GROUP BY state")))
    stored = store.counts()
    states.update(pending=stored.get("new", 0), excluded=stored.get("filtered", 0))
    hosts = list(store.hosts()) if hosts is None else hosts
    workers = store.workers()
    return {
        "states": {state: states[state] for state in STATES},
        "queued": sum(pending for _, pending in hosts),
        "hosts": len(hosts),
        "resting": resting_hosts(hosts),
        "workers": [{"name": it.name, "partitions": it.partitions, "note": it.note} for it in workers],
        "partitions": {"total": PARTITIONS, "owned": sum(worker.partitions for worker in workers)},
        "backlog_bytes": store.backlog(),
    }


def missing_fleet(corpus: Corpus) -> str:
    """What to say if a fleet filled this folder and no Redis was named, so that its queue is out of sight."""
    journals = [name for (name,) in corpus.db.execute("SELECT name FROM facts WHERE name GLOB 'cursor:*'")]
    if corpus.folder.redis_url or not journals or "cursor:sqlite" in journals:
        return ""
    return (
        f"A fleet filled {corpus.folder.path}, and its queue is in {journals[0].removeprefix('cursor:')}."
        " Name that Redis in WEBMINE_REDIS_URL."
    )


def require_store(folder: Folder) -> None:
    with Corpus(folder) as corpus:
        if message := missing_fleet(corpus):
            raise WebmineError(message)
