"""From a parsed query to its results, on one snapshot."""

import json
from typing import Any

import numpy as np
from numpy import ndarray

from webmine.corpus import Corpus
from webmine.packing import decompress
from webmine.search import ranking
from webmine.search.clauses import Clause, Filter, Phrase, Prefix, Query, Word
from webmine.search.matching import earnings, loosened, match
from webmine.search.results import Hit, Results
from webmine.search.scoring import Scorer
from webmine.search.snippets import Highlighter
from webmine.search.suggestions import did_you_mean


class Answer:
    def __init__(self, query: Query, scorer: Scorer, corpus: Corpus, *, fold: bool) -> None:
        self._query, self._scorer, self._corpus = query, scorer, corpus
        self._snapshot = scorer.snapshot
        self._wants_cache = any(isinstance(each, Filter) and each.name == "cache" for each in query.strict)
        self._clause: Clause = query.whole
        found = match(self._clause, scorer, corpus)
        self._is_full = bool(found.mask.any())
        if not self._is_full and (looser := loosened(query)):
            self._clause, found = looser, match(looser, scorer, corpus)
        self._ranking = ranking.rank(query, found, scorer)
        slots = self._ranking.slots
        self._shown, self._hidden = (
            ranking.fold(self._ranking, self._snapshot) if fold else (slots, slots[:0])
        )

    def best(self, limit: int, offset: int = 0) -> ndarray:
        return ranking.best(self._shown, self._ranking.scores, offset + limit)[offset:]

    def results(self, limit: int, offset: int, *, facets: bool, explain: bool) -> Results:
        slots = self.best(limit, offset).tolist()
        hits = []
        if slots:
            highlighter, rows = Highlighter(self._query, self._scorer), self._rows(slots)
            hits = [self._hit(slot, rows[slot], highlighter, explain) for slot in slots if slot in rows]
        return Results(
            self._query.text,
            len(self._shown) - (len(slots) - len(hits)),
            hits,
            did_you_mean=None if self._is_full else did_you_mean(self._query, self._scorer),
            partial=not self._is_full and len(self._shown) > 0,
            sites=self._counts("site") if facets else {},
            types=self._counts("filetype") if facets else {},
        )

    def _rows(self, slots: list[int]) -> dict[int, list[Any]]:
        """By slot. A page that has left the corpus since the index was written has none."""
        found = self._corpus.db.execute(
            "SELECT listed.key, pages.id, url, title, filetype, fetched_at, noarchive, text"
            " FROM json_each(?) AS listed CROSS JOIN pages ON pages.id = value"
            " JOIN contents ON contents.id = value WHERE state IN ('indexed', 'duplicate')",
            (json.dumps(self._snapshot.pages[slots].tolist()),),
        )
        return {slots[number]: row for number, *row in found}

    def _hit(self, slot: int, row: list[Any], highlighter: Highlighter, explain: bool) -> Hit:
        snapshot = self._snapshot
        page_id, url, title, filetype, fetched_at, noarchive, packed = row
        snippet, highlights = highlighter.snippet(packed, title, slot)
        return Hit(
            page_id,
            url,
            title,
            snippet,
            highlights,
            score=float(self._ranking.scores[slot]),
            folded=self._copies_under(slot),
            filetype=filetype,
            fetched_at=fetched_at,
            modified_at=float(snapshot.dates[slot]),
            explanation=self._explanation(slot) if explain else None,
            cached=decompress(packed).decode() if self._wants_cache and not noarchive else None,
        )

    def _copies_under(self, slot: int) -> int:
        if not self._snapshot.has_copies[slot]:
            return 0
        originals = self._snapshot.originals
        return int(np.count_nonzero(originals[self._hidden] == originals[slot]))

    def _explanation(self, slot: int) -> dict[str, float]:
        """Named parts that add up to the score."""
        parts: dict[str, float] = {}
        for leaf, score in earnings(self._clause, slot, self._scorer, self._corpus):
            label = _label(leaf)
            if isinstance(leaf, Word | Prefix):
                label += f" in {self._scorer.whereabouts(leaf, slot)}"
            parts[label] = parts.get(label, 0) + score
        parts |= {name: float(scores[slot]) for name, scores in self._ranking.parts.items()}
        return {name: round(score, 4) for name, score in parts.items() if score}

    def _counts(self, field: str) -> dict[str, int]:
        names, numbers = self._snapshot.values(field)
        counts = zip(names, np.bincount(numbers[self._shown]).tolist(), strict=False)
        return dict(sorted((each for each in counts if each[1]), key=lambda each: (-each[1], each[0])))


def _label(leaf: Clause) -> str:
    match leaf:
        case Phrase(words):
            return f'"{" ".join(words)}"'
        case Filter(name, value):
            return f"{name}:{value}"
        case Prefix(text):
            return f"{text}*"
    assert isinstance(leaf, Word)
    return leaf.text
