"""Pages like a given one: those that share its most telling words."""

import math
from collections import Counter

import numpy as np

from webmine.corpus import Corpus
from webmine.search.analysis import words
from webmine.search.scoring import Match, Scorer

_TELLING_WORDS = 25
_CHARACTERS_READ = 30_000
_FIELDS = ("title", "headings", "body")


def related(page_id: int, scorer: Scorer, corpus: Corpus) -> Match:
    snapshot = scorer.snapshot
    scores = np.zeros(snapshot.size, np.float32)
    (slot,) = snapshot.slots_of(np.array([page_id]))
    if slot < 0:
        return Match(scores > 0, scores)
    copies = snapshot.originals == snapshot.originals[slot]
    title = corpus.value("SELECT title FROM pages WHERE id = ?", page_id)
    counts = Counter(words(corpus.text(page_id)[:_CHARACTERS_READ]) + 2 * words(title))
    holders = sum(
        each.lexicon.pages_with(list(counts)) for each in snapshot.segments if "body" in each.fields
    )
    worth = {
        word: (1 + math.log(count)) * scorer.idf(min(pages, snapshot.size))
        for (word, count), pages in zip(counts.items(), np.asarray(holders).tolist(), strict=True)
        if pages > np.count_nonzero(copies)
    }
    for word in sorted(worth, key=lambda word: (-worth[word], word))[:_TELLING_WORDS]:
        found = snapshot.find([word], _FIELDS)
        scores += worth[word] * scorer.saturated(found.slots, found.fields, found.counts)
    scores[copies] = 0
    return Match(scores > 0, scores)
