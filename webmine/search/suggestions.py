"""Spelling corrections and autocomplete, from the words of the pages that are live."""

import math
from collections import Counter

import numpy as np
from numpy import ndarray

from webmine.search import analysis
from webmine.search.clauses import Query, Word, sought
from webmine.search.lexicon import WIDTH, sound_of
from webmine.search.query import OPERATOR
from webmine.search.schema import MATCHED_FIELDS
from webmine.search.scoring import Scorer

_MOST_CORRECTED = 4
_CANDIDATES = 6
_COMPLETIONS_TRIED = 24


def did_you_mean(query: Query, scorer: Scorer) -> str | None:
    """The query with its unknown words corrected, if any can be."""
    words = dict.fromkeys(
        word
        for leaf in sought(query.whole)
        for word in ([leaf.text] if isinstance(leaf, Word) else getattr(leaf, "words", ()))
    )
    unknown = [word for word in words if not scorer.match(Word(word)).mask.any()]
    if not unknown or len(unknown) > _MOST_CORRECTED:
        return None
    context = _having([word for word in words if word not in unknown], scorer)
    corrections = {word: better for word in unknown if (better := _correction(word, context, scorer))}
    operators = [found.span() for found in OPERATOR.finditer(query.text)]
    suggestion = query.text
    for word in reversed(list(analysis.find_words(query.text))):
        folded = analysis.fold(word[0])
        better = corrections.get(folded) or "_".join(
            corrections.get(piece, piece) for piece in folded.split("_")
        )
        if better != folded and not any(start <= word.start() < end for start, end in operators):
            suggestion = suggestion[: word.start()] + better + suggestion[word.end() :]
    return suggestion if suggestion != query.text else None


def _correction(word: str, context: ndarray, scorer: Scorer) -> str | None:
    if not 3 <= len(word) <= WIDTH or not any(map(str.isalpha, word)):
        return None
    return _nearest(word, 1, context, scorer) or (
        _nearest(word, 2, context, scorer) if len(word) > 4 else None
    )


def _nearest(word: str, edits: int, context: ndarray, scorer: Scorer) -> str | None:
    """Few edits, the same sound, many pages and a fit with the rest of the query all speak for a word."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    sound = sound_of(word.encode())
    pages: Counter[str] = Counter()
    for segment in scorer.snapshot.segments:
        pages.update(dict(segment.lexicon.resembling(word, edits)))
    costs = {}
    for other, distance, _ in process.extract(
        word, list(pages), scorer=OSA.distance, score_cutoff=edits + 1, limit=None
    ):
        sounds_alike = bool(sound) and sound_of(other.encode()) == sound
        if distance <= edits or (sounds_alike and 2 * distance <= len(word)):
            costs[other] = distance - 0.3 * sounds_alike
    likeliest = sorted(costs, key=lambda other: (costs[other] - 0.1 * math.log(pages[other]), other))
    for start in range(0, len(likeliest), _CANDIDATES):  # the first may all be words of deleted pages
        candidates = likeliest[start : start + _CANDIDATES]
        live, fitting = _holders(candidates, scorer, context)
        ranked = [
            (costs[other] - 0.1 * math.log(count) - 0.5 * bool(fits), other)
            for other, count, fits in zip(candidates, live, fitting, strict=True)
            if count
        ]
        if ranked:
            return min(ranked)[1]
    return None


def complete(typed: str, limit: int, scorer: Scorer) -> list[str]:
    """The text with its last word finished, by the words that most pages have along with the earlier ones."""
    last = ([None, *analysis.find_words(typed)])[-1]
    if last is None or last.end() < len(typed) or not (prefix := analysis.fold(last[0])):
        return []
    head = typed[: last.start()]
    context = _having(analysis.words(OPERATOR.sub(" ", head)), scorer)
    pages: Counter[str] = Counter()
    tried = max(_COMPLETIONS_TRIED, 2 * limit) * (1 if context.all() else 4)
    for segment in scorer.snapshot.segments:
        pages.update(dict(segment.lexicon.starting(prefix, tried)))
    words = sorted(word for word, _ in pages.most_common(tried))
    _, counts = _holders(words, scorer, context)
    best = [words[number] for number in np.argsort(-counts, kind="stable")[:limit] if counts[number]]
    return [head + last[0].lower() + word[len(prefix) :] for word in best]  # with the accents that were typed


def _having(words: list[str], scorer: Scorer) -> ndarray:
    return np.logical_and.reduce(
        [np.ones(scorer.snapshot.size, bool)] + [scorer.match(Word(w)).mask for w in words]
    )


def _holders(words: list[str], scorer: Scorer, context: ndarray) -> tuple[ndarray, ndarray]:
    """For each word, how many texts of live pages have it, and how many of those are in the context."""
    found = scorer.snapshot.find(words, MATCHED_FIELDS)
    fitting = found.terms[context[found.slots]]
    return np.bincount(found.terms, minlength=len(words)), np.bincount(fitting, minlength=len(words))
