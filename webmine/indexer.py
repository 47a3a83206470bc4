"""The one writer of corpus and index: journal to corpus, corpus to index, importance back to the store."""

import gc
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from webmine.corpus import Corpus
from webmine.corpus.intake import Intake
from webmine.database import explained
from webmine.errors import StorageError, WebmineError
from webmine.folder import Folder
from webmine.packing import unpack
from webmine.pairing import check_pairing, pair, take_over
from webmine.records import Outcome
from webmine.search.indexing import update_index
from webmine.store import open_store
from webmine.store.interface import Store, StoreAwayError

logger = logging.getLogger(__name__)

_JOURNAL_BYTES = 8 * 2**20  # in one transaction
_INDEX_SECONDS = 2.0
_IDLE_SECONDS = 0.1
_CATCH_UP_SHARE = 0.1  # of the time, at most, goes to catching up on anchors and PageRank mid-crawl
_QUIET_SECONDS = 5.0
_OVERDUE_SECONDS = 600.0  # a crawl that is never quiet needs PageRank too
_LOCK_SECONDS = 5.0


class Indexer:
    def __init__(self, corpus: Corpus, store: Store) -> None:
        self._corpus = corpus
        self._store = store
        self._intake = Intake(corpus)
        self._cursor_name = f"cursor:{store.name}"

    def take_in(self) -> int:
        """One bounded step from the journal to the corpus. Gives the number of outcomes."""
        entries = self._store.read_journal(self._corpus.fact(self._cursor_name), _JOURNAL_BYTES)
        count = 0
        if entries:
            pair(self._store, self._corpus)
            with self._corpus.transaction():
                for _, entry in entries:
                    outcomes = unpack(entry, list[Outcome])
                    self._intake.take(outcomes)
                    count += len(outcomes)
                self._corpus.set_fact(self._cursor_name, entries[-1][0])
            self._trim()
        elif self._store.is_shared and self._store.backlog():  # a restart of Redis took back a trim
            self._trim()
        return count

    def take_over(self) -> int:
        return take_over(self._store, self._corpus)

    def _trim(self) -> None:
        if cursor := self._corpus.fact(self._cursor_name):
            self._store.trim_journal(cursor)

    def catch_up(self, *, rebuild: bool = False, progress: Callable[[int, int], None] | None = None) -> int:
        """Make everything that is in the journal searchable."""
        check_pairing(self._store, self._corpus)
        self._trim()
        count = sum(iter(self.take_in, 0))
        self._complete(rebuild, progress)
        return count

    def _complete(self, rebuild: bool = False, progress: Callable[[int, int], None] | None = None) -> None:
        update_index(self._corpus, final=True, rebuild=rebuild, progress=progress)
        stamp = str(self._corpus.value("SELECT total(pagerank * page) FROM ranks"))
        name = f"importance:{self._store.name}"
        if stamp != self._corpus.fact(name):
            self._store.set_importance(
                self._corpus.db.execute("SELECT key, pagerank FROM ranks JOIN pages ON id = page")
            )
            self._corpus.set_fact(name, stamp)

    def follow(self, stop: threading.Event) -> None:
        """Keep up with a crawl until told to stop, then catch up."""
        check_pairing(self._store, self._corpus)
        self._trim()
        indexed_at = news_at = rested_at = time.monotonic()
        is_behind = True
        while not stop.is_set():
            try:
                has_news = self.take_in() > 0
                now = time.monotonic()
                if has_news:
                    news_at, is_behind = now, True
                is_overdue = now > rested_at + _OVERDUE_SECONDS
                if is_behind and ((now > news_at + _QUIET_SECONDS and now > rested_at) or is_overdue):
                    self._complete()
                    is_behind, indexed_at = False, time.monotonic()
                    rested_at = now + (indexed_at - now) / _CATCH_UP_SHARE
                elif is_behind and now > indexed_at + _INDEX_SECONDS:
                    update_index(self._corpus, final=False)
                    indexed_at = time.monotonic()
                elif not has_news:
                    stop.wait(_IDLE_SECONDS)
            except StoreAwayError as error:
                logger.warning("Waiting. %s", error)
                stop.wait(2)
        self.catch_up()


@contextmanager
def open_indexer(folder: Folder) -> Iterator[Indexer]:
    deadline = time.monotonic() + _LOCK_SECONDS  # a killed crawl's indexer takes a moment to go
    while (lock := folder.try_lock("index")) is None:
        if time.monotonic() > deadline:
            raise WebmineError(f"Another crawl or indexer is using {folder.path}. Wait for it to end.")
        time.sleep(0.05)
    # Indexing makes millions of short-lived objects, none in a cycle.
    gc.set_threshold(100_000, 20, 20)
    try:
        with lock, explained(folder.corpus_file), Corpus(folder) as corpus, open_store(folder) as store:
            yield Indexer(corpus, store)
    except OSError as error:
        raise StorageError(
            f"Cannot write in {folder.path}: {error.strerror or error}. Check the disk's free space."
        ) from error


def serve_parent() -> None:
    """A crawl's child process. A line on standard input means finish; its end means the crawl has died."""
    stop = threading.Event()

    def listen() -> None:
        while os.read(sys.stdin.fileno(), 1):
            stop.set()
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    try:
        with open_indexer(Folder(Path(sys.argv[1]))) as indexer:
            indexer.follow(stop)
    except WebmineError as error:
        print(error, flush=True)
        os._exit(1)
    os._exit(0)
