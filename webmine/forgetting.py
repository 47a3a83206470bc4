"""`webmine forget`: a pattern joins the scope, and what matches it leaves store, corpus and index."""

import time

from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.frontier.scope import Scope, check_pattern, is_regex
from webmine.indexer import open_indexer
from webmine.store import open_store
from webmine.worker.rejudging import rejudge
from webmine.worker.seeding import change_scope


def forget_pages(folder: Folder, pattern: str) -> int:
    if not pattern.strip():
        raise WebmineError("An empty pattern would match every page. Give a URL or part of one.")
    if is_regex(pattern):
        check_pattern("forget", pattern)
    with open_store(folder) as store:
        if store.workers() and not store.is_shared:
            raise WebmineError(
                f"A crawl is running in {folder.path}. Stop it first; it can resume afterwards."
            )
        scope = change_scope(store, lambda scope: Scope(scope.seeds, sorted({*scope.forgotten, pattern})))
        removed = rejudge(store, scope, time.time())
        if store.is_shared and _has_indexer(folder):  # it will take these outcomes in like any others
            return removed
    with open_indexer(folder) as indexer:
        indexer.catch_up()
    return removed


def remember_pages(folder: Folder, pattern: str) -> None:
    def without(scope: Scope) -> Scope:
        if pattern not in scope.forgotten:
            known = ", ".join(scope.forgotten) or "none"
            raise WebmineError(f"{pattern} is not a forgotten pattern. Those of this crawl are: {known}.")
        return Scope(scope.seeds, [other for other in scope.forgotten if other != pattern])

    with open_store(folder) as store:
        change_scope(store, without)


def _has_indexer(folder: Folder) -> bool:
    lock = folder.try_lock("index")
    if lock:
        lock.close()
    return lock is None
