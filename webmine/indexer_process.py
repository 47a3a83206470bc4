"""The indexer as a child process. It dies with its parent, and its parent learns of its death."""

import os
import subprocess
import sys

from webmine.errors import StorageError
from webmine.folder import Folder

# Not multiprocessing, which would run the user's own script again; and not -m, which fails in an egg.
_PROGRAM = "from webmine.indexer import serve_parent; serve_parent()"


class IndexerProcess:
    def __init__(self, folder: Folder) -> None:
        self._is_finishing = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, str(folder.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the crawl to act on
        )

    def check(self) -> bool:
        """Whether it still runs. Raises if it stopped unasked, or failed."""
        code = self._process.poll()
        if code is None or (code == 0 and self._is_finishing):
            return code is None
        assert self._process.stdout
        message = self._process.stdout.read().decode(errors="replace").strip()
        raise StorageError(
            message or f"The indexer stopped (exit code {code}). Nothing is lost: run the same command again."
        )

    def finish(self) -> None:
        """Ask it to take in the rest of the journal, and end."""
        assert self._process.stdin
        self._is_finishing = True
        try:
            self._process.stdin.write(b"\n")
        except BrokenPipeError:
            self._is_finishing = False

    def kill(self) -> None:
        with self._process:
            self._process.kill()
