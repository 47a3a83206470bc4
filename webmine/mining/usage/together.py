"""Pages that are read in the same visit: association rules between two items."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

LEAST_VISITS = 2
LONGEST_VISIT = 200  # the pairs in a visit grow as the square of its pages
_PAIRS_AT_ONCE = 4_000_000


@dataclass(frozen=True, slots=True)
class Rule:
    """Visits that read `page` also read `also`. Of the two directions, this is the more confident."""

    page: str
    also: str
    visits: int
    support: float  # P(page and also)
    confidence: float  # P(also | page)
    lift: float  # P(also | page) / P(also)


def read_together(baskets: sparse.csr_array, limit: int, label: Callable[[int], str]) -> list[Rule]:
    """The pairs that most exceed chance, by leverage: P(a and b) − P(a) P(b). A basket is a visit's items."""
    sizes = np.diff(baskets.indptr)
    counted = sizes <= LONGEST_VISIT
    total = int(counted.sum())
    alone = counted.astype(np.int32) @ baskets
    baskets = baskets[counted & (sizes > 1)]
    by_item = baskets.T.tocsr()
    work = np.cumsum(by_item @ np.diff(baskets.indptr).astype(np.int64))
    starts = np.unique(work // _PAIRS_AT_ONCE, return_index=True)[1]
    best = np.empty((3, 0), np.int64)
    for start, end in zip(starts, [*starts[1:], len(work)], strict=True):
        block = (by_item[start:end] @ baskets).tocoo()
        wanted = (block.row + start < block.col) & (block.data >= LEAST_VISITS)
        best = np.hstack([best, [block.row[wanted] + start, block.col[wanted], block.data[wanted]]])
        leverage = best[2] * total - alone[best[0]].astype(np.int64) * alone[best[1]]
        best = best[:, np.lexsort((best[1], best[0], -leverage))[:limit]]
    rules = []
    for *pair, both in best.T.tolist():
        page, also = sorted(pair, key=lambda item: alone[item])
        confidence = both / int(alone[page])
        lift = confidence * total / int(alone[also])
        rules.append(Rule(label(page), label(also), both, both / total, confidence, lift))
    return rules
