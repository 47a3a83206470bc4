"""The file that keeps what mining found. It lies beside the corpus, which only the indexer may write."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from webmine import database
from webmine.folder import Folder

FORMAT = 1


def findings_file(folder: Folder) -> Path:
    return folder.path / "mining.sqlite"


@contextmanager
def changing(folder: Folder) -> Iterator[sqlite3.Connection]:
    """One transaction. The corpus is not attached, since that would take the indexer's write lock too."""
    with closing(_connect(folder)) as db, database.transaction(db, findings_file(folder)):
        yield db


def attach(corpus_db: sqlite3.Connection, folder: Folder) -> bool:
    """Let a reader of the corpus join with the findings. False if there are none."""
    if not findings_file(folder).exists():
        return False
    _connect(folder).close()  # checks the format
    corpus_db.execute("ATTACH ? AS mining", (str(findings_file(folder)),))
    return True


def _connect(folder: Folder) -> sqlite3.Connection:
    schema = (files("webmine.mining") / "schema.sql").read_text()
    return database.connect(findings_file(folder), schema, FORMAT)
