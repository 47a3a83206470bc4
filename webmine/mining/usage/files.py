"""Log files, plain or compressed, as batches of lines."""

import bz2
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from io import BufferedReader
from pathlib import Path
from typing import Any, cast

import polars as pl
import zstandard

from webmine.errors import WebmineError

LONGEST_LINE = 1 << 20
_BATCH_BYTES = 8 << 20
_BLANK_LINE = b"\n"  # comes first, or Polars would try to decompress a batch that happens to start with `x^`
_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: BufferedReader(zstandard.open(file)),
}


def log_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. A folder stands for the files in it."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists() and str(path) != "-":
            raise WebmineError(f"There is no file {path}. Check the name of the log.")
        for file in sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def batches(path: Path) -> Iterator[pl.Series]:
    """The lines that are not blank. `-` is standard input."""
    with nullcontext(cast(BufferedReader, sys.stdin.buffer)) if str(path) == "-" else path.open("rb") as file:
        start = file.peek(8)
        opener = next((opener for magic, opener in _OPENERS.items() if start.startswith(magic)), nullcontext)
        try:
            with opener(file) as stream:
                while block := stream.read(_BATCH_BYTES):
                    rest = stream.readline(LONGEST_LINE)
                    if len(rest) == LONGEST_LINE:
                        raise WebmineError(f"{path} has a line of over 1 MB. Give an access log.")
                    yield _lines(b"".join([_BLANK_LINE, block, rest]))
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError) as error:
            raise WebmineError(f"{path} is damaged or cut short: {error}. Copy it again.") from error


def _lines(block: bytes) -> pl.Series:
    # As a table of one column, since only that reader of Polars' takes bytes that are not UTF-8.
    lines = pl.read_csv(
        block.replace(b"\r", b"\n"),
        has_header=False,
        separator="\r",
        quote_char=None,
        schema={"line": pl.String},
        encoding="utf8-lossy",
        raise_if_empty=False,
    ).to_series()
    # A log that was emptied while its server ran starts with zero bytes.
    lines = lines.str.strip_chars(" \t\0\ufeff")
    return lines.filter(lines != "").rechunk()
