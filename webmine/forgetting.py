"""`webmine forget`: a pattern joins the scope, and what matches it leaves all that the folder holds."""

import time
from functools import partial

from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.frontier.scope import Scope, check_pattern, is_regex, matches
from webmine.indexer import open_indexer
from webmine.mining.erasing import erase
from webmine.standing import require_store
from webmine.store import open_store
from webmine.worker.rejudging import rejudge
from webmine.worker.shared_scope import change_scope


def matching_pages(folder: Folder, pattern: str) -> list[str]:
    _check(pattern)
    with Corpus(folder) as corpus:
        held = corpus.db.execute("SELECT url FROM pages WHERE id IN (SELECT id FROM contents) ORDER BY url")
        return [url for (url,) in held if matches(pattern, url)]


def forget_pages(folder: Folder, pattern: str) -> int:
    _check(pattern)
    require_store(folder)
    with open_store(folder) as store:
        if store.workers() and not store.is_shared:
            raise WebmineError(
                f"A crawl is running in {folder.path}. Stop it first; it can resume afterwards."
            )
        scope = change_scope(store, lambda scope: Scope(scope.seeds, sorted({*scope.forgotten, pattern})))
        removed = rejudge(store, scope, time.time())
        is_followed = store.is_shared and _has_indexer(folder)
    if not is_followed:  # a fleet's indexer takes these outcomes in like any others
        with open_indexer(folder) as indexer:
            indexer.catch_up()
    with Corpus(folder) as corpus:
        erase(corpus, partial(matches, pattern))
    return removed


def remember_pages(folder: Folder, pattern: str) -> None:
    def without(scope: Scope) -> Scope:
        if pattern not in scope.forgotten:
            known = ", ".join(scope.forgotten) or "none"
            raise WebmineError(f"{pattern} is not a forgotten pattern. Those of this crawl are: {known}.")
        return Scope(scope.seeds, [other for other in scope.forgotten if other != pattern])

    require_store(folder)
    with open_store(folder) as store:
        change_scope(store, without)


def _check(pattern: str) -> None:
    if not pattern.strip():
        raise WebmineError("An empty pattern would match every page. Give a URL or part of one.")
    if is_regex(pattern):
        check_pattern("forget", pattern)


def _has_indexer(folder: Folder) -> bool:
    lock = folder.try_lock("index")
    if lock:
        lock.close()
    return lock is None
