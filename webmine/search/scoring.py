"""BM25F: a term's counts in a page's fields are weighted and added up first, and saturate together."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy import ndarray

from webmine.search.analysis import LONGEST_WORD, PART
from webmine.search.clauses import EVERYWHERE, Phrase, Prefix, Text, Word
from webmine.search.schema import WORD_FIELDS
from webmine.search.snapshot import Occurrences, Snapshot, slots_and_fields

_URL = WORD_FIELDS.index("url")
_CACHED_SLOTS = 3_000_000  # the caches hold fewer words as the index grows


@dataclass(frozen=True)
class Weights:
    title: float = 4.0
    headings: float = 3.0
    body: float = 1.0
    url: float = 2.0
    anchors: float = 2.0
    menus: float = 0.2
    body_b: float = 0.5  # how much a field's length counts against it
    title_b: float = 0.5
    headings_b: float = 0.5
    anchors_b: float = 0.3
    k1: float = 3.0  # the weighted count that earns half of a term's worth
    other_form: float = 0.5  # `running` for `run`
    part: float = 0.5  # `snake_case` for `snake`
    phrase: float = 1.0
    adjacent: float = 0.5
    near: float = 0.2
    name: float = 2.0
    section: float = 0.3
    label: float = 0.5
    pagerank: float = 0.3


@dataclass(frozen=True, slots=True)
class Match:
    """By slot: whether each page matches, and its score, which is 0 where it does not."""

    mask: ndarray
    scores: ndarray


class Scorer:
    def __init__(self, snapshot: Snapshot, weights: Weights) -> None:
        self.snapshot, self.weights = snapshot, weights
        lengths = snapshot.lengths
        means = lengths.sum(axis=1, dtype=float) / np.maximum(np.count_nonzero(lengths, axis=1), 1)
        b = np.array([getattr(weights, f"{field}_b", weights.anchors_b) for field in WORD_FIELDS])[:, None]
        boosts = np.array([getattr(weights, field) for field in WORD_FIELDS])[:, None]
        self._worth = boosts / (1 - b + b * lengths / np.maximum(means, 1)[:, None])
        self.prior = weights.pagerank * np.log1p(snapshot.ranks)
        cached = lru_cache(maxsize=min(max(_CACHED_SLOTS // (snapshot.size + 1), 16), 2048))
        self.match, self.occurrences = cached(self._match), cached(self._occurrences)

    def idf(self, pages: int) -> float:
        return math.log(1 + (self.snapshot.size - pages + 0.5) / (pages + 0.5))

    def saturated(self, slots: ndarray, fields: ndarray, counts: ndarray | float = 1) -> ndarray:
        """By slot, from 0 towards 1."""
        weighted = np.bincount(slots, counts * self._worth[fields, slots], self.snapshot.size)
        return (weighted / (weighted + self.weights.k1)).astype(np.float32)

    def terms(self, leaf: Word | Prefix) -> list[str]:
        """The terms that a word or a prefix stands for."""
        text = leaf.text[:LONGEST_WORD]
        if isinstance(leaf, Prefix):
            return self.snapshot.terms_from(leaf.fields, text)
        return [text, text + PART] if leaf.exact else list(self.snapshot.forms(text))

    def whereabouts(self, leaf: Word | Prefix, slot: int) -> str:
        """For people: how often each field of one page has the word."""
        found = self.occurrences(leaf)[1]
        here = found.slots == slot
        counts = np.bincount(found.fields[here], found.counts[here], len(WORD_FIELDS))
        return ", ".join(
            f"{field} ×{count:.0f}" for field, count in zip(WORD_FIELDS, counts, strict=True) if count
        )

    def _occurrences(self, leaf: Word | Prefix) -> tuple[list[str], Occurrences]:
        terms = self.terms(leaf)
        is_stemmed = isinstance(leaf, Word) and not leaf.exact and terms
        languages = (
            np.stack(list(self.snapshot.forms(leaf.text[:LONGEST_WORD]).values())) if is_stemmed else None
        )
        return terms, self.snapshot.find(terms, leaf.fields, languages)

    def _match(self, leaf: Text) -> Match:
        if isinstance(leaf, Phrase):
            return self._scored(leaf, *slots_and_fields(self._phrase(leaf)), 1, self.weights.phrase)
        terms, found = self.occurrences(leaf)
        shares = np.array([self._share(leaf, term) for term in terms])
        return self._scored(leaf, found.slots, found.fields, found.counts * shares[found.terms])

    def _share(self, leaf: Word | Prefix, term: str) -> float:
        is_as_typed = isinstance(leaf, Prefix) or term.rstrip(PART) == leaf.text
        return (1 if is_as_typed else self.weights.other_form) * (
            self.weights.part if term.endswith(PART) else 1
        )

    def _scored(
        self, leaf: Text, slots: ndarray, fields: ndarray, counts: ndarray | float, boost: float = 1
    ) -> Match:
        mask = self.snapshot.mask(slots[fields != _URL] if leaf.fields == EVERYWHERE else slots)
        worth = boost * self.idf(np.count_nonzero(mask)) * (self.weights.k1 + 1)
        return Match(mask, self.saturated(slots, fields, counts) * mask * np.float32(worth))

    def _phrase(self, phrase: Phrase) -> ndarray:
        """The places where it starts. The rarest word goes first, and each word narrows the pages for the next."""
        found = [self.occurrences(Word(word, phrase.fields, exact=True))[1] for word in phrase.words]
        wanted = np.logical_and.reduce([self.snapshot.mask(each.slots) for each in found])
        rarest, *others = sorted(range(len(found)), key=lambda offset: len(found[offset].slots))
        places = found[rarest].places(wanted) - rarest
        for offset in others:
            places = places[distances(places + offset, found[offset].places(wanted)) == 0]
            if not len(places):
                break
            wanted = self.snapshot.mask(slots_and_fields(places + offset)[0])
        return places


def distances(places: ndarray, others: ndarray) -> ndarray:
    """How far it is from each place to the first of the sorted others that is not before it."""
    return np.append(others, 1 << 62)[others.searchsorted(places)] - places
