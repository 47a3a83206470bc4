"""The order of the matches: their words' scores, plus names, PageRank and, for the best, nearness."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy import ndarray

from webmine.search.analysis import name_of
from webmine.search.clauses import Query, Word, sought
from webmine.search.occurrences import distances, slots_and_fields
from webmine.search.schema import FIELDS
from webmine.search.scoring import Match, Scorer
from webmine.search.snapshot import Snapshot

_RESCORED = 50
_NEAR = 8  # words
_MOST_PAIRS = 8


@dataclass(frozen=True)
class Ranking:
    slots: ndarray  # of the matches, in no order
    scores: ndarray  # by slot
    parts: dict[str, ndarray]  # what was added to the words' scores, by slot


def rank(query: Query, found: Match, scorer: Scorer) -> Ranking:
    snapshot, slots = scorer.snapshot, np.flatnonzero(found.mask)
    scale = float(found.scores.max(initial=0)) or 1
    parts = {name: scale * prior for name, prior in scorer.priors.items()}
    if len(slots) and query.words:
        parts |= _names(query, scorer, scale)
    scores = found.scores + sum(parts.values())
    if len(slots) and len(query.words) > 1:
        # Nearness only adds, so the rescored pages stay above all the others, on every page of results.
        parts["nearness"] = _nearness(query, snapshot.mask(best(slots, scores, _RESCORED)), scorer)
        scores += parts["nearness"]
    return Ranking(slots, scores, parts)


def best(slots: ndarray, scores: ndarray, count: int) -> ndarray:
    """The best so many of the ascending slots, in order. Of equals, the page that was met first wins."""
    if 0 < count < len(slots):
        theirs = scores[slots]
        slots = slots[theirs >= np.partition(theirs, -count)[-count]]
    return slots[np.argsort(-scores[slots], kind="stable")[:count]]


def fold(ranking: Ranking, snapshot: Snapshot) -> tuple[ndarray, ndarray]:
    """The slots of the matches that are shown, and of those that a better near copy hides."""
    slots = ranking.slots
    grouped = slots[snapshot.has_copies[slots]]
    if not len(grouped):
        return slots, grouped
    groups = snapshot.originals[grouped]
    grouped = grouped[np.lexsort((snapshot.pages[grouped] != groups, -ranking.scores[grouped], groups))]
    groups = snapshot.originals[grouped]
    hidden = grouped[1:][groups[1:] == groups[:-1]]
    return slots[~snapshot.mask(hidden)[slots]], hidden


def _names(query: Query, scorer: Scorer, scale: float) -> dict[str, ndarray]:
    """Bonuses for the pages that have the whole query as their title, as a heading, or as a link's text."""
    names = {" ".join(query.words), name_of(query.text)}  # a title may have OR in it
    found = scorer.snapshot.find(sorted(names), ("names", "sections", "labels"))
    parts = {}
    for field, label, weight, half in (
        ("names", "title is the query", scorer.weights.name, 1),
        ("sections", "heading is the query", scorer.weights.section, 0.2),
        ("labels", "link text is the query", scorer.weights.label, 1),
    ):
        if (here := found.fields == FIELDS.index(field)).any():
            counts = np.bincount(found.slots[here], found.counts[here], scorer.snapshot.size)
            # A name that many pages share, such as the site's, names none of them.
            rarity = scorer.idf(np.count_nonzero(counts)) / scorer.idf(1)
            parts[label] = (weight * scale * rarity * counts / (counts + half)).astype(np.float32)
    return parts


def _nearness(query: Query, wanted: ndarray, scorer: Scorer) -> ndarray:
    """Each two neighbours in the query count as a term of their own: side by side, and within a few words."""
    typed = {leaf.text: leaf for leaf in sought(query.whole) if isinstance(leaf, Word)}
    pairs = [
        pair
        for pair in dict.fromkeys(pairwise(query.words))
        if pair[0] != pair[1] and set(pair) <= typed.keys()
    ]
    words = {word: typed[word] for pair in pairs[:_MOST_PAIRS] for word in pair}
    places = {word: scorer.occurrences(leaf).places(wanted) for word, leaf in words.items()}
    idf = {word: scorer.idf(np.count_nonzero(scorer.match(leaf).mask)) for word, leaf in words.items()}
    weights, total = scorer.weights, np.zeros(len(wanted), np.float32)
    for first, second in pairs[:_MOST_PAIRS]:
        adjacent = places[first][distances(places[first], places[second]) <= 1]
        near = places[first][distances(places[first] - _NEAR, places[second]) <= 2 * _NEAR]
        worth = (idf[first] + idf[second]) / 2 * (weights.k1 + 1)
        total += weights.adjacent * worth * scorer.saturated(*slots_and_fields(adjacent))
        total += weights.near * worth * scorer.saturated(*slots_and_fields(near))
    return total
