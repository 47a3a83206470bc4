"""One process holds every partition. Its lease is a file lock, so a killed crawl resumes at once."""

import time
from typing import IO

from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.frontier.partitions import PARTITIONS
from webmine.store.interface import Leases
from webmine.store.sqlite.connection import Connection


class FileLease:
    def __init__(self, folder: Folder, file: Connection) -> None:
        self._folder = folder
        self._file = file
        self._lock: IO[bytes] | None = None
        self._leases = Leases()

    def take(self) -> Leases:
        if self._lock is None:
            self._lock = self._take_lock()
            [(epoch, inherited_at)] = self._file.write(
                "UPDATE lease SET epoch = epoch + 1, inherited_at = iif(held, ?, inherited_at), held = 1"
                " RETURNING epoch, inherited_at",
                time.time(),
            )
            everything = range(PARTITIONS)
            self._leases = Leases(dict.fromkeys(everything, epoch), dict.fromkeys(everything, inherited_at))
        return self._leases

    def _take_lock(self) -> IO[bytes]:
        for _ in range(25):  # another process's `is_held` has it for an instant
            if lock := self._folder.try_lock("crawl"):
                return lock
            time.sleep(0.02)
        raise WebmineError(
            f"Another crawl is using {self._folder.path}. Wait for it, or choose another folder."
        )

    def give_up(self) -> None:
        if self._lock:
            self._file.write("UPDATE lease SET held = 0")
            self.unlock()

    def unlock(self) -> None:
        if self._lock:
            self._lock.close()
        self._lock = None

    def is_held(self) -> bool:
        """By any process."""
        if not self._file.read("SELECT 1 FROM lease WHERE held"):
            return False
        if lock := self._folder.try_lock("crawl"):
            lock.close()
        return lock is None
