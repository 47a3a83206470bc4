"""BM25F: a term's counts in a page's fields are weighted and added up first, and saturate together."""

import math
import weakref
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from numpy import ndarray

from webmine.search.analysis import LONGEST_WORD, PART
from webmine.search.clauses import EVERYWHERE, Phrase, Prefix, Text, Word
from webmine.search.occurrences import Occurrences, distances, slots_and_fields
from webmine.search.recent import Recent
from webmine.search.schema import MATCHED_FIELDS, WORD_FIELDS
from webmine.search.snapshot import Snapshot
from webmine.search.weights import Weights

_BODY, _MENTIONS = WORD_FIELDS.index("body"), WORD_FIELDS.index("mentions")
_CACHED_SLOTS = 10_000_000  # the scores of fewer words are kept as the index grows
_CACHED_POSTINGS = 3_000_000
_ENTRY_COST = 1000  # postings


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
        b = np.array([weights.b.get(field, 0) for field in WORD_FIELDS])[:, None]
        boosts = np.array([weights.fields[field] for field in WORD_FIELDS])[:, None]
        self._worth = boosts / (1 - b + b * lengths / np.maximum(means, 1)[:, None])
        self._worth[_MENTIONS] *= self._worth[_BODY]
        self.priors = {
            "pagerank": weights.pagerank * snapshot.ranks / (snapshot.ranks + 4),
            "links from other sites": weights.sites * snapshot.linking_sites / (snapshot.linking_sites + 2),
            "share of links": weights.link_share * np.minimum(lengths[_MENTIONS] / (lengths[_BODY] + 1), 1),
        }
        cached = lru_cache(maxsize=min(max(_CACHED_SLOTS // (snapshot.size + 1), 16), 2048))
        self.match = cached(partial(Scorer._match, weakref.proxy(self)))
        self._found: Recent[Word | Prefix, Occurrences] = Recent(
            _CACHED_POSTINGS, lambda found: len(found.slots) + _ENTRY_COST
        )

    def idf(self, pages: int | np.integer) -> float:
        return math.log(1 + (self.snapshot.size - int(pages) + 0.5) / (int(pages) + 0.5))

    def saturated(self, slots: ndarray, fields: ndarray, counts: ndarray | float = 1) -> ndarray:
        """By slot, from 0 towards 1."""
        size = self.snapshot.size
        sums = np.bincount(slots, counts * self._worth.take(fields * size + slots), size)
        touched = slots if len(slots) < size // 4 else slice(None)
        weighted = np.maximum(sums[touched], 0)
        shares = np.zeros(size, np.float32)
        shares[touched] = weighted / (weighted + self.weights.k1)
        return shares

    def whereabouts(self, leaf: Word | Prefix, slot: int) -> str:
        """For people: how often each field of one page has the word."""
        found = self.occurrences(leaf)
        here = found.slots == slot
        counts = np.bincount(found.fields[here], found.counts[here], len(WORD_FIELDS))
        return ", ".join(
            f"{field} ×{count:.0f}" for field, count in zip(WORD_FIELDS, counts, strict=True) if count
        )

    def occurrences(self, leaf: Word | Prefix) -> Occurrences:
        return self._found.get(leaf, self._occurrences)

    def _occurrences(self, leaf: Word | Prefix) -> Occurrences:
        text = leaf.text[:LONGEST_WORD]
        if isinstance(leaf, Prefix):
            return self.snapshot.starting(text, leaf.fields)
        if leaf.exact:
            return self.snapshot.find([text, text + PART], leaf.fields)
        forms = self.snapshot.forms(text)
        return self.snapshot.find(list(forms), leaf.fields, np.array(list(forms.values())))

    def _match(self, leaf: Text) -> Match:
        if isinstance(leaf, Phrase):
            return self._scored(leaf, *slots_and_fields(self._phrase(leaf)), 1, self.weights.phrase)
        found = self.occurrences(leaf)
        shares = np.array([self._share(leaf, term) for term in found.spellings])
        return self._scored(leaf, found.slots, found.fields, found.counts * shares[found.terms])

    def _share(self, leaf: Word | Prefix, term: str) -> float:
        is_as_typed = isinstance(leaf, Prefix) or term.rstrip(PART) == leaf.text
        return (1 if is_as_typed else self.weights.other_form) * (
            self.weights.part if term.endswith(PART) else 1
        )

    def _scored(
        self, leaf: Text, slots: ndarray, fields: ndarray, counts: ndarray | float, boost: float = 1
    ) -> Match:
        mask = self.snapshot.mask(slots[fields < len(MATCHED_FIELDS)] if leaf.fields == EVERYWHERE else slots)
        worth = boost * self.idf(np.count_nonzero(mask)) * (self.weights.k1 + 1)
        return Match(mask, self.saturated(slots, fields, counts) * mask * np.float32(worth))

    def _phrase(self, phrase: Phrase) -> ndarray:
        """The places where it starts. The rarest word goes first, and each narrows the pages for the next."""
        found = [self.occurrences(Word(word, phrase.fields, exact=True)) for word in phrase.words]
        wanted = np.logical_and.reduce([self.snapshot.mask(each.slots) for each in found])
        rarest, *others = sorted(range(len(found)), key=lambda offset: len(found[offset].slots))
        places = found[rarest].places(wanted) - rarest
        for offset in others:
            places = places[distances(places + offset, found[offset].places(wanted)) == 0]
            if not len(places):
                break
            wanted = self.snapshot.mask(slots_and_fields(places + offset)[0])
        return places
