"""Learning labels from a few pages, and giving them to the rest."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import ComplementNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.mining.documents import Documents, Progress, read_documents
from webmine.mining.labels import read_labels
from webmine.mining.naming import CrawledItems, crawled_sites

FOLDS = 5
# Each is given the number of pages that it will learn from, at the least.
MODELS: dict[str, Callable[[int], ClassifierMixin]] = {
    "svm": lambda _: LinearSVC(class_weight="balanced", max_iter=10_000, random_state=0),
    "naive-bayes": lambda _: ComplementNB(alpha=0.1),
    "knn": lambda pages: KNeighborsClassifier(min(5, pages), weights="distance", metric="cosine"),
}
_ROWS_AT_ONCE = 2000


@dataclass(frozen=True, slots=True)
class LabelScore:
    label: str
    given: int
    precision: float
    recall: float
    predicted: int


@dataclass(frozen=True, slots=True)
class Classification:
    model: str
    labelled: int
    folds: int
    accuracy: float  # on labelled pages that were held out
    majority: float  # the accuracy of always giving the commonest label
    labels: list[LabelScore]
    pages: list[tuple[str, str, float]]  # each other page's URL, label, and lead over the next best label


def classify_crawl(
    corpus: Corpus,
    file: Path,
    model: str,
    *,
    skip_opted_out: bool,
    warn: Callable[[str], None],
    progress: Progress,
) -> Classification:
    if model not in MODELS:
        raise WebmineError(f"There is no model {model!r}. Choose one of {', '.join(MODELS)}.")
    given = read_labels(file, CrawledItems(corpus, crawled_sites(corpus), None).id_of_typed, warn)
    return classify(read_documents(corpus, skip_opted_out=skip_opted_out, progress=progress), given, model)


def classify(documents: Documents, given: dict[int, str], model: str) -> Classification:
    is_given = np.isin(documents.pages, list(given))
    named = [given[page] for page in documents.pages[is_given].tolist()]
    sizes = Counter(named)
    if sum(size > 1 for size in sizes.values()) < 2 or 2 * len(sizes) > len(named) > 20:
        raise WebmineError(
            f"There is too little to learn from: {len(named)} page(s) with {len(sizes)} label(s)."
            " Give two or more labels, each to at least two crawled pages."
        )
    names, truth = np.unique(named, return_inverse=True)
    known = documents.vectors[is_given]
    folds = _folds(truth)
    learner = MODELS[model](len(truth) - np.bincount(folds).max())
    held_out = cross_val_predict(learner, known, truth, cv=PredefinedSplit(folds))
    precision, recall, *_ = precision_recall_fscore_support(truth, held_out, average=None, zero_division=0)
    learner.fit(known, truth)
    pages: list[tuple[str, str, float]] = []
    rest = np.flatnonzero(~is_given)
    for start in range(0, len(rest), _ROWS_AT_ONCE):
        rows = rest[start : start + _ROWS_AT_ONCE]
        scores = getattr(learner, "decision_function", None) or learner.predict_proba
        best, margins = _best(scores(documents.vectors[rows]))
        urls = map(documents.urls.__getitem__, documents.pages[rows].tolist())
        pages += zip(urls, names[best].tolist(), margins.tolist(), strict=True)
    predicted = Counter(label for _, label, _ in pages)
    labels = [
        LabelScore(name, sizes[name], float(precision[place]), float(recall[place]), predicted[name])
        for place, name in enumerate(names.tolist())
    ]
    accuracy, majority = float(np.mean(held_out == truth)), max(sizes.values()) / len(named)
    return Classification(model, len(named), int(folds.max()) + 1, accuracy, majority, labels, pages)


def _folds(truth: np.ndarray) -> np.ndarray:
    """Stratified. Unlike `StratifiedKFold`, it takes labels that have fewer pages than there are folds."""
    dealt = np.lexsort((np.random.default_rng(0).random(len(truth)), truth))
    return np.argsort(dealt) % FOLDS


def _best(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if scores.ndim == 1:  # with two labels, the SVM scores only the second
        scores = np.column_stack([-scores, scores])
    ordered = np.sort(scores.astype(float), axis=1)
    return scores.argmax(axis=1), (ordered[:, -1] - ordered[:, -2]).round(3)
