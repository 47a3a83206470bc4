"""Precision, recall, MRR and nDCG of the search against someone's judgments."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.search.filters import page_at
from webmine.search.query_files import read_judgments
from webmine.search.searcher import Searcher

MEASURES = ("precision", "recall", "mrr", "ndcg")


def measure(ranked: Sequence[Hashable], grades: Mapping[Any, float], depth: int) -> dict[str, float]:
    """As trec_eval has them: any grade above 0 is relevant, and nDCG's gain is the grade itself."""
    gains = [grades.get(page, 0) for page in ranked[:depth]]
    ideal = sorted((grade for grade in grades.values() if grade > 0), reverse=True)
    ranks = [rank for rank, gain in enumerate(gains, 1) if gain > 0]
    return {
        "precision": len(ranks) / depth,
        "recall": len(ranks) / len(ideal),
        "mrr": 1 / ranks[0] if ranks else 0,
        "ndcg": _discounted(gains) / _discounted(ideal[:depth]),
    }


def _discounted(gains: Sequence[float]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


@dataclass(frozen=True)
class Report:
    depth: int
    queries: dict[str, dict[str, float]]
    unknown: list[str]  # relevant URLs that no search can return

    @property
    def means(self) -> dict[str, float]:
        return {name: fmean(figures[name] for figures in self.queries.values()) for name in MEASURES}

    def to_json(self, *, each: bool = False) -> dict[str, Any]:
        summary = {
            "queries": len(self.queries),
            "depth": self.depth,
            **self.means,
            "unknown_urls": self.unknown,
        }
        return summary | ({"each": self.queries} if each else {})


def evaluate_file(folder: Folder, path: Path, depth: int = 10) -> Report:
    """A judged URL stands for its redirects and copies. A query with no relevant page is left out."""
    figures, unknown = {}, {}
    with Searcher(folder) as searcher, Corpus(folder) as corpus:
        searcher.require_index()
        for query, judged in read_judgments(path).items():
            grades: dict[int | str, float] = {}
            for url, grade in judged.items():
                page = _original(page_at(url, corpus), corpus) or url
                grades[page] = max(grade, grades.get(page, 0))
                if page == url and grade > 0:
                    unknown[url] = True
            if any(grades.values()):
                ranked = [_original(page, corpus) for page in searcher.ranked(query, depth)]
                figures[query] = measure(ranked, grades, depth)
    if not figures:
        raise WebmineError(f"{path} calls no page relevant. Give at least one URL a grade above 0.")
    return Report(depth, figures, list(unknown))


def _original(page_id: int | None, corpus: Corpus) -> int | None:
    return corpus.value("SELECT coalesce(duplicate_of, id) FROM pages WHERE id = ? AND searchable", page_id)
