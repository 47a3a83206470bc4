"""Zipf's and Heaps' laws, measured on the pages' own words."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from webmine.corpus import Corpus
from webmine.search.analysis import words
from webmine.web.charts import PowerLaw, power_law

MOST_WORDS = 2_000_000  # both curves have long settled by then
_LEAST_WORDS = 200
_LEAST_DISTINCT = 10
_PAGE_CHARACTERS = 1_000_000
_POINTS = 80
_HEAPS_FROM = 100  # before that, nearly every word is new


@dataclass(frozen=True, slots=True)
class Vocabulary:
    pages: int  # that were read
    words: int
    distinct: int
    commonest: list[tuple[str, int]]
    zipf: PowerLaw  # a word's count against its rank
    heaps: PowerLaw  # distinct words against words read


def read_vocabulary(corpus: Corpus) -> Vocabulary | None:
    """None if there is too little text for a curve."""
    counts: Counter[str] = Counter()
    growth: dict[int, int] = {}
    marks = _log_spaced(MOST_WORDS)[::-1]
    pages = read = 0
    for text in _texts(corpus):
        pages, unread = pages + 1, words(text)
        while unread and marks:
            piece, unread = unread[: marks[-1] - read], unread[marks[-1] - read :]
            counts.update(piece)
            read += len(piece)
            if read == marks[-1]:
                growth[marks.pop()] = len(counts)
        if not marks:
            break
    if read < _LEAST_WORDS or len(counts) < _LEAST_DISTINCT:
        return None
    growth[read] = len(counts)
    ranked, ranks = counts.most_common(), _log_spaced(len(counts))
    zipf = power_law(ranks, [ranked[rank - 1][1] for rank in ranks])
    heaps = power_law(list(growth), list(growth.values()), _HEAPS_FROM)
    return Vocabulary(pages, read, len(counts), ranked[:_LEAST_DISTINCT], zipf, heaps)


def _texts(corpus: Corpus) -> Iterator[str]:
    """In a random order that is the same each time, so that the first pages are a fair sample."""
    pages = [page for (page,) in corpus.db.execute("SELECT id FROM pages WHERE state = 'indexed'")]
    random.Random(0).shuffle(pages)
    return (corpus.text(page)[:_PAGE_CHARACTERS] for page in pages)


def _log_spaced(last: int) -> list[int]:
    return np.unique(np.geomspace(1, last, _POINTS).round().astype(int)).tolist()
