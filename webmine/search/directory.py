"""The index's folder: two Whoosh indexes, the pages' PageRank, and a label with format and crawl."""

import json
from pathlib import Path

import numpy as np
import Stemmer
from numpy import ndarray

from webmine.search.schema import ANCHORS, PAGES

FORMAT = f"2, Snowball {Stemmer.version()}"  # another release of the stemmers may give other stems
_LABEL = "format.json"
_RANKS = "ranks.f4"

Stamp = dict[Path, tuple[int, int] | None]


def crawl_of(directory: Path) -> str:
    """The token of the corpus that the index was built from. Raises if the format is not ours."""
    label = json.loads((directory / _LABEL).read_bytes())
    if label["format"] != FORMAT:
        raise ValueError("another version of webmine wrote it")
    return label["crawl"]


def is_built(directory: Path) -> bool:
    return (directory / _LABEL).exists()


def write_label(directory: Path, crawl: str) -> None:
    _replace(directory / _LABEL, json.dumps({"format": FORMAT, "crawl": crawl}).encode())


def clear(directory: Path) -> None:
    directory.mkdir(exist_ok=True)
    (directory / _LABEL).unlink(missing_ok=True)
    for path in directory.iterdir():
        if not path.is_dir():
            path.unlink()


def read_ranks(directory: Path) -> ndarray:
    """By page id, PageRank and the number of other sites that link there; 0 for a page that came later."""
    return np.fromfile(directory / _RANKS, "<f4").reshape(-1, 2)


def write_ranks(directory: Path, ranks: ndarray) -> None:
    _replace(directory / _RANKS, ranks.astype("<f4").tobytes())


def stamp(directory: Path) -> Stamp:
    """The files that say what the index holds. A commit, or new ranks, replaces or removes one of them."""
    tables = []
    for name in (PAGES, ANCHORS):
        tables += list(directory.glob(f"_{name}_*.toc")) or [directory / name]  # two, during a commit
    return {path: _version(path) for path in (directory / _LABEL, directory / _RANKS, *tables)}


def is_unchanged(since: Stamp) -> bool:
    """False too if a file was missing, as one is in the middle of a commit."""
    return all(version and _version(path) == version for path, version in since.items())


def _version(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_suffix(".draft")
    draft.write_bytes(data)
    draft.replace(path)
