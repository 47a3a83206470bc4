"""Saved queries, each of which reports a new or changed matching page once."""

import sqlite3
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from statistics import fmean

from msgspec import msgpack
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.mining import findings
from webmine.records import Fingerprint, iso_time
from webmine.search import Searcher

_NEUTRAL = 0.05  # VADER's own threshold
_Match = tuple[sqlite3.Row, Callable[[], str]]  # a page, and how to get its passage


@dataclass(frozen=True, slots=True)
class Mention:
    url: str
    title: str
    kind: str  # new or changed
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
    with findings.changing(folder) as db, Searcher(folder) as searcher:
        for query in map(_tidy, remove):
            if not (
                found := db.execute("DELETE FROM alerts WHERE query = ? RETURNING id", (query,)).fetchall()
            ):
                raise WebmineError(f"No alert has the query {query!r}. `webmine alerts --list` shows them.")
            db.execute("DELETE FROM mentions WHERE alert = ?", found[0])
        for query in map(_tidy, add):
            if not any(map(str.isalnum, query)):
                raise WebmineError(f"{query!r} has no word to watch for. Give --add a search query.")
            searcher.matching(query)  # a query that search refuses would stop every later check
            db.execute("INSERT OR IGNORE INTO alerts (query) VALUES (?)", (query,))


@contextmanager
def checked(folder: Folder, *, look: bool) -> Iterator[list[Alert]]:
    """Every alert, with its news if `look`. They count as reported only if the block ends well."""
    with findings.changing(folder) as db, Corpus(folder) as corpus, Searcher(folder) as searcher:
        alerts = []
        for alert, query in db.execute("SELECT id, query FROM alerts ORDER BY id").fetchall():
            news = list(_news(db, corpus, alert, _matches(corpus, searcher, query))) if look else []
            alerts.append(Alert(query, news, _history(db, corpus, alert)))
        yield alerts


def _matches(corpus: Corpus, searcher: Searcher, query: str) -> Iterator[_Match]:
    """A page whose text is newer than the index waits for the next check."""
    searcher.require_index()
    cursor = corpus.value("SELECT coalesce(max(id), 0) FROM changes")
    behind = {page for (page,) in corpus.db.execute("SELECT page FROM marks WHERE content")}
    matching = set(searcher.matching(query).tolist())
    for page_id in sorted(matching - behind):
        page = corpus.rows(
            "SELECT id, url, title, language, changed_at, duplicate_of, fingerprint"
            " FROM pages JOIN contents USING (id) WHERE id = ? AND searchable"
            " AND NOT EXISTS (SELECT 1 FROM changes WHERE page = pages.id AND changes.id > ?)",
            page_id,
            cursor,
        ).fetchone()
        if page and page["duplicate_of"] not in matching:
            yield page, partial(searcher.passage, page_id, query)


def _news(db: sqlite3.Connection, corpus: Corpus, alert: int, matches: Iterator[_Match]) -> Iterator[Mention]:
    past = db.execute(
        "SELECT page, content FROM mentions WHERE alert = ? ORDER BY page, at", (alert,)
    ).fetchall()
    latest, reported_at = dict(past), {content: page for page, content in past if content}
    for page, find_passage in matches:
        content = msgpack.decode(page["fingerprint"], type=Fingerprint).exact
        is_new = page["id"] not in latest
        if is_new and (source := reported_at.get(content)):
            if not _is_live(corpus, source):  # it has moved here
                moved = (page["id"], alert, source)
                db.execute("UPDATE mentions SET page = ? WHERE alert = ? AND page = ?", moved)
            continue
        if content == latest.get(page["id"]):
            continue
        passage = find_passage()
        sentiment = (
            _lexicon().polarity_scores(passage)["compound"] if page["language"] in ("", "en") else None
        )
        row = (alert, page["id"], page["changed_at"], content, sentiment)
        db.execute("INSERT OR REPLACE INTO mentions VALUES (?, ?, ?, ?, ?)", row)
        kind, at = "new" if is_new else "changed", iso_time(page["changed_at"])
        yield Mention(page["url"], page["title"], kind, at, passage, sentiment, _tone(sentiment))


def _history(db: sqlite3.Connection, corpus: Corpus, alert: int) -> list[Day]:
    days = defaultdict(list)
    for page, date, sentiment in db.execute(
        "SELECT page, date(at, 'unixepoch'), sentiment FROM mentions WHERE alert = ?", (alert,)
    ):
        if _is_live(corpus, page):
            days[date].append(sentiment)
    return [Day(date, len(days[date]), _mean(days[date])) for date in sorted(days)]


def _is_live(corpus: Corpus, page: int) -> bool:
    return bool(corpus.value("SELECT state IN ('indexed', 'duplicate') FROM pages WHERE id = ?", page))


def _mean(sentiments: list[float | None]) -> float | None:
    known = [sentiment for sentiment in sentiments if sentiment is not None]
    return round(fmean(known), 4) if known else None


def _tone(sentiment: float | None) -> str | None:
    if sentiment is None:
        return None
    return "neutral" if abs(sentiment) < _NEUTRAL else "positive" if sentiment > 0 else "negative"


def _tidy(query: str) -> str:
    return " ".join(query.split())


@cache
def _lexicon() -> SentimentIntensityAnalyzer:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # its use of codecs.open
        return SentimentIntensityAnalyzer()
