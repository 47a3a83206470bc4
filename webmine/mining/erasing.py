"""Taking forgotten pages out of all that lies beside the corpus: the findings and the click log."""

import json
import os
import re
import sqlite3
from collections.abc import Callable
from pathlib import Path

from webmine.corpus import Corpus
from webmine.database import JSON_LIST
from webmine.mining import findings
from webmine.mining.words import words_of

_PAGE_COLUMNS = (
    ("traffic", "page"),
    ("clicks", "source"),
    ("clicks", "target"),
    ("members", "page"),
    ("mentions", "page"),
)


def erase(corpus: Corpus, is_forgotten: Callable[[str], bool]) -> None:
    if (log := corpus.folder.clicks_file).exists():
        _blank_clicks(log, is_forgotten)
    if findings.findings_file(corpus.folder).exists():
        visited = corpus.db.execute("SELECT id, url FROM pages WHERE state != 'unknown'")
        pages = (json.dumps([page for page, url in visited if is_forgotten(url)]),)
        with findings.changing(corpus.folder) as db:
            topics = set(db.execute(f"SELECT topic FROM members WHERE page IN {JSON_LIST}", pages))
            for table, column in _PAGE_COLUMNS:
                db.execute(f"DELETE FROM {table} WHERE {column} IN {JSON_LIST}", pages)
            for (topic,) in topics:
                _rename(db, corpus, topic)


def _blank_clicks(path: Path, is_forgotten: Callable[[str], bool]) -> None:
    """With spaces, in place: a new file would lose the clicks that a server appends meanwhile."""
    with path.open("r+b") as log:
        for line in log:
            if (url := _url_in(line)) and is_forgotten(url):
                os.pwrite(log.fileno(), b" " * len(line.rstrip()), log.tell() - len(line))


def _url_in(line: bytes) -> str | None:
    """A pattern, not a JSON reader, since a full disk may have cut the line short."""
    found = re.search(rb'"url": ?("https?://(?:[^"\\]|\\.)*")', line)
    return json.loads(found[1]) if found else None


def _rename(db: sqlite3.Connection, corpus: Corpus, topic: int) -> None:
    """A topic keeps only the words that its remaining pages have, and goes if there are none."""
    words = db.execute("SELECT words FROM topics WHERE id = ?", (topic,)).fetchone()[0].split()
    unseen = set(words)
    for (page,) in db.execute("SELECT page FROM members WHERE topic = ?", (topic,)).fetchall():
        unseen.difference_update(*words_of([corpus.page(page)["title"], corpus.text(page)]))
        if not unseen:
            return
    if kept := [word for word in words if word not in unseen]:
        db.execute("UPDATE topics SET words = ? WHERE id = ?", (" ".join(kept), topic))
    else:
        db.execute("DELETE FROM topics WHERE id = ?", (topic,))
        db.execute("DELETE FROM members WHERE topic = ?", (topic,))
