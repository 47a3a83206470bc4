"""Pages that are read in the same visit: association rules between two items."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

LEAST_VISITS = 2
LONGEST_VISIT = 200  # the pairs in a visit grow as the square of its pages
_PAIRS_AT_ONCE = 1_000_000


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
    alone = (counted.astype(np.int32) @ baskets).astype(np.int64)
    rules = []
    for *pair, both in _best_pairs(baskets[counted & (sizes > 1)], alone, total, limit).T.tolist():
        page, also = sorted(pair, key=lambda item: alone[item])
        confidence = both / int(alone[page])
        lift = confidence * total / int(alone[also])
        rules.append(Rule(label(page), label(also), both, both / total, confidence, lift))
    return rules


def _best_pairs(baskets: sparse.csr_array, alone: np.ndarray, total: int, limit: int) -> np.ndarray:
    """Three rows: an item, a later item, and the visits that have both.

    Each item is paired with those that are read more, from the most read down. No pair's leverage reaches
    P(its rarer item), so the long tail is never counted once `limit` pairs lie above it.
    """
    items = np.argsort(-alone, kind="stable")
    place = np.argsort(items)
    by_item = baskets.T.tocsr()[items]
    work = np.cumsum(by_item @ np.diff(baskets.indptr).astype(np.int64))
    starts = np.unique(work // _PAIRS_AT_ONCE, return_index=True)[1]
    best, to_beat = np.empty((3, 0), np.int64), -np.inf
    for start, end in pairwise([*starts, len(items)]):
        if alone[items[start]] * total <= to_beat:
            break
        block = (by_item[start:end] @ baskets).tocoo()
        wanted = (place[block.col] < block.row + start) & (block.data >= LEAST_VISITS)
        pairs = np.sort([items[block.row[wanted] + start], block.col[wanted]], axis=0)
        best = np.hstack([best, [*pairs, block.data[wanted]]])
        leverage = best[2] * total - alone[best[0]] * alone[best[1]]  # times total²
        order = np.lexsort((best[1], best[0], -leverage))[:limit]
        best = best[:, order]
        if len(order) == limit:
            to_beat = leverage[order[-1]]
    return best
