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
from webmine.search.arrays import runs, starts
from webmine.search.segments.blocks import Postings

WIDTH = 40  # bytes; a longer word is found only as it is typed
_WORD = np.dtype([("word", f"S{WIDTH}"), ("pages", "<u4"), ("letters", "<u4"), ("sound", "S4")], align=True)
_FORM = np.dtype([("stem", "<u4"), ("word", "<u4")])
_ENTRY = np.dtype([("word", _WORD["word"]), ("pages", "<u4"), ("stem", "<u4")])
_ROWS_AT_ONCE = 50_000
_LETTER_BITS = np.array([0] + [1 << byte % 32 for byte in range(1, 256)], np.uint32)


class LexiconWriter:
    """It keeps arrays, not strings: a merge may bring millions of words."""

    def __init__(self, languages: ndarray) -> None:
        self._languages = languages
        self._entries: defaultdict[str, list[ndarray]] = defaultdict(list)

    def add(self, postings: Postings) -> None:
        spellings = list(map(str.encode, postings.terms))
        fits = np.fromiter(map(len, spellings), int, len(spellings)) <= WIDTH
        words = np.array(spellings, _WORD["word"])
        for language in set(self._languages.tolist()):
            is_in_language = (self._languages == language)[postings.docs]
            pages = np.add.reduceat(is_in_language, starts(postings.sizes), dtype=int) * fits
            entries = np.empty(np.count_nonzero(pages), _ENTRY)
            entries["word"], entries["pages"] = words[pages > 0], pages[pages > 0]
            self._entries[language.decode()].append(entries)

    def arrays(self) -> tuple[ndarray, ndarray]:
        """The sorted words, and the numbers of the words sorted by the hashes of their stems."""
        entries = np.concatenate([np.empty(0, _ENTRY), *map(self._stemmed, list(self._entries))])
        entries = entries[entries["word"].argsort(kind="stable")]
        firsts, sizes = runs(entries["word"])
        words = np.zeros(len(firsts), _WORD)
        words["word"], words["pages"] = entries["word"][firsts], np.add.reduceat(entries["pages"], firsts)
        for part in _parts(words):
            part["letters"] = letters_of(part["word"].copy())
            part["sound"] = [sound_of(word) for word in part["word"].tolist()]
        forms = np.empty(len(entries), _FORM)
        forms["stem"], forms["word"] = entries["stem"], np.arange(len(words)).repeat(sizes)
        return words, forms[np.argsort(forms["stem"])]

    def _stemmed(self, language: str) -> ndarray:
        """One entry for each word, with the count of pages from the first field that has it."""
        entries = np.concatenate(self._entries.pop(language))
        order = entries["word"].argsort(kind="stable")
        entries = entries[order[runs(entries["word"][order])[0]]]
        for part in _parts(entries):
            bare = [word.decode().rstrip(PART) for word in part["word"].tolist()]
            part["stem"] = list(map(crc32, map(str.encode, stems(bare, language))))
        return entries


def _parts(rows: ndarray) -> list[ndarray]:
    return np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)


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
