"""Saved queries, each of which reports a new or changed matching page once."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from typing import Literal

from msgspec import msgpack
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.mining import findings
from webmine.records import Fingerprint
from webmine.search import Searcher
from webmine.standing import iso_time

_NEUTRAL = 0.05  # VADER's own threshold


@dataclass(frozen=True, slots=True)
class Mention:
    url: str
    title: str
    kind: Literal["new", "changed"]
    at: str
    passage: str
    sentiment: float | None  # from -1 to 1; the lexicon is English, so other languages have none
    tone: str | None


@dataclass(frozen=True, slots=True)
class Day:
    date: str
    mentions: int
    sentiment: float | None


@dataclass(frozen=True, slots=True)
class Alert:
    query: str
    mentions: list[Mention]  # those not reported before
    history: list[Day]


def change_queries(folder: Folder, add: list[str], remove: list[str]) -> None:
    with findings.changing(folder) as db:
        for query in map(_tidy, remove):
            if not (
                found := db.execute("DELETE FROM alerts WHERE query = ? RETURNING id", (query,)).fetchall()
            ):
                raise WebmineError(f"No alert has the query {query!r}. `webmine alerts --list` shows them.")
            db.execute("DELETE FROM mentions WHERE alert = ?", found[0])
        for query in map(_tidy, add):
            if not any(map(str.isalnum, query)):
                raise WebmineError(f"{query!r} has no word to watch for. Give --add a search query.")
            Searcher(folder).matching(query)  # a query that search refuses would stop every later check
            db.execute("INSERT OR IGNORE INTO alerts (query) VALUES (?)", (query,))


@contextmanager
def checked(folder: Folder, *, look: bool) -> Iterator[list[Alert]]:
    """Every alert, with its news if `look`. They count as reported only if the block ends well."""
    with findings.changing(folder) as db, Corpus(folder) as corpus:
        # The corpus is read as it was before the index was opened, so an unmarked page is in that index.
        corpus.db.executescript("BEGIN; SELECT count(*) FROM facts")
        saved = db.execute("SELECT id, query FROM alerts ORDER BY id").fetchall()
        searcher = Searcher(folder) if look and saved else None
        alerts = []
        for alert, query in saved:
            news = list(_news(db, corpus, searcher, alert, query)) if searcher else []
            alerts.append(Alert(query, news, _history(db, corpus, alert)))
        yield alerts


def _news(
    db: sqlite3.Connection, corpus: Corpus, searcher: Searcher, alert: int, query: str
) -> Iterator[Mention]:
    latest = dict(
        db.execute("SELECT page, content FROM mentions WHERE alert = ? ORDER BY page, at", (alert,))
    )
    reported = set(latest.values())
    matching = set(map(int, searcher.matching(query)))
    for page_id in sorted(matching):
        # A marked page waits for the next check: the index has matched an older text of it.
        page = corpus.rows(
            "SELECT url, title, language, changed_at, duplicate_of, fingerprint"
            " FROM pages JOIN contents USING (id) WHERE id = ? AND searchable"
            " AND NOT EXISTS (SELECT 1 FROM marks WHERE page = id AND content)",
            page_id,
        ).fetchone()
        if page is None or page["duplicate_of"] in matching:
            continue
        content = msgpack.decode(page["fingerprint"], type=Fingerprint).exact
        has_moved = page_id not in latest and content and content in reported
        if has_moved or content == latest.get(page_id):
            continue
        passage = searcher.passage(page_id, query)
        sentiment = (
            _lexicon().polarity_scores(passage)["compound"] if page["language"] in ("", "en") else None
        )
        row = (alert, page_id, page["changed_at"], content, sentiment)
        db.execute("INSERT OR REPLACE INTO mentions VALUES (?, ?, ?, ?, ?)", row)
        kind: Literal["new", "changed"] = "changed" if page_id in latest else "new"
        at = iso_time(page["changed_at"])
        yield Mention(page["url"], page["title"], kind, at, passage, sentiment, _tone(sentiment))


def _history(db: sqlite3.Connection, corpus: Corpus, alert: int) -> list[Day]:
    days = defaultdict(list)
    for page, date, sentiment in db.execute(
        "SELECT page, date(at, 'unixepoch'), sentiment FROM mentions WHERE alert = ?", (alert,)
    ):
        if corpus.value("SELECT state IN ('indexed', 'duplicate') FROM pages WHERE id = ?", page):
            days[date].append(sentiment)
    return [Day(date, len(days[date]), _mean(days[date])) for date in sorted(days)]


def _mean(sentiments: list[float | None]) -> float | None:
    known = [sentiment for sentiment in sentiments if sentiment is not None]
    return round(fmean(known), 4) if known else None


def _tone(sentiment: float | None) -> str | None:
    if sentiment is None:
        return None
    return "neutral" if abs(sentiment) < _NEUTRAL else "positive" if sentiment > 0 else "negative"


def _tidy(query: str) -> str:
    return " ".join(query.split())


_lexicon = cache(SentimentIntensityAnalyzer)
