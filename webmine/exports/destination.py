"""A file that appears whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from webmine.errors import WebmineError

_DESCRIPTORS = (Path("/dev"), Path("/dev/fd"))


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write beside `path`, and take its place only on success."""
    if path.is_dir():
        raise WebmineError(f"{path} is a folder. Give --out the name of a file.")
    if path.parent in _DESCRIPTORS or (path.exists() and not path.is_file()):  # a stream must stay what it is
        with path.open("ab") as out:
            yield out
        return
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        out = partial.open("wb")
    except OSError as error:
        raise WebmineError(f"Cannot write {path}: {error.strerror}. Give --out another place.") from error
    try:
        with out:
            if target.exists():
                shutil.copymode(target, partial)
            yield out
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
