"""Turning a batch of texts into postings. Each distinct word is analysed once; NumPy does the rest."""

import re
from collections import defaultdict
from itertools import chain, compress, count

import numpy as np
from numpy import ndarray

from webmine.search.analysis import LONGEST_WORD, Terms, spaced, terms
from webmine.search.arrays import ranges, ranked, runs, starts
from webmine.search.segments.blocks import Postings

_BREAK = b"\xff"  # in no UTF-8 text
_BREAK_WIDTH = 16  # too far for a phrase, or for words to count as near
_LONGEST_VALUE = 300
_PLAIN = re.compile(rb"[A-Za-z0-9][a-z0-9]{0,60}+|[A-Z]{1,60}+")
# ASCII that is never part of a word becomes a space, which leaves few distinct chunks for the analyser.
_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b"_+#" else 32 for byte in range(256))


def invert_words(fields: dict[str, list[list[str]]]) -> dict[str, tuple[Postings, ndarray]]:
    """From each field's values in each document, its postings and its length in each document."""
    numbers: defaultdict[bytes, int] = defaultdict(count(1).__next__, {_BREAK: 0})
    numbered = {
        name: [_numbered(values, numbers) for values in documents] for name, documents in fields.items()
    }
    chunks = _Chunks(list(numbers))
    return {name: chunks.invert(documents) for name, documents in numbered.items()}


def _numbered(values: list[str], numbers: dict[bytes, int]) -> ndarray:
    chunks = (b" %b " % _BREAK).join(map(_encoded, values)).translate(_SPACES).split()
    return np.fromiter(map(numbers.__getitem__, chunks), np.int32, len(chunks))


def _encoded(text: str) -> bytes:
    data = text.encode()
    # A paragraph of Chinese would be one chunk that never comes again; its characters do.
    return spaced(text).encode() if len(data) > 1.2 * len(text) else data


class _Chunks:
    """The distinct chunks of a batch, by number: their terms, those terms' offsets, and their widths."""

    def __init__(self, chunks: list[bytes]) -> None:
        # Most chunks are one word without humps, and need no analysis.
        is_plain = np.fromiter(map(bool, map(_PLAIN.fullmatch, chunks)), bool, len(chunks))
        plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
        found = b" ".join(compress(chunks, is_plain.tolist())).lower().decode().split()
        terms_of, widths = zip(*map(_analyse, map(chunks.__getitem__, others.tolist())), strict=True)
        self._sizes, self._widths = np.ones((2, len(chunks)), np.int64)
        self._sizes[others], self._widths[others] = list(map(len, terms_of)), widths
        self._firsts = np.empty(len(chunks), np.int64)
        self._firsts[plain] = np.arange(len(plain))
        self._firsts[others] = len(plain) + starts(self._sizes[others])
        analysed = list(chain.from_iterable(terms_of))
        self._offsets = np.zeros(len(plain) + len(analysed), np.int64)
        self._offsets[len(plain) :] = [offset for _, offset in analysed]
        self._vocabulary, self._ranks = ranked(found + [term for term, _ in analysed])

    def invert(self, documents: list[ndarray]) -> tuple[Postings, ndarray]:
        stream = np.concatenate(documents, dtype=np.intp)
        docs = np.repeat(np.arange(len(documents), dtype=np.int32), list(map(len, documents)))
        widths, repeats = self._widths[stream], self._sizes[stream]
        spans = np.bincount(docs, widths, len(documents)).astype(np.int64)
        lengths = spans - _BREAK_WIDTH * np.bincount(docs[stream == 0], minlength=len(documents))
        entries = ranges(self._firsts[stream], repeats)
        positions = np.repeat(starts(widths) - starts(spans)[docs], repeats) + self._offsets[entries]
        return _postings(self._vocabulary, self._ranks[entries], np.repeat(docs, repeats), positions), lengths


def invert_values(documents: list[list[str]]) -> Postings:
    """The postings of a field whose terms are whole values."""
    kept = [[value for value in values if 0 < len(value) <= _LONGEST_VALUE] for values in documents]
    sizes = np.array([len(values) for values in kept])
    vocabulary, ranks = ranked(list(chain.from_iterable(kept)))
    docs = np.repeat(np.arange(len(kept)), sizes)
    return _postings(vocabulary, ranks, docs, ranges(np.zeros_like(sizes), sizes))


def _analyse(chunk: bytes) -> tuple[Terms, int]:
    if chunk == _BREAK:
        return (), _BREAK_WIDTH
    # A long chunk will not come again: keep it out of the cache.
    return (terms if len(chunk) <= LONGEST_WORD else terms.__wrapped__)(chunk.decode())


def _postings(vocabulary: list[str], ranks: ndarray, docs: ndarray, positions: ndarray) -> Postings:
    # Sorting one packed key is several times faster than a stable argsort.
    keys = np.sort(ranks << 32 | np.arange(len(ranks)))
    order, ranks = keys & 0xFFFFFFFF, keys >> 32
    docs = docs[order]
    firsts, counts = runs(ranks, docs)
    ranks = ranks[firsts]
    term_firsts, sizes = runs(ranks)
    used = list(map(vocabulary.__getitem__, ranks[term_firsts].tolist()))
    return Postings(used, sizes, docs[firsts], counts, positions[order])
