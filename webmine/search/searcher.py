"""The Python API."""

import struct
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from numpy import ndarray

from webmine import database
from webmine.corpus import Corpus
from webmine.errors import StorageError, WebmineError
from webmine.folder import Folder
from webmine.search import directory, suggestions
from webmine.search.answering import Answer
from webmine.search.clauses import Filter, Query
from webmine.search.matching import match
from webmine.search.query import LONGEST_QUERY, parse
from webmine.search.results import Hit, Results
from webmine.search.scoring import Scorer
from webmine.search.snapshot import Snapshot
from webmine.search.snippets import Highlighter
from webmine.search.weights import Weights

_PASSAGE_LENGTH = 320
_ATTEMPTS = 10


class Searcher:
    """Searches a crawl's folder. Each call sees the index's latest commit. Threads may share one."""

    def __init__(self, folder: Folder | str | Path, weights: Weights | None = None) -> None:
        self.folder = folder if isinstance(folder, Folder) else Folder.of({"WEBMINE_DIR": folder})
        self.folder.require_crawl()
        self._weights = weights or Weights()
        self._lock = threading.Lock()
        self._idle: list[Corpus] = []
        self._opened: tuple[directory.Stamp, Scorer] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened = None
        while self._idle:
            self._idle.pop().close()

    def require_index(self) -> None:
        """Searching a folder without an index finds nothing; this says why instead."""
        if not directory.is_built(self.folder.index_dir):
            raise WebmineError(f"{self.folder.path} has no index yet. Run `webmine index`.")

    @property
    def is_empty(self) -> bool:
        with self._reading() as (_, corpus):
            return not corpus.value("SELECT 1 FROM pages WHERE state = 'indexed' LIMIT 1")

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        offset: int = 0,
        fold: bool = True,
        facets: bool = False,
        explain: bool = False,
    ) -> Results:
        """The best pages with all the words or, if there is none, with some of them."""
        if limit < 0 or offset < 0:
            raise WebmineError("The limit and the offset cannot be negative.")
        parsed = parse(query)
        with self._reading() as (scorer, corpus):
            return Answer(parsed, scorer, corpus, fold=fold).results(
                limit, offset, facets=facets, explain=explain
            )

    def ranked(self, query: str, limit: int = 10) -> list[int]:
        """The page ids of `search`'s hits, without the cost of their snippets."""
        with self._reading() as (scorer, corpus):
            return scorer.snapshot.pages[Answer(parse(query), scorer, corpus, fold=True).best(limit)].tolist()

    def matching(self, query: str) -> ndarray:
        """The ids of all the pages that match in full, ascending, near copies included."""
        with self._reading() as (scorer, corpus):
            return scorer.snapshot.pages[match(parse(query).whole, scorer, corpus).mask]

    def complete(self, prefix: str, limit: int = 8) -> list[str]:
        """Whole queries that finish the last word of this one."""
        if len(prefix) > LONGEST_QUERY:
            return []
        with self._reading() as (scorer, _):
            return suggestions.complete(prefix, max(limit, 0), scorer)

    def passage(self, page_id: int, query: str) -> str:
        """The few sentences of a page that match best."""
        with self._reading() as (scorer, corpus):
            packed = corpus.value("SELECT text FROM contents WHERE id = ?", int(page_id))
            highlighter = Highlighter(parse(query), scorer)
            return highlighter.snippet(packed, "", -1, _PASSAGE_LENGTH)[0] if packed else ""

    def related(self, page_id: int, limit: int = 10) -> list[Hit]:
        """The pages most like this one, other than its copies."""
        with self._reading() as (scorer, corpus):
            url = corpus.value("SELECT url FROM pages WHERE id = ?", int(page_id))
            query = Query("", (), (Filter("related", url or ""),), ())
            return (
                Answer(query, scorer, corpus, fold=True).results(limit, 0, facets=False, explain=False).hits
            )

    @contextmanager
    def _reading(self) -> Iterator[tuple[Scorer, Corpus]]:
        with self._lock:
            scorer = self._latest()
            corpus = self._idle.pop() if self._idle else Corpus(self.folder)
        try:
            with database.explained(self.folder.corpus_file):
                yield scorer, corpus
        except (ValueError, LookupError, TypeError, MemoryError, struct.error) as error:
            if all(segment.is_intact() for segment in scorer.snapshot.segments):
                raise
            raise self._damaged() from error
        finally:
            self._idle.append(corpus)

    def _latest(self) -> Scorer:
        path = self.folder.index_dir
        if self._opened and directory.is_unchanged(self._opened[0]):
            return self._opened[1]
        for attempt in range(_ATTEMPTS):
            stamp = directory.stamp(path)
            try:
                is_built = directory.is_built(path) and directory.crawl_of(path)
                self._opened = stamp, Scorer(Snapshot(path if is_built else None), self._weights)
                return self._opened[1]
            except Exception as error:  # unpickling a damaged table of contents can raise anything
                if directory.stamp(path) == stamp:  # and not because a commit removed a file under us
                    raise self._damaged() from error
                time.sleep(0.01 * attempt)
        raise self._damaged()

    def _damaged(self) -> StorageError:
        return StorageError(
            f"The index in {self.folder.index_dir} is damaged, or from another version of webmine."
            " Run `webmine index` to rebuild it."
        )
