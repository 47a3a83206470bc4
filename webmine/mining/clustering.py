"""Grouping pages by k-means, in a space of latent topics, and naming each group."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.mining.documents import Documents, Progress, read_documents
from webmine.mining.topics import save_topics

MOST_TOPICS = 500
WORDS = 6
_SAMPLE = 20_000  # the groups are found in this many pages, and then every page joins one


@dataclass(frozen=True, slots=True)
class Group:
    topic: int
    words: list[str]
    size: int
    urls: list[str]  # the most typical first


def cluster_crawl(
    corpus: Corpus, topics: int | None, *, seed: int, skip_opted_out: bool, progress: Progress
) -> list[Group]:
    """Find the topics, and keep them for the site report."""
    documents = read_documents(corpus, skip_opted_out=skip_opted_out, progress=progress)
    with threadpool_limits(1):  # threads gain little here, and make the sums differ from run to run
        groups = cluster(documents, topics, seed)
    save_topics(corpus.folder, groups)
    return [
        Group(topic, words, len(pages), [documents.urls[page] for page in pages])
        for topic, (words, pages) in enumerate(groups, 1)
    ]


def cluster(documents: Documents, topics: int | None, seed: int = 0) -> list[tuple[list[str], list[int]]]:
    """Each group's telling words, and its page ids with the most typical first. Largest group first."""
    has_words = np.diff(documents.vectors.indptr) > 0
    count = int(has_words.sum())
    topics = topics or min(max(round(math.sqrt(count / 2)), 2), 20, count)
    if topics > min(count, MOST_TOPICS):
        raise WebmineError(f"{topics} topics are too many here. Ask for {min(count, MOST_TOPICS)} or fewer.")
    sample = np.random.default_rng(seed).permutation(np.flatnonzero(has_words))[:_SAMPLE]
    dimensions = min(max(3 * topics, 30), 200, len(sample), len(documents.words))
    axes = randomized_svd(documents.vectors[sample], dimensions, n_iter=3, random_state=seed)[2]
    points = normalize((documents.vectors @ axes.T).astype(float), copy=False)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # fewer groups than asked for
        means = KMeans(topics, n_init=max(1, min(10, 200 // topics)), random_state=seed).fit(points[sample])
    nearest = means.predict(points)
    likeness = np.einsum("ij,ij->i", points, means.cluster_centers_[nearest])
    overall = np.asarray(documents.vectors.sum(axis=0)).ravel()
    groups = []
    for topic in np.unique(nearest[has_words]):
        rows = np.flatnonzero((nearest == topic) & has_words)
        rows = rows[np.argsort(-likeness[rows], kind="stable")]
        columns = _telling(documents.vectors[rows], overall, count)
        groups.append(([documents.words[column] for column in columns], documents.pages[rows].tolist()))
    return sorted(groups, key=lambda group: -len(group[1]))


def _telling(members: sparse.csr_matrix, overall: np.ndarray, count: int) -> np.ndarray:
    """The words that weigh most in the group beyond what they weigh outside it."""
    inside, size = np.asarray(members.sum(axis=0)).ravel(), members.shape[0]
    excess = inside / size - (overall - inside) / max(count - size, 1)
    present = np.flatnonzero(inside)
    best = present[np.argsort(-excess[present], kind="stable")[:WORDS]]
    return best[: max(1, int((excess[best] > 0).sum()))]
