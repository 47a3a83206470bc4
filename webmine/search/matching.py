"""Which pages a clause matches, and the scores that their words earn."""

from collections.abc import Iterator

import numpy as np

from webmine.corpus import Corpus
from webmine.search.clauses import AllOf, AnyOf, Clause, Filter, Not, Query
from webmine.search.filters import select
from webmine.search.scoring import Match, Scorer


def match(clause: Clause, scorer: Scorer, corpus: Corpus) -> Match:
    size = scorer.snapshot.size
    match clause:
        case Filter():
            return select(clause, scorer, corpus)
        case Not(negated):
            return Match(~match(negated, scorer, corpus).mask, np.zeros(size, np.float32))
        case AnyOf(clauses):
            mask, scores = np.zeros(size, bool), np.zeros(size, np.float32)
            for found in (match(each, scorer, corpus) for each in clauses):
                mask |= found.mask
                scores += found.scores
            return Match(mask, scores)
        case AllOf(clauses, preferred):
            mask, scores = np.full(size, bool(clauses)), np.zeros(size, np.float32)
            for each in clauses + preferred:
                if not mask.any():
                    break
                found = match(each, scorer, corpus)
                scores += found.scores
                if each in clauses:
                    mask &= found.mask
            return Match(mask, scores * mask)
        case _:
            return scorer.match(clause)


def loosened(query: Query) -> Clause | None:
    """The query for pages with only some of the words. Quotes and operators still hold."""
    if any(not isinstance(clause, Filter | Not) for clause in query.strict):
        return AllOf(query.strict, query.plain) if query.plain else None
    return AllOf((AnyOf(query.plain), *query.strict)) if len(query.plain) > 1 else None


def earnings(clause: Clause, slot: int, scorer: Scorer, corpus: Corpus) -> Iterator[tuple[Clause, float]]:
    """The leaves that add to one page's score, and how much."""
    if not (score := float(match(clause, scorer, corpus).scores[slot])):
        return
    if isinstance(clause, AllOf | AnyOf):
        for each in clause.clauses + getattr(clause, "preferred", ()):
            yield from earnings(each, slot, scorer, corpus)
    else:
        yield clause, score
