"""The folder that holds one crawl, and the settings that it was opened with."""

import fcntl
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from webmine.errors import StorageError, WebmineError

DEFAULT_DIR = "webmine-data"


@dataclass(frozen=True)
class Folder:
    path: Path
    settings: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Folder":
        return cls(Path(settings.get("WEBMINE_DIR") or DEFAULT_DIR).expanduser().absolute(), settings)

    @property
    def store_file(self) -> Path:
        return self.path / "store.sqlite"

    @property
    def corpus_file(self) -> Path:
        return self.path / "corpus.sqlite"

    @property
    def clicks_file(self) -> Path:
        return self.path / "clicks.jsonl"

    @property
    def index_dir(self) -> Path:
        return self.path / "index"

    @property
    def redis_url(self) -> str | None:
        given = self.settings.get("REDIS_URL") or self.settings.get("WEBMINE_REDIS_URL")
        return given or os.environ.get("WEBMINE_REDIS_URL") or None

    def create(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(
                f"Cannot make {self.path}: {error.strerror}. Choose another folder."
            ) from error

    def require_crawl(self) -> None:
        if not (self.corpus_file.exists() or self.store_file.exists() or self.redis_url):
            raise WebmineError(f"No crawl in {self.path}. Run `webmine crawl URL` first, or pass --dir.")

    def try_lock(self, name: str) -> IO[bytes] | None:
        """Hold a lock until the returned file closes or the process dies. None if another process has it."""
        self.create()
        try:
            lock = (self.path / f"{name}.lock").open("ab")
        except OSError as error:
            raise StorageError(f"Cannot write in {self.path}: {error.strerror}.") from error
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            return None
        return lock
