"""The index as of one commit. Its live pages get slots in order of id, and arrays are indexed by slot."""

import weakref
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from itertools import count, product
from pathlib import Path

import numpy as np
from numpy import ndarray

from webmine.search import directory
from webmine.search.analysis import LONGEST_WORD, PART, stems
from webmine.search.arrays import starts
from webmine.search.occurrences import Occurrences
from webmine.search.schema import ANCHORS, FIELDS, PAGES, ROW
from webmine.search.segments.blocks import Blocks
from webmine.search.segments.index import Index


class Snapshot:
    def __init__(self, folder: Path | None) -> None:
        """Without a folder, the snapshot of nothing."""
        pages = Index.open(folder, PAGES).segments if folder else []
        self.segments = pages + (Index.open(folder, ANCHORS).segments if folder else [])
        rows = np.concatenate([np.empty(0, ROW), *(segment.rows[segment.live] for segment in pages)])
        rows = rows[np.argsort(rows["page"])]
        self.size = len(rows)
        self.pages, self.originals, self.dates = (rows[name].copy() for name in ("page", "original", "date"))
        self.lengths = rows["lengths"].T.astype(np.float32, order="C")
        languages, self.language_of = np.unique(rows["language"].copy().view(np.uint16), return_inverse=True)
        self.languages = [language.decode() for language in languages.view("S2").tolist()]
        standing = np.zeros((self.size, 2), np.float32)
        if folder:
            known = directory.read_ranks(folder)
            standing[self.pages < len(known)] = known[self.pages[self.pages < len(known)]]
        self.ranks = np.where(standing[:, 0] > 0, standing[:, 0], 1)
        self.linking_sites = standing[:, 1].copy()

        slots = [np.where(each.live, self.slots_of(each.rows["page"]), -1) for each in self.segments]
        for segment, held in zip(self.segments[len(pages) :], slots[len(pages) :], strict=True):
            self.lengths[:, held[held >= 0]] += segment.rows["lengths"][held >= 0].T
        self._slots = np.concatenate([np.empty(0, int), *slots])
        self._first_docs = starts(np.array([len(held) for held in slots], int))
        self._files = [segment.postings for segment in self.segments]
        self._values: dict[str, tuple[list[str], ndarray]] = {}
        # Weakly, so that a replaced snapshot lets go of its files at once.
        self.forms = lru_cache(maxsize=4096)(partial(Snapshot._forms, weakref.proxy(self)))

    def slots_of(self, pages: ndarray) -> ndarray:
        """-1 for a page that is not here."""
        if not self.size:
            return np.full(len(pages), -1)
        slots = self.pages.searchsorted(pages) % self.size
        return np.where(self.pages[slots] == pages, slots, -1)

    def mask_of(self, pages: Sequence[int]) -> ndarray:
        slots = self.slots_of(np.array(pages, int))
        return self.mask(slots[slots >= 0])

    def mask(self, slots: ndarray) -> ndarray:
        mask = np.zeros(self.size, bool)
        mask[slots] = True
        return mask

    def _forms(self, word: str) -> dict[str, ndarray]:
        """The terms that a word stands for, each with the languages in whose pages it does."""
        word = word[:LONGEST_WORD]
        stem_in = {language: stems([word], language)[0] for language in self.languages}
        found = {word, word + PART}
        for stem in set(stem_in.values()):
            found.update(term for segment in self.segments for term in segment.lexicon.sharing(stem))
        terms = sorted(found)
        bare = [term.rstrip(PART) for term in terms]
        alike = [[each == stem for each in stems(bare, language)] for language, stem in stem_in.items()]
        return {term: row for term, row in zip(terms, np.array(alike, bool).T, strict=False) if row.any()}

    def starting(self, prefix: str, fields: Sequence[str]) -> Occurrences:
        """The occurrences of all the terms that start so."""
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        found = [np.empty((4, 0), np.int64)]
        for (number, segment), field in product(enumerate(self.segments), fields):
            if field in segment.fields:
                terms, info = segment.terms.scan(field, prefix)
                columns = np.empty((4, len(terms)), np.int64)
                columns[0], columns[1], columns[2] = number, info["offset"], FIELDS.index(field)
                columns[3] = [numbers[term] for term in terms]
                found.append(columns)
        return self._read(list(numbers), np.concatenate(found, axis=1), None)

    def find(self, terms: list[str], fields: Sequence[str], languages: ndarray | None = None) -> Occurrences:
        """`languages[term, language]` says in which pages a term counts; without it, in all."""
        spelled = [term.encode() for term in terms]
        found = [
            (number, offset, FIELDS.index(field), term)
            for number, segment in enumerate(self.segments)
            for offset, field, term in segment.terms.find(fields, spelled)
        ]
        return self._read(terms, np.array(found, np.int64).reshape(-1, 4).T, languages)

    def _read(self, terms: list[str], found: ndarray, languages: ndarray | None) -> Occurrences:
        segment_of, offsets, field_of, term_of = found
        blocks = Blocks(self._files, segment_of, offsets)
        slots = self._slots[blocks.docs + self._first_docs[segment_of].repeat(blocks.sizes)]
        counted = slots >= 0
        if languages is not None and not languages.all():
            counted &= languages[term_of.repeat(blocks.sizes), self.language_of[slots]]
        return Occurrences(terms, blocks, counted, slots, field_of, term_of)

    def values(self, field: str) -> tuple[list[str], ndarray]:
        """The values of `site` or `filetype`, and the number of each page's."""
        if field not in self._values:
            found = self.starting("", [field])
            numbers = np.full(self.size, len(found.spellings))
            numbers[found.slots] = found.terms
            self._values[field] = [*found.spellings, ""], numbers
        return self._values[field]

    @cached_property
    def has_copies(self) -> ndarray:
        """By slot: whether a page is a near copy, or the original of one."""
        return np.isin(self.originals, self.originals[self.originals != self.pages])
