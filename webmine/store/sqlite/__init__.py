"""The store in one SQLite file, for one machine. `schema.sql` describes the tables."""

from webmine.store.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
