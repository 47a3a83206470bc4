"""The link graph as a sparse matrix, and the PageRank and HITS of its pages."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from webmine.corpus.corpus import Corpus
from webmine.corpus.mirrors import credits

DAMPING = 0.85
_TOLERANCE = 1e-9
_MOST_ROUNDS = 1000
_SOURCES_PER_READ = 20_000


@dataclass(frozen=True)
class LinkGraph:
    """`links[i, j]` is 1 if `pages[i]` has a followed link to `pages[j]`. The pages are the searchable ones.

    A redirect, an exact copy or a mirror's page stands for its original, at either end of a link.
    """

    pages: ndarray
    links: csr_array

    @classmethod
    def of(cls, corpus: Corpus, *, template_links: bool = True) -> "LinkGraph":
        pages = _numbers(corpus.value("SELECT group_concat(id) FROM pages WHERE searchable"))
        pages.sort()
        node_of = np.full((corpus.value("SELECT max(id) FROM pages") or 0) + 1, -1, np.int32)
        node_of[pages] = np.arange(len(pages))
        lent = credits(corpus)
        node_of[list(lent)] = node_of[list(lent.values())]
        sources, targets = np.concatenate(list(_edges(corpus, node_of, template_links)), axis=1)
        links = csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(len(pages), len(pages)))
        del sources, targets  # with millions of links, this is the indexer's peak of memory
        links.data = np.ones(links.nnz)
        return cls(pages, links)

    def pagerank(self) -> ndarray:
        """PR(p) = (1 − d) + d · Σ PR(q) / out(q), so the mean is 1. A page without links links to all."""
        out = np.diff(self.links.indptr)
        shares, dangling = 1 / np.maximum(out, 1), out == 0
        ranks = np.ones(len(self.pages))
        for _ in range(_MOST_ROUNDS if len(ranks) else 0):
            inflow = self.links.T @ (ranks * shares) + ranks[dangling].sum() / len(ranks)
            ranks, previous = 1 - DAMPING + DAMPING * inflow, ranks
            if np.abs(ranks - previous).mean() < _TOLERANCE:
                break
        return ranks

    def hits(self) -> tuple[ndarray, ndarray]:
        """Hub and authority scores, each summing to 1; all zero if there is no link."""
        hubs = authorities = np.zeros(len(self.pages))
        if self.links.nnz:
            hubs = np.ones(len(self.pages))
            for _ in range(_MOST_ROUNDS):
                authorities = self.links.T @ hubs
                authorities /= authorities.sum()
                hubs, previous = self.links @ authorities, hubs
                hubs /= hubs.sum()
                if np.abs(hubs - previous).sum() < _TOLERANCE:
                    break
        return hubs, authorities


def update_ranks(corpus: Corpus) -> ndarray:
    """Fill the table `ranks`, in the caller's transaction, and return what search goes by, by page id.

    That is PageRank when all of one site's links to a page elsewhere share one vote (after Bharat and
    Henzinger), and beside it the number of other sites that link to the page.
    """
    graph = LinkGraph.of(corpus)
    ranks = graph.pagerank()
    corpus.db.execute("DELETE FROM ranks")
    rows = zip(graph.pages.tolist(), ranks.tolist(), strict=True)
    corpus.db.executemany("INSERT INTO ranks VALUES (?, ?)", rows)

    numbers: dict[str, int] = {}
    found = corpus.db.execute("SELECT site FROM pages WHERE searchable ORDER BY id")
    sites = np.array([numbers.setdefault(site, len(numbers)) for (site,) in found], np.int32)
    outward, ballots = _links_between(sites, graph.links)
    votes, vote_of, sharers = np.unique(ballots, return_inverse=True, return_counts=True)
    if len(votes) < len(outward):
        graph.links.data[outward] = 1 / sharers[vote_of]
        ranks = graph.pagerank()
    standing = np.zeros((graph.pages.max(initial=0) + 1, 2))
    standing[graph.pages, 0] = ranks
    standing[graph.pages, 1] = np.bincount(votes & 0xFFFFFFFF, minlength=len(ranks))
    return standing


def _links_between(sites: ndarray, links: csr_array) -> tuple[ndarray, ndarray]:
    """The places of the links that leave their site, and for each its site and its target as one number."""
    places, ballots = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for low in range(0, len(sites), _SOURCES_PER_READ):
        bounds = links.indptr[low : low + _SOURCES_PER_READ + 1]
        source_sites = np.repeat(sites[low : low + _SOURCES_PER_READ].astype(np.int64), np.diff(bounds))
        targets = links.indices[bounds[0] : bounds[-1]]
        outward = np.flatnonzero(source_sites != sites[targets])
        places.append(bounds[0] + outward)
        ballots.append(source_sites[outward] << 32 | targets[outward])
    return np.concatenate(places), np.concatenate(ballots)


def _edges(corpus: Corpus, node_of: ndarray, template_links: bool) -> Iterator[ndarray]:
    """The nodes at both ends of each link, as two rows, for some sources at a time."""
    for low in range(0, len(node_of), _SOURCES_PER_READ):
        # One long string is read several times faster than a row for each link.
        ends = corpus.db.execute(
            "SELECT group_concat(source), group_concat(target) FROM links"
            " WHERE source >= ? AND source < ? AND target < ? AND NOT nofollow AND (? OR context = 'body')",
            (low, min(low + _SOURCES_PER_READ, len(node_of)), len(node_of), template_links),
        ).fetchone()
        pairs = node_of[np.stack([_numbers(end) for end in ends])]
        yield pairs[:, (pairs >= 0).all(axis=0) & (pairs[0] != pairs[1])]


def _numbers(listed: str | None) -> ndarray:
    return np.fromstring(listed or "", np.int64, sep=",")
