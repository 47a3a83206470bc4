"""The format that was asked for, by name or by a file's ending."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from gzip import GzipFile
from pathlib import Path
from typing import IO, cast

from webmine.errors import WebmineError
from webmine.exports import formats
from webmine.exports.tables import Table

WRITERS = {"jsonl": formats.write_jsonl, "csv": formats.write_csv, "parquet": formats.write_parquet}
_OTHER_NAMES = {"json": "jsonl", "ndjson": "jsonl", "pq": "parquet", "xml": "graphml"}
# Endings that promise a format. A file with any other gets the default.
_MEANINGFUL = {*WRITERS, "warc", "graphml", "tsv", "xlsx", "xls", "ods", "sqlite", "zip", "zst", "bz2", "xz"}


@dataclass(frozen=True, slots=True)
class Output:
    format: str
    gzip: bool

    @classmethod
    def among(cls, offered: Sequence[str], path: Path | None, format: str | None = None) -> "Output":
        """`format` if given, else what the file's ending says, else the first on offer."""
        name = path.name.lower() if path else ""
        chosen = (format or Path(name.removesuffix(".gz")).suffix[1:]).lower()
        chosen = _OTHER_NAMES.get(chosen, chosen)
        if not format and chosen not in _MEANINGFUL:
            chosen = offered[0]
        if chosen not in offered:
            raise WebmineError(f"This cannot be written as {chosen}. Choose from: {', '.join(offered)}.")
        return cls(chosen, name.endswith(".gz"))

    @property
    def is_text(self) -> bool:
        return self.format not in ("parquet", "warc")

    def packing(self, out: IO[bytes]) -> AbstractContextManager[IO[bytes]]:
        return cast(IO[bytes], GzipFile("", "wb", 4, out)) if self.gzip else nullcontext(out)

    def write(self, table: Table, out: IO[bytes]) -> None:
        with self.packing(out) as stream:
            WRITERS[self.format](table, stream)
