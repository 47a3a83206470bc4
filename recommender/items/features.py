"""TF-IDF over the words of items' text and the values of their attributes."""

import math
import re
from collections import Counter
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from recommender.items.catalogue import Catalogue, split_values

TERMS_PER_ITEM, MOST_TERMS, CHARACTERS_READ = 100, 50_000, 20_000
TITLE_WEIGHT = 2
# A word, keeping C++ and C#; Chinese and Japanese, which have no spaces, count by the character.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_]\w+[+#]*|[^\W\d_][+#]+")
_NOT_CONTENT = re.compile(
    r"(^|imdb|tmdb|item|movie|book|product|work|user)id$|^isbn|url|uri$|^image|at$(?<=edat)|^duplicateof$|^pagerank$"
)


def tf_idf(
    catalogue: Catalogue, known: dict[str, int] | None = None, others: int = 0
) -> tuple[csr_array, list[str]]:
    """A row of length at most 1 for each item, over the terms that it shares with another, and those terms.

    `known` says how many of `others`, items described earlier, have each term. Those keep their columns.
    """
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

    known = known or {}
    readers = [
        (cells, _reader(name, cells, ENGLISH_STOP_WORDS, known))
        for name, cells in catalogue.columns.items()
        if not _NOT_CONTENT.search(name)
    ]

    def terms(row: int) -> list[str]:
        if row < 0:  # a last row, so that every known term has a column and there is always one
            return ["", *known]
        return [term for cells, read in readers if cells[row] for term in read(cells[row])]

    vectorizer = CountVectorizer(analyzer=terms, dtype=np.float32)
    matrix = csr_array(vectorizer.fit_transform([*range(len(catalogue.ids)), -1]))[:-1]
    old = np.array([vectorizer.vocabulary_[term] for term in known], int)
    earlier = np.bincount(old, list(known.values()), matrix.shape[1])
    holders = np.bincount(matrix.indices, minlength=matrix.shape[1]) + earlier
    rarity = np.log((matrix.shape[0] + others + 1) / np.maximum(holders, 2), dtype=np.float32)
    matrix.data = (1 + np.log(matrix.data)) * rarity[matrix.indices]
    # Words that no other item has still count towards a row's length: they make the item less like any other.
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1)).clip(1e-9)
    matrix.data *= (holders > 1)[matrix.indices] / np.repeat(lengths, np.diff(matrix.indptr))
    _keep_best(matrix)
    holders = np.bincount(matrix.indices, minlength=matrix.shape[1])
    holders[old] = 0
    new = np.sort(np.argsort(-holders, kind="stable")[: min(np.count_nonzero(holders > 1), MOST_TERMS)])
    kept = np.concatenate([old, new])
    return matrix[:, kept], vectorizer.get_feature_names_out()[kept].tolist()


def _keep_best(matrix: csr_array) -> None:
    """Cuts long rows down to their heaviest terms, keeping their length."""
    for row in np.flatnonzero(np.diff(matrix.indptr) > TERMS_PER_ITEM):
        weights = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        length = np.linalg.norm(weights)
        weights[np.argpartition(weights, -TERMS_PER_ITEM)[:-TERMS_PER_ITEM]] = 0
        weights *= length / (np.linalg.norm(weights) + 1e-9)
    matrix.eliminate_zeros()


def _reader(
    name: str, cells: list[str], stop_words: frozenset[str], known: dict[str, int]
) -> Callable[[str], list[str]]:
    """How a column's cells become terms: numbers by band, categories whole, and text by the word."""
    filled = [cell for cell in cells if cell]
    if filled and all(re.fullmatch(r"-?\d{1,15}(\.\d+)?", cell) for cell in filled):
        return lambda cell: [f"{name}: {_band(float(cell))}"] if float(cell) else []
    values = Counter(value for cell in filled[:5000] for value in split_values(cell[:CHARACTERS_READ]))
    repeating = sum(map(len, values)) < 30 * len(values) and len(values) < 0.7 * values.total()
    if name not in ("title", "text") and (repeating or any(term.startswith(f"{name}: ") for term in known)):
        return lambda cell: [f"{name}: {value}" for value in split_values(cell[:CHARACTERS_READ])]
    weight = TITLE_WEIGHT if name == "title" else 1
    return lambda cell: (
        weight * [w for w in _WORD.findall(cell[:CHARACTERS_READ].lower()) if w not in stop_words]
    )


def _band(number: float) -> str:
    """A year's decade; any other number to one significant digit, rounded down."""
    if 1500 <= number <= 2100:
        return f"{number // 10 * 10:.0f}s"
    unit = 10 ** math.floor(math.log10(abs(number)))
    return f"{number // unit * unit:g}"
