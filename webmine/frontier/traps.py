"""Endless URL spaces, recognised by what they fail to give: new content.

A page with nothing new is barren, and has a weight that says how suspicious that is. Weights add up along a
chain of links, over the pages of one URL shape, and over the host. New content takes weight off again, so a
listing with no words of its own lives on the pages that it leads to. Only URLs found on barren pages are ever
cut, so whatever a real page links to is fetched.
"""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from webmine.frontier.entries import Entry, HostRecord
from webmine.urls import path_of

COPY_UNDER_A_QUERY = 2500  # a session id, a sort order
HOLLOW = 500  # a calendar, a facet, a copy under another path
TERSE = 1  # a few words and a number at a plain URL, which may be all that the page has to say
CHAIN_LIMIT = 20 * HOLLOW
SHAPE_LIMIT = 50 * HOLLOW
HOST_LIMIT = 200 * HOLLOW

_CREDIT = 4 * HOLLOW  # so a shape is cut only if four in five of its pages are barren
_ANY_SHAPE = "*"
_NEW_SHINGLES = 12  # a sentence's worth
_TERSE_SHINGLES = 50
_SHAPES_KEPT = 100
_WORDS_KEPT = 5000
_SLOTS = 4096
_REPEATS = 4
_GENERATED = re.compile(
    r"[?;]|\b(cal|calendar|agenda|events?|day|week|month|year|dates?|(19|20)\d\d)\b", re.I
)
_HEX_TOKEN = re.compile(r"\b[0-9a-f][0-9a-f-]{7,}\b")
_WORD = re.compile(r"\b[^\W\d_]+\d*\b")  # not numbers, nor tokens that mix letters and digits


def shape_of(url: str) -> str:
    path, mark, _ = path_of(url).partition("?")
    return re.sub(r"[^/.]*\d[^/.]*", "#", path)[:200] + mark


def trap_reason(entry: Entry, record: HostRecord) -> str:
    """Why this URL is cut off, or ""."""
    if entry.found_by != "link" or entry.history:
        return ""
    segments = [segment for segment in path_of(entry.url).partition("?")[0].split("/") if segment]
    if len(segments) >= _REPEATS:
        segment, count = Counter(segments).most_common(1)[0]
        if count >= _REPEATS + 2 * (len(segment) <= 2):  # dates and hashed folders repeat short ones
            return f"It is in a trap: its path keeps growing, and repeats /{segment} {count} times."
    runs = record.barren_runs
    if min(entry.barren, runs.get(_ANY_SHAPE, 0)) >= CHAIN_LIMIT:
        return "It is in a trap: a long chain of pages with no new content leads to it."
    if entry.barren and runs.get(shape := shape_of(entry.url), 0) >= SHAPE_LIMIT:
        return f"It is in a trap: pages shaped {shape} have stopped giving new content."
    if entry.barren >= HOLLOW and runs.get(_ANY_SHAPE, 0) >= HOST_LIMIT:
        return "It is in a trap: pages like the one that links to it have stopped giving new content."
    return ""


def count_page(record: HostRecord, entry: Entry, weight: int) -> None:
    runs = record.barren_runs
    if not (weight or runs):
        return
    shape = shape_of(entry.url)
    if entry.barren and not weight and shape not in runs:  # a barren page has led to a real one
        runs.clear()
    for name, limit in ((shape, SHAPE_LIMIT), (_ANY_SHAPE, HOST_LIMIT)):
        total = min(runs.pop(name, 0), limit) + (weight or -_CREDIT)
        if total > 0:
            runs[name] = total
    if len(runs) > _SHAPES_KEPT:
        del runs[next(iter(runs))]


class RecentContent:
    """What one host's latest pages said, in a fixed space."""

    def __init__(self) -> None:
        self._shingles = np.zeros(_SLOTS, np.uint32)
        self._words: set[str] = set()

    def weigh(self, url: str, text: str, shingles: int, gist: NDArray[np.uint32], is_copy: bool) -> int:
        """0 if the page has something new. `gist` samples its shingles, with numbers and dates masked."""
        if is_copy:
            return COPY_UNDER_A_QUERY if "?" in url else HOLLOW
        slots = gist % _SLOTS
        new_share = np.count_nonzero(self._shingles[slots] != gist) / max(len(gist), 1)
        self._shingles[slots] = gist
        if new_share * shingles >= _NEW_SHINGLES or self._has_new_word(url, text):
            return 0
        return HOLLOW if shingles >= _TERSE_SHINGLES or _GENERATED.search(path_of(url)) else TERSE

    def _has_new_word(self, url: str, text: str) -> bool:
        echoed = _WORD.findall(url.partition("?")[2].lower())
        new = set(_WORD.findall(_HEX_TOKEN.sub("", text.lower()))) - self._words
        if len(self._words) > _WORDS_KEPT:
            self._words.clear()
        self._words |= new
        return not new.issubset(echoed)
