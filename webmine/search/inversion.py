"""Turning a batch of texts into postings. Each distinct word is analysed once; NumPy does the rest."""

from collections import defaultdict
from itertools import chain, count

import numpy as np
from numpy import ndarray

from webmine.search.analysis import LONGEST_WORD, Terms, terms
from webmine.search.arrays import ranges, runs, starts
from webmine.search.segments.blocks import Postings

_BREAK = b"\xff"  # in no UTF-8 text
_BREAK_WIDTH = 16  # too far for a phrase, or for words to count as near
_LONGEST_VALUE = 300
# ASCII that is never part of a word becomes a space, which leaves few distinct chunks for the analyser.
_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b"_+#" else 32 for byte in range(256))


def invert_words(documents: list[list[str]]) -> tuple[Postings, ndarray]:
    """The postings of one field, and its length in each document."""
    numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
    numbers[_BREAK]
    numbered = []
    for values in documents:
        chunks = (b" %b " % _BREAK).join(map(str.encode, values)).translate(_SPACES).split()
        numbered.append(np.fromiter(map(numbers.__getitem__, chunks), np.int32, len(chunks)))
    stream = np.concatenate(numbered)
    docs = np.repeat(np.arange(len(documents), dtype=np.int32), [len(chunks) for chunks in numbered])

    analysed = [_analyse(chunk) for chunk in numbers]
    found = list(chain.from_iterable(chunk_terms for chunk_terms, _ in analysed))
    sizes = np.array([len(chunk_terms) for chunk_terms, _ in analysed])
    widths = np.array([width for _, width in analysed])[stream]
    spans = np.bincount(docs, widths, len(documents)).astype(np.int64)
    lengths = spans - _BREAK_WIDTH * np.bincount(docs[stream == 0], minlength=len(documents))

    vocabulary, ranks = _rank([term for term, _ in found])
    repeats = sizes[stream]
    entries = ranges(starts(sizes)[stream], repeats)
    offsets = np.array([offset for _, offset in found], np.int64)
    positions = np.repeat(starts(widths) - starts(spans)[docs], repeats) + offsets[entries]
    return _postings(vocabulary, ranks[entries], np.repeat(docs, repeats), positions), lengths


def invert_values(documents: list[list[str]]) -> Postings:
    """The postings of a field whose terms are whole values."""
    kept = [[value for value in values if 0 < len(value) <= _LONGEST_VALUE] for values in documents]
    sizes = np.array([len(values) for values in kept])
    vocabulary, ranks = _rank(list(chain.from_iterable(kept)))
    docs = np.repeat(np.arange(len(kept)), sizes)
    return _postings(vocabulary, ranks, docs, ranges(np.zeros_like(sizes), sizes))


def _analyse(chunk: bytes) -> tuple[Terms, int]:
    if chunk == _BREAK:
        return (), _BREAK_WIDTH
    if chunk.isalnum() and (chunk[1:].islower() or chunk.isdigit()):  # most chunks are one plain word
        return ((chunk[:LONGEST_WORD].lower().decode(), 0),), 1
    # A long chunk, such as a paragraph of Chinese, will not come again: keep it out of the cache.
    return (terms if len(chunk) <= LONGEST_WORD else terms.__wrapped__)(chunk.decode())


def _rank(found: list[str]) -> tuple[list[str], ndarray]:
    vocabulary = sorted(set(found))
    rank_of = dict(zip(vocabulary, count()))
    return vocabulary, np.fromiter(map(rank_of.__getitem__, found), np.int64, len(found))


def _postings(vocabulary: list[str], ranks: ndarray, docs: ndarray, positions: ndarray) -> Postings:
    # Sorting one packed key is several times faster than a stable argsort.
    keys = np.sort(ranks << 32 | np.arange(len(ranks)))
    order, ranks = keys & 0xFFFFFFFF, keys >> 32
    docs = docs[order]
    firsts, counts = runs(ranks, docs)
    return Postings(vocabulary, runs(ranks[firsts])[1], docs[firsts], counts, positions[order])
