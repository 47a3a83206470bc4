"""A segment's words, arranged for stemming, spelling and completion.

It still lists the words of deleted pages, so whatever it offers is checked against the postings.
"""

from collections import defaultdict
from functools import cached_property
from zlib import crc32

import numpy as np
from jellyfish import soundex
from numpy import ndarray

from webmine.search.analysis import PART, stems
from webmine.search.arrays import starts
from webmine.search.segments.blocks import Postings

WIDTH = 40  # bytes; a longer word is found only as it is typed
_WORD = np.dtype([("word", f"S{WIDTH}"), ("pages", "<u4"), ("letters", "<u4"), ("sound", "S4")], align=True)
_FORM = np.dtype([("stem", "<u4"), ("word", "<u4")])
_LETTER_BITS = np.array([0] + [1 << byte % 32 for byte in range(1, 256)], np.uint32)


class LexiconWriter:
    def __init__(self, languages: ndarray) -> None:
        self._languages = languages
        self._pages: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def add(self, postings: Postings) -> None:
        for language in set(self._languages.tolist()):
            sizes = np.add.reduceat(
                (self._languages == language)[postings.docs], starts(postings.sizes), dtype=int
            )
            pages = self._pages[language.decode()]
            for number, size in zip(np.flatnonzero(sizes).tolist(), sizes[sizes > 0].tolist(), strict=True):
                pages.setdefault(postings.terms[number], size)

    def arrays(self) -> tuple[ndarray, ndarray]:
        """The sorted words, and the numbers of the words sorted by the hashes of their stems."""
        spellings: list[bytes] = []
        counts: list[int] = []
        hashes: list[int] = []
        for language, pages in self._pages.items():
            terms = [term for term in pages if len(term.encode()) <= WIDTH]
            spellings += map(str.encode, terms)
            counts += map(pages.__getitem__, terms)
            hashes += map(crc32, map(str.encode, stems([term.rstrip(PART) for term in terms], language)))
        distinct, numbers = np.unique(np.array(spellings, _WORD["word"]), return_inverse=True)
        words = np.zeros(len(distinct), _WORD)
        words["word"], words["pages"] = distinct, np.bincount(numbers, counts, len(distinct))
        words["letters"] = letters_of(distinct)
        words["sound"] = [sound_of(word) for word in distinct.tolist()]
        forms = np.empty(len(hashes), _FORM)
        forms["stem"], forms["word"] = hashes, numbers
        return words, forms[np.argsort(forms["stem"])]


def letters_of(words: ndarray) -> ndarray:
    """For each word, a set of bits that one edit changes in at most two places."""
    return np.bitwise_or.reduce(_LETTER_BITS[words.view(np.uint8).reshape(-1, words.itemsize)], axis=1)


def sound_of(word: bytes) -> bytes:
    return soundex(word.decode()).encode() if word.isalpha() else b""


class Lexicon:
    def __init__(self, words: ndarray, forms: ndarray) -> None:
        self._words, self._forms = words, forms

    def sharing(self, stem: str) -> list[str]:
        """The terms with this stem in some page's language, and now and then another with the same hash."""
        hashes, wanted = self._forms["stem"], np.uint32(crc32(stem.encode()))
        numbers = self._forms["word"][hashes.searchsorted(wanted) : hashes.searchsorted(wanted, "right")]
        return [word.decode() for word in self._words["word"][numbers].tolist()]

    def starting(self, prefix: str, limit: int) -> list[tuple[str, int]]:
        """The commonest whole words that start so, and roughly how many pages have each."""
        key = prefix.encode()
        if len(key) >= WIDTH:
            return []
        low, high = self._words["word"].searchsorted(np.array([key, key + b"\xff"], _WORD["word"]))
        rows = self._words[low:high]
        rows = rows[~np.strings.endswith(rows["word"], PART.encode())]
        return self._listed(rows[np.argsort(-rows["pages"].astype(int), kind="stable")[:limit]])

    def pages_with(self, terms: list[str]) -> ndarray:
        if not len(self._words):
            return np.zeros(len(terms), int)
        wanted = np.array([term.encode() for term in terms], _WORD["word"])
        rows = self._words[self._words["word"].searchsorted(wanted) % len(self._words)]
        return np.where(rows["word"] == wanted, rows["pages"], 0)

    def resembling(self, word: str, edits: int) -> list[tuple[str, int]]:
        """Whole words that may be within so many edits, or within one more if they sound the same."""
        spelled, letter_size = word.encode(), len(max(word).encode())
        letters, sounds = self._features
        own, sound = (
            letters_of(np.array([spelled]))[0],
            np.frombuffer(sound_of(spelled) or b"none", np.uint32)[0],
        )
        near = np.flatnonzero(
            (np.bitwise_count(letters ^ own) <= 2 * edits * letter_size) | (sounds == sound)
        )
        slack = (edits + (sounds[near] == sound)) * letter_size
        # An edit adds at most one letter, and takes at most one away.
        kept = (
            np.maximum(np.bitwise_count(letters[near] & ~own), np.bitwise_count(~letters[near] & own))
            <= slack
        )
        rows = self._words[near[kept]]
        rows = rows[np.abs(np.strings.str_len(rows["word"]) - len(spelled)) <= slack[kept]]
        return [entry for entry in self._listed(rows) if not entry[0].endswith(PART)]

    @cached_property
    def _features(self) -> tuple[ndarray, ndarray]:
        return self._words["letters"].copy(), self._words["sound"].copy().view(np.uint32)

    @staticmethod
    def _listed(rows: ndarray) -> list[tuple[str, int]]:
        return list(zip(map(bytes.decode, rows["word"].tolist()), rows["pages"].tolist(), strict=True))
