"""The passage of a page that best shows why it matched.

Analysing ten whole pages would cost more than the search. Substring search finds the passage, and only the
passage is analysed.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy import ndarray

from webmine.packing import decompress
from webmine.search import analysis
from webmine.search.clauses import Filter, Phrase, Prefix, Query, Text, sought
from webmine.search.scoring import Scorer

LENGTH = 220
_LEAD = 60  # characters before the rarest word
_PLACES_TRIED = 24
_WORTH_REMEMBERING = range(12_000, 250_000)  # compressed bytes; long pages match many queries
_SENTENCE_START = re.compile(r"(?:\n|[.!?] |[。！？])")

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class _Needle:
    text: str  # how all of a word's forms start, or a phrase's longest word
    as_typed: str
    worth: float
    pages: ndarray  # by slot: whether it is worth looking
    phrase: re.Pattern[str] | None = None


class _Sought(dict[str, bool]):
    """Whether each word, as it is written on a page, is one that the query asks for."""

    def __init__(self) -> None:
        self.terms: set[str] = set()
        self.prefixes: tuple[str, ...] = ()

    def __missing__(self, word: str) -> bool:
        for term, _ in analysis.terms(word[: analysis.LONGEST_WORD])[0]:
            if term in self.terms or term.startswith(self.prefixes):
                return self.setdefault(word, True)
        return self.setdefault(word, False)


class Highlighter:
    def __init__(self, query: Query, scorer: Scorer) -> None:
        self._sought = _Sought()
        leaves = dict.fromkeys(leaf for leaf in sought(query.whole) if not isinstance(leaf, Filter))
        self._needles = sorted((self._needle(leaf, scorer) for leaf in leaves), key=lambda each: -each.worth)
        self._together = " ".join(query.words)

    def _needle(self, leaf: Text, scorer: Scorer) -> _Needle:
        pages = scorer.match(leaf).mask
        worth = scorer.idf(np.count_nonzero(pages))
        if isinstance(leaf, Phrase):
            longest = max(leaf.words, key=len)
            return _Needle(longest, longest, worth, pages, _in_a_row(leaf.words))
        if isinstance(leaf, Prefix):
            self._sought.prefixes += (leaf.text,)
            return _Needle(leaf.text, leaf.text, worth, pages)
        forms = scorer.occurrences(leaf).spellings
        self._sought.terms.update(forms)
        shared = os.path.commonprefix([leaf.text, *forms])  # noqa: RUF071
        return _Needle(shared if len(shared) >= 3 else leaf.text, leaf.text, worth, pages)

    def snippet(self, packed: bytes, slot: int, length: int = LENGTH) -> tuple[str, list[Span]]:
        """From a page's stored text and its slot (or -1): one line, and where the query's words are."""
        text, quick = (_remembered if len(packed) in _WORTH_REMEMBERING else _unpacked)(packed)
        needles = [needle for needle in self._needles if slot < 0 or needle.pages[slot]]
        snippet = _cut(text, self._best_place(text, quick, needles), length)
        found = [word.span() for word in analysis.find_words(snippet) if self._sought[word[0]]]
        for needle in needles:
            if needle.phrase:
                found += [phrase.span() for phrase in needle.phrase.finditer(_folded(snippet))]
        spans: list[Span] = []
        for start, end in sorted(found):
            if spans and start <= spans[-1][1]:
                start, end = spans[-1][0], max(end, spans.pop()[1])
            spans.append((start, end))
        return snippet, spans

    def _best_place(self, text: str, quick: str, needles: list[_Needle]) -> int:
        thorough = None
        for rarest in needles:
            place = self._best_around(rarest, needles, text, quick)
            if place is None and not text.isascii():
                thorough = thorough or _folded(text)
                place = self._best_around(rarest, needles, text, thorough)
            if place is not None:
                return place
        return 0

    def _best_around(self, rarest: _Needle, needles: list[_Needle], text: str, folded: str) -> int | None:
        """Of the first places of one word, the one with most of the others near it."""
        best, best_worth = None, 0.0
        for place in islice(self._places(rarest, text, folded), _PLACES_TRIED):
            window = folded[max(place - _LEAD, 0) : place + LENGTH - _LEAD]
            if self._together in window or (len(needles) == 1 and rarest.as_typed in window):
                return place
            worth = 0.0
            for needle in needles:
                if needle.text in window:
                    worth += needle.worth * (1.2 if needle.as_typed in window else 1)
            if worth > best_worth:
                best, best_worth = place, worth
        return best

    def _places(self, needle: _Needle, text: str, folded: str) -> Iterator[int]:
        if needle.phrase:
            yield from (found.start() for found in needle.phrase.finditer(folded))
            return
        place = -1
        while (place := folded.find(needle.text, place + 1)) >= 0:
            if place and folded[place - 1].isalpha() and text[place].islower():
                continue  # inside another word
            word = next(analysis.find_words(text[place : place + len(needle.text) + 20]), None)
            if word and self._sought[word[0]]:
                yield place
                place += _LEAD


def _unpacked(packed: bytes) -> tuple[str, str]:
    """The text, and a copy with only its ASCII folded, which is quick to make and nearly always enough."""
    text = decompress(packed).decode()
    return text, text.encode("ascii", "replace").lower().decode()


_remembered = lru_cache(maxsize=128)(_unpacked)


def _in_a_row(words: tuple[str, ...]) -> re.Pattern[str]:
    # The first word comes before the test of what precedes it, so that the search can skip ahead to it.
    first, *others = map(re.escape, words)
    start = f"(?<![a-z0-9]{first})" if words[0].isascii() else ""
    end = "(?![a-z0-9])" if words[-1].isascii() else ""
    return re.compile(r"[\W_]*+".join([first + start, *others]) + end)


def _folded(text: str) -> str:
    """Case and accents folded one character for one, so that offsets hold."""
    if text.isascii():
        return text.lower()
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    folded = np.frombuffer(text.encode("ascii", "replace").lower(), np.uint8).astype("<u4")
    others = np.flatnonzero(codes > 127)
    table = np.bincount(codes[others])
    used = np.flatnonzero(table)
    table[used] = list(map(_folded_code, used.tolist()))
    folded[others] = table[codes[others]]
    return folded.tobytes().decode("utf-32-le")


@lru_cache(maxsize=1 << 15)
def _folded_code(code: int) -> int:
    return ord(analysis.fold(chr(code))[:1] or chr(code))


def _cut(text: str, place: int, length: int) -> str:
    """From the start of the sentence if that is near, and else of a word, to the end of a word."""
    start = max(place - _LEAD, 0)
    breaks = [found.end() for found in _SENTENCE_START.finditer(text, start, place)]
    is_whole = bool(breaks) or start == 0
    if start:
        start = breaks[0] if breaks else text.find(" ", start, place) + 1 or start
    end = start + length
    if end < len(text):
        end = max(text.rfind(" ", end - 30, end), text.rfind("\n", end - 30, end), 0) or end
    return ("" if is_whole else "… ") + " ".join(text[start:end].split()) + (" …" if end < len(text) else "")
