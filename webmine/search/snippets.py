"""What to look for in the pages that a query found, and which words of their passages to mark."""

import os
import re
from collections.abc import Iterator

import numpy as np

from webmine.search import analysis
from webmine.search.clauses import Filter, Phrase, Prefix, Query, Text, sought
from webmine.search.passages import LENGTH, Needle, Wanted, page_text
from webmine.search.scoring import Scorer

_LETTER_BEYOND_ASCII = re.compile(r"[^\x00-\x7f·…’“”—–]")  # or any sign but the commonest

Span = tuple[int, int]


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
        self._beginnings: set[str] = set()  # each sought word has one of these in it
        leaves = dict.fromkeys(leaf for leaf in sought(query.whole) if not isinstance(leaf, Filter))
        self._needles = [(self._needle(leaf, scorer), scorer.match(leaf).mask) for leaf in leaves]
        self._needles.sort(key=lambda each: -each[0].worth)
        self._together = " ".join(query.words)

    def _needle(self, leaf: Text, scorer: Scorer) -> Needle:
        worth = scorer.idf(np.count_nonzero(scorer.match(leaf).mask))
        if isinstance(leaf, Phrase):
            longest = max(leaf.words, key=len)
            return Needle(longest, longest, worth, _in_a_row(leaf.words))
        if isinstance(leaf, Prefix):
            self._sought.prefixes += (leaf.text,)
            self._beginnings.add(leaf.text)
            return Needle(leaf.text, leaf.text, worth)
        forms = scorer.occurrences(leaf).spellings
        self._sought.terms.update(forms)
        shared = os.path.commonprefix([leaf.text, *forms])  # noqa: RUF071
        self._beginnings.update([shared] if len(shared) >= 3 else (it.rstrip(analysis.PART) for it in forms))
        return Needle(shared if len(shared) >= 3 else leaf.text, leaf.text, worth)

    def snippet(self, packed: bytes, title: str, slot: int, length: int = LENGTH) -> tuple[str, list[Span]]:
        """From a page's stored text and its slot (or -1): one line, and where the query's words are."""
        needles = [needle for needle, pages in self._needles if slot < 0 or pages[slot]]
        snippet = page_text(packed).passage(Wanted(needles, self._together, self._sought), title, length)
        found = list(self._sought_words(snippet))
        for needle in needles:
            if needle.phrase:
                found += [each.span() for each in needle.phrase.finditer(analysis.folded_in_place(snippet))]
        spans: list[Span] = []
        for start, end in sorted(found):
            if spans and start <= spans[-1][1]:
                start, end = spans[-1][0], max(end, spans.pop()[1])
            spans.append((start, end))
        return snippet, spans

    def _sought_words(self, snippet: str) -> Iterator[Span]:
        for start, end in self._stretches(snippet):
            for word in analysis.find_words(snippet[start:end]):
                if self._sought[word[0]]:
                    yield start + word.start(), start + word.end()

    def _stretches(self, snippet: str) -> Iterator[Span]:
        """The parts that are worth analysing: where only case needs folding, a few words will do."""
        if _LETTER_BEYOND_ASCII.search(snippet):
            yield 0, len(snippet)
            return
        lowered = f"{snippet.lower()} "
        for beginning in self._beginnings:
            end = 0
            while (place := lowered.find(beginning, end)) >= 0:
                end = lowered.find(" ", place)
                yield lowered.rfind(" ", 0, place) + 1, end


def _in_a_row(words: tuple[str, ...]) -> re.Pattern[str]:
    # The first word comes before the test of what precedes it, so that the search can skip ahead to it.
    first, *others = map(re.escape, words)
    start = f"(?<![a-z0-9]{first})" if words[0].isascii() else ""
    end = "(?![a-z0-9])" if words[-1].isascii() else ""
    return re.compile(r"[\W_]*+".join([first + start, *others]) + end)
