"""What this folder has sent to each index. Only that is ever deleted, so crawls can share an index."""

import math
from collections.abc import Iterable
from pathlib import Path

from webmine import database
from webmine.folder import Folder
from webmine.publish.documents import Version

FORMAT = 1
# Every new link moves every PageRank a little. A change of this size moves a score by less than 0.03.
_RANK_TOLERANCE = 0.1
_SCHEMA = """CREATE TABLE IF NOT EXISTS receipts (
    target TEXT, id TEXT, url TEXT NOT NULL,
    digest BLOB,  -- NULL from just before a document is sent until OpenSearch confirms it
    pagerank REAL,
    PRIMARY KEY (target, id)
) WITHOUT ROWID"""


def receipts_file(folder: Folder) -> Path:
    return folder.path / "published.sqlite"


class Receipts:
    def __init__(self, folder: Folder, index_uuid: str) -> None:
        self._path = receipts_file(folder)
        self._db = database.connect(self._path, _SCHEMA, FORMAT)
        self._db.execute("CREATE TEMP TABLE met (id TEXT PRIMARY KEY) WITHOUT ROWID")
        self._target = index_uuid  # an index that is deleted and made again has a new one

    def close(self) -> None:
        self._db.close()

    def is_current(self, version: Version) -> bool:
        """Also notes that the page is still there."""
        self._db.execute("INSERT INTO met VALUES (?)", (version.id,))
        sql = "SELECT pagerank FROM receipts WHERE target = ? AND id = ? AND digest = ?"
        sent = self._db.execute(sql, (self._target, version.id, version.digest)).fetchone()
        return sent is not None and math.isclose(sent[0], version.pagerank, rel_tol=_RANK_TOLERANCE)

    def unmet(self) -> dict[str, str]:
        """The URLs, by id, that were sent and that `is_current` has not been asked about."""
        sql = "SELECT id, url FROM receipts WHERE target = ? AND id NOT IN met"
        return dict(self._db.execute(sql, (self._target,)))

    def expect(self, urls: dict[str, str]) -> None:
        self._write("INSERT OR REPLACE INTO receipts VALUES (?, ?, ?, NULL, NULL)", urls.items())

    def confirm(self, versions: Iterable[Version]) -> None:
        sql = "UPDATE receipts SET digest = ?3, pagerank = ?4 WHERE target = ?1 AND id = ?2"
        self._write(sql, ((it.id, it.digest, it.pagerank) for it in versions))

    def forget(self, ids: Iterable[str]) -> None:
        self._write("DELETE FROM receipts WHERE target = ? AND id = ?", zip(ids))

    def _write(self, sql: str, rows: Iterable[tuple[object, ...]]) -> None:
        with database.transaction(self._db, self._path):
            self._db.executemany(sql, ((self._target, *row) for row in rows))
