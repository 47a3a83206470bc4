"""All that the crawl knows of one URL."""

import json
import sqlite3
from collections import Counter
from dataclasses import dataclass

from webmine.corpus import Corpus
from webmine.corpus.changes import text_diff
from webmine.database import JSON_LIST
from webmine.packing import decompress
from webmine.web.reading import Excerpt, Paging

IN_LINKS_READ = 5000  # a front page may have one from every page of the crawl
IN_LINKS_SHOWN = 10
COPIES_SHOWN = 50
TEXT_SHOWN = 200_000  # characters
_ANCHORS_SHOWN = 12
_DIFF_LINES_SHOWN = 200


@dataclass(frozen=True, slots=True)
class InLinks:
    total: int
    rows: list[sqlite3.Row]  # links in the main content first, then by the PageRank of their source
    paging: Paging
    anchors: list[tuple[str, int]]  # the commonest texts


@dataclass(frozen=True, slots=True)
class CachedText:
    blocks: list[tuple[str, bool]]  # each with whether it is a heading
    left_out: int  # characters


@dataclass(frozen=True, slots=True)
class History:
    changes: list[sqlite3.Row]  # the latest first
    opened: int  # the id of the change whose difference is shown, or 0
    diff: Excerpt[str]


@dataclass(frozen=True, slots=True)
class PageView:
    page: sqlite3.Row
    pagerank: float | None
    out_links: int
    in_links: InLinks
    text: CachedText | None
    leads_to: sqlite3.Row | None  # where it redirects, or the original that it copies
    copies: Excerpt[sqlite3.Row]
    visits: list[sqlite3.Row]
    history: History


def read_page_view(corpus: Corpus, page: sqlite3.Row, links_page: int = 1, change: int = 0) -> PageView:
    page_id, onward = page["id"], page["redirect_to"] or page["duplicate_of"]
    is_cached = page["state"] in ("indexed", "duplicate") and not page["noarchive"]
    return PageView(
        page=page,
        pagerank=corpus.value("SELECT pagerank FROM ranks WHERE page = ?", page_id),
        out_links=corpus.value("SELECT count(*) FROM links WHERE source = ?", page_id),
        in_links=_in_links(corpus, page_id, links_page),
        text=_cached_text(corpus, page_id) if is_cached else None,
        leads_to=corpus.page(onward) if onward else None,
        copies=copies_of(corpus, page["duplicate_of"] or page_id, COPIES_SHOWN, but=page_id),
        visits=corpus.rows("SELECT * FROM visits WHERE page = ? ORDER BY at DESC", page_id).fetchall(),
        history=_history(corpus, page_id, change, is_cached),
    )


def copies_of(corpus: Corpus, original: int, limit: int, but: int = 0) -> Excerpt[sqlite3.Row]:
    copies = "FROM pages WHERE duplicate_of = ? AND id != ?"
    rows = corpus.rows(f"SELECT url, title, exact_copy {copies} LIMIT ?", original, but, limit)
    return Excerpt(rows.fetchall(), corpus.value(f"SELECT count(*) {copies}", original, but))


def _in_links(corpus: Corpus, page_id: int, number: int) -> InLinks:
    """With those of the URLs that redirect here, and of its exact copies."""
    targets = json.dumps(corpus.lenders(page_id))
    links = corpus.rows(
        "SELECT source, target, context, nofollow, text"
        f" FROM (SELECT * FROM links WHERE target IN {JSON_LIST} LIMIT {IN_LINKS_READ})"
        " LEFT JOIN ranks ON page = source ORDER BY nofollow, context != 'body', pagerank DESC, source",
        targets,
    ).fetchall()
    paging = Paging(number, IN_LINKS_SHOWN, len(links))
    rows = [
        corpus.rows(
            "SELECT holder.url, holder.title, context, nofollow, text, iif(target = ?3, NULL, via.url) AS via"
            " FROM links JOIN pages AS holder ON holder.id = source JOIN pages AS via ON via.id = target"
            " WHERE source = ?1 AND target = ?2",
            link["source"],
            link["target"],
            page_id,
        ).fetchone()
        for link in links[paging.offset : paging.offset + paging.size]
    ]
    texts = Counter(text for link in links for text in link["text"].split("\n") if text)
    total = corpus.value(f"SELECT count(*) FROM links WHERE target IN {JSON_LIST}", targets)
    return InLinks(total, rows, paging, texts.most_common(_ANCHORS_SHOWN))


def _cached_text(corpus: Corpus, page_id: int) -> CachedText:
    text = corpus.text(page_id)
    headings = set(corpus.value("SELECT headings FROM contents WHERE id = ?", page_id).split("\n"))
    blocks = [(block, block in headings) for block in text[:TEXT_SHOWN].split("\n") if block]
    return CachedText(blocks, max(len(text) - TEXT_SHOWN, 0))


def _history(corpus: Corpus, page_id: int, wanted: int, is_cached: bool) -> History:
    """Comparing texts is slow, so one change is open at a time: the wanted one, or else the latest."""
    changes = corpus.rows(
        "SELECT id, at, kind, iif(?, old_text, NULL) AS old_text FROM changes"
        " WHERE page = ? ORDER BY id DESC",
        is_cached,
        page_id,
    ).fetchall()
    kept = [change for change in changes if change["old_text"]]
    if not kept:
        return History(changes, 0, Excerpt([], 0))
    at = next((at for at, change in enumerate(kept) if change["id"] == wanted), 0)
    after = decompress(kept[at - 1]["old_text"]).decode() if at else corpus.text(page_id)
    lines = text_diff(decompress(kept[at]["old_text"]).decode(), after)
    return History(changes, kept[at]["id"], Excerpt.of(lines, _DIFF_LINES_SHOWN))
