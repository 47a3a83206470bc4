"""The crawl's state: SQLite on one machine, Redis in a fleet."""

from webmine.folder import Folder
from webmine.store.interface import Store


def open_store(folder: Folder) -> Store:
    if folder.redis_url:
        from webmine.store.redis import RedisStore

        return RedisStore(folder)
    from webmine.store.sqlite import SqliteStore

    return SqliteStore(folder)
