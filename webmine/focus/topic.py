"""How relevant a page, or a few words, is to a thesaurus. Words are folded and stemmed, as in search."""

from collections import Counter, defaultdict
from functools import lru_cache
from urllib.parse import unquote

from webmine.focus.thesaurus import Concepts
from webmine.records import Page
from webmine.search.analysis import stems, words
from webmine.urls import path_of

ON_TOPIC = 0.5  # the least relevance of a page that counts as on topic

_HALF_DENSITY = 0.02  # mentions a word, at which relevance is one half
_REPEAT_POWER = 0.8  # so that several concepts outweigh one that is repeated
_TITLE_WEIGHT = 3
_PADDING = 20  # words, so that one mention does not make a stub relevant
_READ_CHARACTERS = 200_000


class Topic:
    def __init__(self, concepts: Concepts) -> None:
        self.concepts = concepts
        # By first stem, the longest first: a term's stems and its concept.
        self._terms: dict[str, list[tuple[list[str], int]]] = defaultdict(list)
        named = [(_stemmed(term), concept) for concept, terms in enumerate(concepts) for term in terms]
        for term, concept in sorted(named, key=lambda pair: -len(pair[0])):
            if term:
                self._terms[term[0]].append((term, concept))
        self.mentions = lru_cache(maxsize=1 << 15)(self._mentions)  # a site repeats its links' words

    def _mentions(self, text: str) -> tuple[tuple[tuple[int, int], ...], int]:
        """Each mention's concept and position, and the number of words."""
        stemmed, terms = _stemmed(text), self._terms
        found, free = [], 0
        for at in [at for at, stem in enumerate(stemmed) if stem in terms]:
            for term, concept in terms[stemmed[at]] if at >= free else ():
                if stemmed[at : at + len(term)] == term:
                    found.append((concept, at))
                    free = at + len(term)
                    break
        return tuple(found), len(stemmed)

    def of_page(self, page: Page) -> float:
        """From 0 to 1, by how densely the main text and the title mention the concepts."""
        found, length = self._mentions(page.text[:_READ_CHARACTERS])
        counts = Counter(concept for concept, _ in found + _TITLE_WEIGHT * self._mentions(page.title)[0])
        density = sum(count**_REPEAT_POWER for count in counts.values()) / (length + _PADDING)
        return density / (density + _HALF_DENSITY)

    def of_words(self, text: str) -> float:
        """From 0 to 1, for a link's text or its surroundings: each concept halves what is left."""
        found, _ = self.mentions(text)
        return 1 - 0.5 ** len({concept for concept, _ in found}) if found else 0.0


def words_in(url: str) -> str:
    return unquote(path_of(url))[:500]


def _stemmed(text: str) -> list[str]:
    # Only short runs are remembered: in Chinese, a whole paragraph has no space.
    return [stem for run in text.split() for stem in (_usual_stems if len(run) < 30 else _stems)(run)]


def _stems(run: str) -> list[str]:
    return stems(words(run), "en")


_usual_stems = lru_cache(maxsize=1 << 16)(_stems)
