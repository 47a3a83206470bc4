"""The report's sections, gathered from one view of the corpus."""

import sqlite3
import time
from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from webmine.corpus import Corpus
from webmine.corpus.graph import LinkGraph
from webmine.folder import Folder
from webmine.mining.topics import Topic, saved_topics
from webmine.web.reading import Excerpt, read_only
from webmine.web.rendering import render
from webmine.web.report.faults import BrokenLink, Chain, Cluster, Faults, Group
from webmine.web.report.link_map import Node, link_map
from webmine.web.report.vocabulary import Vocabulary, read_vocabulary

TOP_PAGES = 10

Ranking = list[tuple[sqlite3.Row, float]]


@dataclass(frozen=True, slots=True)
class Report:
    made_at: float
    sites: list[str]  # the largest first
    pages: int
    links: int
    unchecked_links: int
    broken_links: Excerpt[BrokenLink]
    redirect_chains: Excerpt[Chain]
    clusters: Excerpt[Cluster]
    mirrors: list[sqlite3.Row]
    sitemap_only: Excerpt[sqlite3.Row]
    missing_titles: Excerpt[str]
    repeated_titles: Excerpt[Group]
    traps: Excerpt[Group]
    by_pagerank: Ranking
    authorities: Ranking
    hubs: Ranking
    link_map: list[Node]
    vocabulary: Vocabulary | None
    topics: list[tuple[Topic, list[sqlite3.Row]]]

    def as_file(self) -> str:
        """One HTML file that needs nothing else."""
        return render("report_file.html", report=self)


def make_report(folder: Folder, limit: int) -> Report:
    topics = saved_topics(folder)
    with read_only(folder) as corpus:
        faults = Faults(corpus, limit)
        sites = corpus.db.execute(
            "SELECT site, count(*) FROM pages WHERE state = 'indexed' GROUP BY site ORDER BY 2 DESC, site"
        ).fetchall()
        # Menus and footers would make every page a hub, and every page that they list an authority.
        graph = LinkGraph.of(corpus, template_links=False)
        hubs, authorities = graph.hits()
        ranked = corpus.db.execute(f"SELECT * FROM ranks ORDER BY pagerank DESC, page LIMIT {TOP_PAGES}")
        return Report(
            made_at=time.time(),
            sites=[site for site, _ in sites],
            pages=sum(count for _, count in sites),
            links=corpus.value("SELECT count(*) FROM links"),
            unchecked_links=faults.unchecked_links(),
            broken_links=faults.broken_links(),
            redirect_chains=faults.redirect_chains(),
            clusters=faults.clusters(),
            mirrors=corpus.rows("SELECT * FROM mirrors ORDER BY shared DESC LIMIT ?", limit).fetchall(),
            sitemap_only=faults.sitemap_only(),
            missing_titles=faults.missing_titles(),
            repeated_titles=faults.repeated_titles(),
            traps=faults.traps(),
            by_pagerank=[(corpus.page(page), rank) for page, rank in ranked],
            authorities=_best(corpus, graph, authorities),
            hubs=_best(corpus, graph, hubs),
            link_map=link_map(corpus, graph),
            vocabulary=read_vocabulary(corpus),
            topics=[(topic, [corpus.page(page) for page in topic.examples]) for topic in topics],
        )


def _best(corpus: Corpus, graph: LinkGraph, scores: ndarray) -> Ranking:
    top = np.argsort(-scores, kind="stable")[:TOP_PAGES]
    return [(corpus.page(int(graph.pages[at])), float(scores[at])) for at in top if scores[at] > 1e-9]
