"""The store's file, with errors that name it."""

from contextlib import AbstractContextManager
from importlib.resources import files
from typing import Any

from webmine import database
from webmine.folder import Folder

FORMAT = 1


class Connection:
    def __init__(self, folder: Folder) -> None:
        folder.create()
        self._path = folder.store_file
        self.db = database.connect(self._path, (files(__package__) / "schema.sql").read_text(), FORMAT)
        # A power cut may lose the last commits, which are then fetched again; it cannot tear one.
        self.db.execute("PRAGMA synchronous = NORMAL")

    def transaction(self) -> AbstractContextManager[None]:
        return database.transaction(self.db, self._path)

    def read(self, sql: str, *parameters: Any) -> list[Any]:
        with database.explained(self._path):
            return self.db.execute(sql, parameters).fetchall()

    def write(self, sql: str, *parameters: Any) -> list[Any]:
        with self.transaction():
            return self.read(sql, *parameters)
