"""Bringing the index up to date with the corpus.

The corpus says what is left to do: its marks, and the facts named `index.*`. Each step commits to Whoosh
first and crosses itself off afterwards, and can be done twice, so the indexer may be killed at any moment.
"""

import json
import secrets
import zlib
from collections.abc import Callable, Iterator

import numpy as np

from webmine.corpus import Corpus
from webmine.corpus.mirrors import update_mirrors
from webmine.database import JSON_LIST
from webmine.errors import StorageError
from webmine.search import directory
from webmine.search.anchors import InLinks
from webmine.search.documents import page_document
from webmine.search.schema import ANCHORS, PAGES, Document
from webmine.search.segments import merging
from webmine.search.segments.index import Index

BATCH_SIZE = 6_000_000  # characters
BATCH_PAGES = 10_000
# During a crawl, links are taken in each time that the index has grown this many times over.
_GROWTH = 4

Progress = Callable[[int, int], None]


def update_index(
    corpus: Corpus, *, final: bool, rebuild: bool = False, progress: Progress | None = None
) -> None:
    """Index the pages that changed; if `final`, also catch up on anchor text and PageRank.

    The caller holds the indexer's lock. `progress` is told how many pages are done, and of how many.
    """
    try:
        indexer = _Indexer(corpus)
        if rebuild:
            indexer.mark_everything()
        indexer.index_pages(progress)
        if final or indexer.size >= _GROWTH * (corpus.fact("index.linked_at_size") or 1):
            indexer.index_links()
        if final:
            indexer.tidy()
    except OSError as error:
        raise StorageError(
            f"Cannot write the index in {corpus.folder.index_dir}: {error.strerror or error}."
            " Check the disk's free space and the folder's permissions, then run `webmine index`."
        ) from error


class _Indexer:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._directory = corpus.folder.index_dir
        self._pages, self._anchors = self._open() or self._start_afresh()

    @property
    def size(self) -> int:
        return sum(int(segment.live.sum()) for segment in self._pages.segments)

    def mark_everything(self) -> None:
        with self._corpus.transaction():
            self._corpus.db.execute("INSERT OR REPLACE INTO marks SELECT id, 1 FROM pages WHERE searchable")
            self._corpus.set_fact("index.links_changed", True)

    def index_pages(self, progress: Progress | None) -> None:
        marked = self._pages_of("SELECT page FROM marks WHERE content")
        done = 0
        for pages, documents in _batches(marked, lambda page: page_document(self._corpus, page)):
            self._pages.replace(pages, documents)
            documents.clear()  # make room for the merge, and for the next batch
            with self._corpus.transaction():
                batch = json.dumps(pages)
                # What is left of the mark asks for the page's in-links.
                self._corpus.db.execute(f"UPDATE marks SET content = 0 WHERE page IN {JSON_LIST}", (batch,))
                if self._corpus.value(
                    f"SELECT 1 FROM pages WHERE cause = 'forgotten' AND id IN {JSON_LIST}", batch
                ):
                    self._corpus.set_fact("index.purge", True)
                self._note_generations()
            self._merge(self._pages)
            done += len(pages)
            if progress:
                progress(done, len(marked))

    def index_links(self) -> None:
        corpus = self._corpus
        if not (corpus.value("SELECT 1 FROM marks") or corpus.fact("index.links_changed")):
            return
        with corpus.transaction():
            corpus.set_fact("index.links_changed", True)
            update_mirrors(corpus)
        in_links = InLinks(corpus)
        marked = self._pages_of("SELECT page FROM marks")
        lenders, credited = np.array(list(in_links.credits.items()), int).reshape(-1, 2).T
        marked = np.union1d(marked, credited[np.isin(lenders, marked)])
        for pages, documents in _batches(marked, in_links.document):
            self._anchors.replace(pages, documents)
            documents.clear()
            self._note_generations()
            self._merge(self._anchors)
        self._rank()

    def tidy(self) -> None:
        """Drop deleted pages where they have piled up, and every word of a page that was forgotten."""
        purge = bool(self._corpus.fact("index.purge"))
        for index in (self._pages, self._anchors):
            self._merge(index, final=True, purge=purge)
        if purge:
            self._corpus.set_fact("index.purge", False)

    def _pages_of(self, query: str) -> np.ndarray:
        return np.fromiter((page for (page,) in self._corpus.db.execute(query)), int)

    def _rank(self) -> None:
        from webmine.corpus.graph import update_ranks  # SciPy takes a while to import

        with self._corpus.transaction():
            self._write_ranks(update_ranks(self._corpus))
            self._corpus.db.execute("DELETE FROM marks WHERE NOT content")
            self._corpus.set_fact("index.links_changed", False)
            self._corpus.set_fact("index.linked_at_size", self.size)

    def _write_ranks(self, by_id: np.ndarray) -> None:
        directory.write_ranks(self._directory, by_id)
        self._corpus.set_fact("index.ranks", zlib.crc32(directory.read_ranks(self._directory).data))

    def _merge(self, index: Index, *, final: bool = False, purge: bool = False) -> None:
        while segments := merging.due(index.segments, final=final, purge=purge):
            index.swap(segments, merging.merge(self._directory, segments))
            self._note_generations()

    def _note_generations(self) -> None:
        self._corpus.set_fact("index.generations", self._pages.generation + self._anchors.generation)

    def _open(self) -> tuple[Index, Index] | None:
        """None unless the index is whole, and in step with this corpus and not with a backup of it."""
        try:
            crawl, ranks = directory.crawl_of(self._directory), directory.read_ranks(self._directory)
            pages, anchors = Index.open(self._directory, PAGES), Index.open(self._directory, ANCHORS)
            is_intact = all(segment.is_intact() for segment in pages.segments + anchors.segments)
        except Exception:  # unpickling a damaged table of contents can raise anything
            return None
        generations = pages.generation + anchors.generation
        ahead = generations - (self._corpus.fact("index.generations") or 0)
        if not is_intact or crawl != self._corpus.fact("index.crawl") or ahead not in (0, 1):
            return None
        if ahead:  # killed just after a commit
            self._corpus.set_fact("index.generations", generations)
        if zlib.crc32(ranks.data) != self._corpus.fact("index.ranks"):
            self._corpus.set_fact("index.links_changed", True)
        return pages, anchors

    def _start_afresh(self) -> tuple[Index, Index]:
        directory.clear(self._directory)
        self.mark_everything()
        self._pages, self._anchors = (Index(self._directory, name, [], 0) for name in (PAGES, ANCHORS))
        self._pages.commit()
        self._anchors.commit()
        with self._corpus.transaction():
            self._write_ranks(np.zeros((1, 2)))
            self._note_generations()
            self._corpus.set_fact("index.linked_at_size", 0)
            self._corpus.set_fact("index.crawl", secrets.token_hex(8))
        directory.write_label(self._directory, self._corpus.fact("index.crawl"))
        return self._pages, self._anchors


def _batches(
    pages: np.ndarray, document_of: Callable[[int], Document | None]
) -> Iterator[tuple[list[int], list[Document]]]:
    """The pages in batches of bounded size, each with the documents of those that have one."""
    batch: list[int] = []
    documents: list[Document] = []
    size = 0
    for page in map(int, pages):
        batch.append(page)
        if document := document_of(page):
            documents.append(document)
            size += document.size
        if size >= BATCH_SIZE or len(batch) >= BATCH_PAGES:
            yield batch, documents
            batch, documents, size = [], [], 0
    if batch:
        yield batch, documents
