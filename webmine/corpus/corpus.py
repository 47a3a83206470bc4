"""Opening the corpus, and the reads that many features share. `schema.sql` describes the tables."""

import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from importlib.resources import files
from typing import Any, Self

from webmine import database
from webmine.folder import Folder
from webmine.packing import decompress, unpack
from webmine.records import Anchor
from webmine.urls import key_of

FORMAT = 1


class Corpus:
    """One connection. Anyone may read at any time; only the holder of the indexer's lock writes."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        folder.create()
        schema = (files("webmine.corpus") / "schema.sql").read_text()
        self.db = database.connect(folder.corpus_file, schema, FORMAT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    def transaction(self) -> AbstractContextManager[None]:
        return database.transaction(self.db, self.folder.corpus_file)

    def rows(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        """Like `db.execute`, with rows that can be read by column name."""
        cursor = self.db.cursor()
        cursor.row_factory = sqlite3.Row
        return cursor.execute(sql, parameters)

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        row = self.db.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def page(self, page_id: int) -> sqlite3.Row:
        return self.rows("SELECT * FROM pages WHERE id = ?", page_id).fetchone()

    def find(self, url: str) -> sqlite3.Row | None:
        """The page of a resolved URL, however it is spelled."""
        return self.rows("SELECT * FROM pages WHERE key = ?", key_of(url)).fetchone()

    def text(self, page_id: int) -> str:
        packed = self.value("SELECT text FROM contents WHERE id = ?", page_id)
        return decompress(packed).decode() if packed else ""

    def anchors(self, page_id: int) -> list[Anchor]:
        packed = self.value("SELECT anchors FROM contents WHERE id = ?", page_id)
        return unpack(packed, list[Anchor]) if packed else []

    def credited(self, page_id: int) -> int:
        """The page that gets this one's in-links, at the end of its redirects and exact copies."""
        passed = set()
        while page_id not in passed:
            passed.add(page_id)
            page_id = self.value("SELECT lends_to FROM pages WHERE id = ?", page_id) or page_id
        return page_id

    def lenders(self, page_id: int) -> list[int]:
        """This page, and all whose in-links it gets."""
        found = self.db.execute(
            "WITH RECURSIVE lenders (id) AS"
            " (VALUES (?) UNION SELECT pages.id FROM pages JOIN lenders ON lends_to = lenders.id)"
            " SELECT id FROM lenders",
            (page_id,),
        )
        return [lender for (lender,) in found]

    def mark(self, page_ids: Iterable[int], *, content: bool) -> None:
        """Note that the index is behind on these pages: on their content or state, or only their in-links."""
        self.db.executemany(
            "INSERT INTO marks VALUES (?, ?)"
            " ON CONFLICT DO UPDATE SET content = 1 WHERE excluded.content AND NOT content",
            ((page_id, content) for page_id in page_ids),
        )

    def fact(self, name: str) -> Any:
        return self.value("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: str | float | bytes | None) -> None:
        self.db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))
