"""The passage of a page that best shows why it matched.

Analysing ten whole pages would cost more than the search. Substring search finds the passage, and only the
passage is analysed.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from webmine.search import analysis
from webmine.search.clauses import Filter, Phrase, Prefix, Query, Word, sought
from webmine.search.scoring import Scorer

LENGTH = 220
_LEAD = 60  # characters before the rarest word
_PLACES_TRIED = 24
_SENTENCE_START = re.compile(r"(?:\n|[.!?] |[。！？])")

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class _Needle:
    text: str  # how all of a word's forms start
    as_typed: str
    worth: float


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
        self._phrases: list[re.Pattern[str]] = []
        needles = {}
        for leaf in sought(query.whole):
            if isinstance(leaf, Filter):
                continue
            worth = scorer.idf(np.count_nonzero(scorer.match(leaf).mask))
            if isinstance(leaf, Phrase) and leaf in query.strict:
                self._phrases.append(_in_a_row(leaf.words))
            if isinstance(leaf, Prefix):
                self._sought.prefixes += (leaf.text,)
                needles[leaf.text] = _Needle(leaf.text, leaf.text, worth)
                continue
            for word in (
                [Word(text, exact=True) for text in leaf.words] if isinstance(leaf, Phrase) else [leaf]
            ):
                forms = scorer.occurrences(word).spellings
                self._sought.terms.update(forms)
                shared = os.path.commonprefix([word.text, *forms]).rstrip(analysis.PART)  # noqa: RUF071
                text = shared if len(shared) >= 3 else word.text
                needles.setdefault(word.text, _Needle(text, word.text, worth + len(word.text) / 100))
        self._needles = sorted(needles.values(), key=lambda needle: -needle.worth)
        self._together = _in_a_row(query.words)
        self._is_ascii = all(needle.text.isascii() for needle in self._needles)

    def snippet(self, text: str, length: int = LENGTH) -> tuple[str, list[Span]]:
        """Plain text on one line, and the spans of the query's words in it."""
        snippet = _cut(text, self._best_place(text), length)
        return snippet, self._spans(snippet)

    def _spans(self, text: str) -> list[Span]:
        spans: list[Span] = []
        for word in analysis.find_words(text):
            if self._sought[word[0]]:
                start = spans.pop()[0] if spans and spans[-1][1] == word.start() else word.start()
                spans.append((start, word.end()))
        return spans

    def _best_place(self, text: str) -> int:
        # Folding only ASCII is several times quicker, and nearly always enough.
        quick = text.encode("ascii", "replace").lower().decode()
        thorough = None
        for phrase in self._phrases:
            if (place := _phrase_place(phrase, quick if self._is_ascii else _folded(text))) is not None:
                return place
        for rarest in self._needles:
            place = self._best_around(rarest, text, quick) if self._is_ascii else None
            if place is None and not text.isascii():
                thorough = thorough or _folded(text)
                place = self._best_around(rarest, text, thorough)
            if place is not None:
                return place
        return 0

    def _best_around(self, rarest: _Needle, text: str, folded: str) -> int | None:
        best, best_worth = None, 0.0
        for place in self._places(rarest, text, folded):
            window = folded[max(place - _LEAD, 0) : place + LENGTH - _LEAD]
            worth = sum(
                needle.worth * (1.2 if needle.as_typed in window else 1)
                for needle in self._needles
                if needle.text in window
            )
            if self._together.search(window):
                return place
            if worth > best_worth:
                best, best_worth = place, worth
        return best

    def _places(self, needle: _Needle, text: str, folded: str) -> Iterator[int]:
        place, found = -1, 0
        while found < _PLACES_TRIED and (place := folded.find(needle.text, place + 1)) >= 0:
            if place and folded[place - 1].isalpha() and text[place].islower():
                continue  # inside another word
            word = next(analysis.find_words(text[place : place + analysis.LONGEST_WORD]), None)
            if word and self._sought[word[0]]:
                found += 1
                yield place
                place += _LEAD


def _in_a_row(words: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(r"[\W_]{0,4}".join(map(re.escape, words)))


def _phrase_place(phrase: re.Pattern[str], folded: str) -> int | None:
    places = (found.start() for found in phrase.finditer(folded))
    return next((place for place in places if not (place and "a" <= folded[place - 1] <= "z")), None)


def _folded(text: str) -> str:
    """Case and accents folded one character for one, so that offsets hold."""
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    table = np.zeros(int(codes.max()) + 1, "<u4")
    table[codes] = 1
    used = np.flatnonzero(table)
    table[used] = [_folded_code(code) for code in used.tolist()]
    return table[codes].tobytes().decode("utf-32-le")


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
