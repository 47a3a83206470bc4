"""SQLite files as the store and the corpus both use them: versioned, in WAL mode, with clear errors."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from webmine.errors import StorageError

JSON_LIST = "(SELECT value FROM json_each(?))"  # for `IN`, with any number of values in one parameter


def connect(path: Path, schema: str, version: int) -> sqlite3.Connection:
    """Open the file, first giving it its tables if it is new."""
    with explained(path):
        db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        try:
            _prepare(db, path, schema, version)
        except BaseException:
            db.close()
            raise
    return db


def _prepare(db: sqlite3.Connection, path: Path, schema: str, version: int) -> None:
    (found,) = db.execute("PRAGMA user_version").fetchone()
    if found == 0:
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT")
    elif found != version:
        raise StorageError(f"{path} has format {found}, and this webmine reads {version}. Upgrade webmine.")
    db.execute("PRAGMA secure_delete = ON")  # a forgotten page must leave the file
    db.executescript("PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 67108864")


@contextmanager
def transaction(db: sqlite3.Connection, path: Path) -> Iterator[None]:
    with explained(path), db:
        db.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if type(error) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
            raise  # a mistake in the program, not in the file
        raise StorageError(f"Cannot use {path}: {error}. {advice(error)}") from error


def advice(error: sqlite3.DatabaseError) -> str:
    if type(error) is sqlite3.DatabaseError:
        return "The file is damaged: restore it from a backup, or crawl into a new folder."
    return "Check the disk's free space and the folder's permissions, then run the command again."
