"""The crawl's pages as TF-IDF vectors of their titles and main text. URLs and templates play no part."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfTransformer
from Stemmer import Stemmer

from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.mining.words import words_of
from webmine.packing import decompress

CHARACTERS_READ = 20_000
VOCABULARY = 50_000
_BATCH = 1000

Progress = Callable[[int, int], None]  # told how many pages are read, and of how many


@dataclass(frozen=True, slots=True)
class Documents:
    pages: np.ndarray  # the page id of each row
    urls: dict[int, str]
    words: list[str]  # the commonest form of each column's stem
    vectors: sparse.csr_matrix  # rows have length 1, or 0 if they have no word that another page has


def read_documents(corpus: Corpus, *, skip_opted_out: bool, progress: Progress) -> Documents:
    """Every indexed page. A duplicate would only weigh its original twice."""
    urls: dict[int, str] = {}
    # Polars numbers each new word, and remembers the numbers while a column of this type lives.
    numbered = pl.Series(dtype=pl.Categorical(categories := pl.Categories.random()))
    blocks, total = [], corpus.value("SELECT count(*) FROM pages WHERE state = 'indexed'")
    for batch, texts in _batches(corpus, skip_opted_out):
        urls |= batch
        blocks.append(_count(texts, numbered.dtype))
        progress(len(urls), total)
    if len(urls) < 2:
        raise WebmineError(f"The crawl in {corpus.folder.path} has fewer than two pages. Crawl more first.")
    vocabulary = categories.to_series().to_list()
    for block in blocks:
        block.resize(block.shape[0], len(vocabulary))
    spread = sum(np.bincount(block.indices, minlength=len(vocabulary)) for block in blocks)
    words, to_stems = _stems(vocabulary, np.asarray(spread))
    if not words:
        raise WebmineError("The crawled pages have no word in common to go by. Crawl pages with more text.")
    counts = sparse.vstack([blocks.pop(0) @ to_stems for _ in range(len(blocks))], format="csr")
    counts.sort_indices()
    vectors = TfidfTransformer(sublinear_tf=True).fit(counts).transform(counts, copy=False)
    return Documents(np.array(list(urls)), urls, words, vectors)


def _batches(corpus: Corpus, skip_opted_out: bool) -> Iterator[tuple[dict[int, str], list[str]]]:
    found = corpus.db.execute(
        "SELECT id, url, title, text FROM pages CROSS JOIN contents USING (id)"
        " WHERE +state = 'indexed' AND NOT (? AND opt_out != '') ORDER BY id",
        (skip_opted_out,),
    )
    while rows := found.fetchmany(_BATCH):
        texts = [f"{title} {decompress(text).decode()[:CHARACTERS_READ]}" for *_, title, text in rows]
        yield dict(row[:2] for row in rows), texts


def _count(texts: list[str], numbering: pl.DataType) -> sparse.csr_matrix:
    """How often each text has each word. Polars does this several times quicker than `CountVectorizer`."""
    found = words_of(texts)
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), found.list.len())
    columns = found.explode().drop_nulls().cast(numbering).to_physical().cast(pl.Int32).to_numpy()
    shape = (len(texts), columns.max(initial=-1) + 1)
    return sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape)


def _stems(words: list[str], spread: np.ndarray) -> tuple[list[str], sparse.csr_matrix]:
    """The most widespread stems by name, and the matrix that adds up each one's forms."""
    stems = Stemmer("english", 0).stemWords(words)
    kept = (
        pl.DataFrame(
            {"word": words, "stem": stems, "spread": spread}, {"word": str, "stem": str, "spread": int}
        )
        .with_row_index("form")
        .filter(~pl.col("word").is_in(list(ENGLISH_STOP_WORDS)))
        .sort("spread", "word", descending=[True, False])
        .group_by("stem")
        .agg("form", pl.col("word").first(), pl.col("spread").sum())
        .filter(pl.col("spread") > 1)
        .sort("spread", "stem", descending=[True, False])
        .head(VOCABULARY)
        .with_row_index("column")
    )
    cells = kept.explode("form").select("form", "column").to_numpy().T
    adding = sparse.csr_matrix((np.ones(cells.shape[1], np.float32), tuple(cells)), (len(words), len(kept)))
    return kept["word"].to_list(), adding
