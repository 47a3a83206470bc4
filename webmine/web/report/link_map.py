"""A picture of the links among the top pages: a ring, on which pages that link alike sit together."""

import math
import re
import sqlite3
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy.cluster.hierarchy import leaves_list, linkage

from webmine.corpus import Corpus
from webmine.corpus.graph import LinkGraph
from webmine.urls import path_of

PAGES = 40
RADIUS = 230
_LABEL_LENGTH = 26
_DIVIDER = re.compile(r"\s[-–—|·•»:]+\s")


@dataclass(frozen=True, slots=True)
class Node:
    page: sqlite3.Row
    label: str
    degrees: float
    size: float
    outward: str  # its links, as an SVG path
    inward: str
    radius: int = RADIUS


def link_map(corpus: Corpus, graph: LinkGraph) -> list[Node]:
    """Empty if the top pages have no links among them."""
    if not graph.links.nnz:
        return []
    ranks = graph.pagerank()
    top = np.argsort(-ranks, kind="stable")[: 2 * PAGES]
    links = graph.links[top][:, top].toarray()
    top = top[(links + links.T).any(axis=0)][:PAGES]
    links = graph.links[top][:, top].toarray()
    if not links.any():
        return []
    order = _ring_order(links)
    top, links = top[order], links[order][:, order]
    pages = [corpus.page(page_id) for page_id in graph.pages[top].tolist()]
    angles = (np.arange(len(top)) + 0.5) * 360 / len(top) - 90
    sizes = 3 + 6 * np.sqrt(ranks[top] / ranks[top].max())

    def chords(at: int, others: ndarray) -> str:
        return "".join(_chord(angles[at], angle) for angle in angles[others > 0])

    return [
        Node(page, label, angles[at], sizes[at], chords(at, links[at]), chords(at, links[:, at]))
        for at, (page, label) in enumerate(zip(pages, _labels(pages), strict=True))
    ]


def _ring_order(links: ndarray) -> ndarray:
    neighbours = links + links.T + np.eye(len(links))
    return leaves_list(linkage(neighbours, "average", metric="cosine", optimal_ordering=True))


def _chord(start: float, end: float) -> str:
    """The nearer its ends are on the ring, the closer to the rim it stays."""
    (x1, y1), (x2, y2) = (
        (RADIUS * math.cos(math.radians(it)), RADIUS * math.sin(math.radians(it))) for it in (start, end)
    )
    pull = 0.4 * (1 - math.hypot(x2 - x1, y2 - y1) / (2 * RADIUS))
    return f"M{x1:.0f} {y1:.0f}Q{pull * (x1 + x2):.0f} {pull * (y1 + y2):.0f} {x2:.0f} {y2:.0f}"


def _labels(pages: list[sqlite3.Row]) -> list[str]:
    """The first part of each title that the others do not share, which leaves out the site's name."""
    titles = [_DIVIDER.split(page["title"] or path_of(page["url"])) for page in pages]
    counts = Counter(part for parts in titles for part in parts)
    labels = [next((part for part in parts if counts[part] == 1), parts[0]) for parts in titles]
    return [it if len(it) <= _LABEL_LENGTH else f"{it[: _LABEL_LENGTH - 1].rstrip()}…" for it in labels]
