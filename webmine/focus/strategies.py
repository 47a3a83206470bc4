"""Five ways to rank a page's links. Each gives a score from 0 to 1, and the one frontier does the rest.

A strategy hands notes to each link, and gets them back when that link's page has been fetched.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import exp, log10

from webmine.focus.topic import Topic, words_in
from webmine.records import Anchor

Notes = dict[str, float]
Scores = Iterator[tuple[float, Notes]]


@dataclass(frozen=True, slots=True)
class Source:
    """A fetched page."""

    relevance: float
    notes: Notes
    links: list[Anchor]


class Strategy:
    def __init__(self, topic: Topic) -> None:
        self.topic = topic

    def scores(self, source: Source) -> Scores:
        """One for each link, in order."""
        raise NotImplementedError

    def named(self, link: Anchor) -> float:
        """How relevant the link's own words are: its text and its address."""
        return (self.topic.of_words(link.text) + self.topic.of_words(words_in(link.target))) / 2

    def surrounded(self, link: Anchor) -> float:
        return max(self.topic.of_words(link.before), self.topic.of_words(link.after))


class BreadthFirst(Strategy):
    """The baseline: blind to the topic, and so to detours from it."""

    def scores(self, source: Source) -> Scores:
        depth = source.notes.get("depth", 0) + 1
        return ((1 / (1 + depth / 4), {"depth": depth}) for _ in source.links)


class BestFirst(Strategy):
    """A link is as good as the page that holds it; the words in and around it order that page's links."""

    def scores(self, source: Source) -> Scores:
        for link in source.links:
            yield 0.55 * source.relevance + 0.4 * self.named(link) + 0.05 * self.surrounded(link), {}


class PageRank(Strategy):
    """The rank that has reached a URL so far, with relevant pages as its sources.

    Each fetched page passes its rank on once, more of it along links that name the topic.
    """

    DAMPING = 0.85
    RANKS_KEPT = 200_000

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self._ranks: dict[str, float] = {}

    def scores(self, source: Source) -> Scores:
        if len(self._ranks) > self.RANKS_KEPT:
            self._ranks.clear()  # the queue keeps each URL's best so far
        rank = source.notes.get("rank", 1.0) + source.relevance
        weights = [0.05 + self.named(link) for link in source.links]
        share = self.DAMPING * rank / (sum(weights) or 1)
        for link, weight in zip(source.links, weights, strict=True):
            total = self._ranks[link.target] = self._ranks.get(link.target, 0.0) + share * weight
            yield max(0.0, min(1 + log10(total + 1e-12) / 4, 1.0)), {"rank": min(total, 1.0)}


class SharkSearch(Strategy):
    """Relevance inherited from ancestors, which fades, plus the link's words and those around it."""

    DECAY = 0.7
    ANCHOR_SHARE = 0.8
    INHERITED_SHARE = 0.4

    def scores(self, source: Source) -> Scores:
        inherited = self.DECAY * max(source.relevance, source.notes.get("inherited", 0.0))
        for link in source.links:
            anchor = self.named(link)
            context = 1.0 if anchor else self.surrounded(link)
            neighbourhood = self.ANCHOR_SHARE * anchor + (1 - self.ANCHOR_SHARE) * context
            score = self.INHERITED_SHARE * inherited + (1 - self.INHERITED_SHARE) * neighbourhood
            yield score, {"inherited": inherited}


class InfoSpiders(Strategy):
    """A small neural net that learns which concepts near a link foretell a relevant page.

    A concept's input is its mentions, each divided by its distance in words. A fetch gives the error.
    There is one agent, not a population: the frontier already shares out the effort.
    """

    LEARNING_RATE = 0.5

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self._weights: Notes = defaultdict(lambda: 1.0, bias=-2.5, page=2.0)

    def scores(self, source: Source) -> Scores:
        if "bias" in source.notes:
            inputs = {name: value for name, value in source.notes.items() if name != "detour"}
            error = source.relevance - self._estimate(inputs)
            for name, value in inputs.items():
                self._weights[name] += self.LEARNING_RATE * error * value
        for link in source.links:
            inputs = self._inputs(link) | {"bias": 1.0, "page": source.relevance}
            yield self._estimate(inputs), inputs

    def _inputs(self, link: Anchor) -> Notes:
        mentions = self.topic.mentions
        before, length = mentions(link.before)
        near = [
            (concept, 1) for text in (link.text, words_in(link.target)) for concept, _ in mentions(text)[0]
        ]
        near += [(concept, 1 + length - at) for concept, at in before]
        near += [(concept, 2 + at) for concept, at in mentions(link.after)[0]]
        inputs: Notes = {}
        for concept, distance in near:
            inputs[str(concept)] = min(inputs.get(str(concept), 0.0) + 1 / distance, 2.0)
        return inputs

    def _estimate(self, inputs: Notes) -> float:
        activation = sum(self._weights[name] * value for name, value in inputs.items())
        return 1 / (1 + exp(-max(activation, -50)))


STRATEGIES: dict[str, type[Strategy]] = {
    "bfs": BreadthFirst,
    "best-first": BestFirst,
    "pagerank": PageRank,
    "shark": SharkSearch,
    "infospiders": InfoSpiders,
}
DEFAULT_STRATEGY = "best-first"
