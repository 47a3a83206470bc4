"""Where some terms stand in the live pages.

A place is one number for a slot, a field and a position, so neighbouring words differ by 1.
"""

import numpy as np
from numpy import ndarray

from webmine.search.schema import WORD_FIELDS
from webmine.search.segments.blocks import Blocks


class Occurrences:
    """For each posting: its page's slot, its field's and its term's number, and its count."""

    def __init__(
        self,
        spellings: list[str],
        blocks: Blocks,
        counted: ndarray,
        slots: ndarray,
        fields: ndarray,
        terms: ndarray,
    ) -> None:
        """`counted` and `slots` are by posting, and `fields` and `terms` by block."""
        self.spellings = spellings  # of the terms, by number
        self._blocks = blocks
        self._kept = None if counted.all() else counted.nonzero()[0]
        kept = slice(None) if self._kept is None else self._kept
        self.slots, self.counts = slots[kept], blocks.counts[kept]
        self.fields, self.terms = fields.repeat(blocks.sizes)[kept], terms.repeat(blocks.sizes)[kept]

    def places(self, wanted: ndarray) -> ndarray:
        """The places in the wanted pages, in order."""
        (chosen,) = wanted[self.slots].nonzero()
        texts = (self.slots[chosen] * len(WORD_FIELDS) + self.fields[chosen]) << 32
        places = texts.repeat(self.counts[chosen])
        places += self._blocks.positions(chosen if self._kept is None else self._kept[chosen])
        places.sort()
        return places


def slots_and_fields(places: ndarray) -> tuple[ndarray, ndarray]:
    return np.divmod(places >> 32, len(WORD_FIELDS))


def distances(places: ndarray, others: ndarray) -> ndarray:
    """How far it is from each place to the first of the sorted others that is not before it."""
    return np.concatenate((others, [1 << 62]))[others.searchsorted(places)] - places
