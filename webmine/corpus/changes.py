"""What is new, changed or gone since a given time, with the difference in each page's text."""

import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from itertools import islice
from typing import Literal

from webmine.corpus.corpus import Corpus
from webmine.dates import read_date
from webmine.errors import WebmineError
from webmine.packing import decompress

Kind = Literal["new", "changed", "gone"]

_COMPARED_LINES = 2000  # difflib's time grows with their square
_UNITS = {
    name: seconds
    for seconds, names in (
        (1, "s sec second"),
        (60, "m min minute"),
        (3600, "h hr hour"),
        (86400, "d day"),
        (7 * 86400, "w week"),
    )
    for name in names.split()
}
_SPAN = re.compile(r"(\d{1,9}(?:\.\d+)?) *([a-z]+?)s?(?: ago)?")


@dataclass(frozen=True, slots=True)
class Change:
    """The sum of all that happened to one page in the period."""

    url: str
    kind: Kind
    at: float  # when the latest of it was seen
    title: str
    reason: str  # why it is gone
    diff: list[str]  # lines that start with "-", "+" or, around those, a space; "@@" parts the passages


def read_since(text: str, now: float) -> float:
    """A span back from now, such as `1d`, or a date."""
    if (span := _SPAN.fullmatch(text.strip().lower())) and span[2] in _UNITS:
        return now - float(span[1]) * _UNITS[span[2]]
    if re.match(r"\s*\d{4}[-/]", text) and (moment := read_date(text)) is not None:
        return moment
    raise WebmineError(
        f"--since is {text!r}. Give a span such as 30m, 12h, 1d or 2w, or a date as 2026-01-31."
    )


def changes_since(corpus: Corpus, since: float, *, diffs: bool = True) -> Iterator[Change]:
    """The latest first. Pages that were forgotten on request are not mentioned."""
    rows = corpus.rows(
        "SELECT page, url, title, state, reason, noarchive, first, latest,"
        " (SELECT kind FROM changes WHERE id = first) AS first_kind"
        " FROM (SELECT page, min(id) AS first, max(at) AS latest FROM changes WHERE at >= ? GROUP BY page)"
        " JOIN pages ON pages.id = page WHERE cause != 'forgotten' ORDER BY latest DESC",
        since,
    )
    for row in rows:
        is_live = row["state"] in ("indexed", "duplicate")
        kind: Kind = "gone" if not is_live else "new" if row["first_kind"] == "new" else "changed"
        diff = _page_diff(corpus, row) if diffs and is_live and not row["noarchive"] else []
        yield Change(row["url"], kind, row["latest"], row["title"], "" if is_live else row["reason"], diff)


def _page_diff(corpus: Corpus, row: sqlite3.Row) -> list[str]:
    """From the oldest text that the period replaced."""
    old = corpus.value(
        "SELECT old_text FROM changes WHERE page = ? AND id >= ? AND old_text NOT NULL ORDER BY id LIMIT 1",
        row["page"],
        row["first"],
    )
    return text_diff(decompress(old).decode(), corpus.text(row["page"])) if old else []


def text_diff(old: str, new: str) -> list[str]:
    before, after = old.splitlines(), new.splitlines()
    start = max(_shared_lines(before, after) - 1, 0)
    before, after = before[start:], after[start:]
    if (end := _shared_lines(before[::-1], after[::-1]) - 1) > 0:
        before, after = before[:-end], after[:-end]
    if max(len(before), len(after)) > _COMPARED_LINES:
        had, has = set(before), set(after)
        return [f"-{it}" for it in before if it not in has] + [f"+{it}" for it in after if it not in had]
    lines = islice(unified_diff(before, after, n=1, lineterm=""), 3, None)  # past the file names
    return ["@@" if line.startswith("@@") else line for line in lines]


def _shared_lines(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (left, right) in pairs if left != right), min(len(one), len(other)))
