"""From what was asked for to its writer."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from gzip import GzipFile
from pathlib import Path
from typing import IO, cast

from webmine.errors import WebmineError
from webmine.exports import formats, graph, tables
from webmine.exports.selection import Selection
from webmine.exports.tables import Table

_TABLES: dict[str, Callable[[Selection], Table]] = {
    "pages": tables.pages,
    "links": tables.links,
    "duplicates": tables.duplicates,
    "items": tables.items,
    "graph": graph.edges,
}
_WRITERS = {"jsonl": formats.write_jsonl, "csv": formats.write_csv, "parquet": formats.write_parquet}
# The first of each is its default.
_FORMATS = {
    "pages": (*_WRITERS, "warc"),
    "links": (*_WRITERS, "graphml"),
    "duplicates": (*_WRITERS,),
    "items": (*_WRITERS,),
    "graph": ("graphml", *_WRITERS),
    "warc": ("warc",),
}
_OTHER_NAMES = {"json": "jsonl", "ndjson": "jsonl", "pq": "parquet", "xml": "graphml"}
# Endings that promise a format. A file with any other gets the default.
_MEANINGFUL = {*_WRITERS, "warc", "graphml", "tsv", "xlsx", "xls", "ods", "sqlite", "zip", "zst", "bz2", "xz"}


@dataclass(frozen=True, slots=True)
class Export:
    subject: str
    format: str
    gzip: bool

    @classmethod
    def asked(cls, subject: str, format: str | None, out: Path | None) -> "Export":
        """`format` if given, else what the file's ending says, else the subject's default."""
        if subject not in _FORMATS:
            raise WebmineError(f"There is no export of {subject!r}. Choose one of {', '.join(_FORMATS)}.")
        offered = _FORMATS[subject]
        name = out.name.lower() if out else ""
        ending = Path(name.removesuffix(".gz")).suffix[1:]
        chosen = (format or ending).lower()
        chosen = _OTHER_NAMES.get(chosen, chosen)
        if not format and chosen not in _MEANINGFUL:
            chosen = offered[0]
        if chosen not in offered:
            raise WebmineError(f"`export {subject}` cannot write {chosen}. Choose {', '.join(offered)}.")
        return cls(subject, chosen, name.endswith(".gz"))

    @property
    def is_text(self) -> bool:
        return self.format not in ("parquet", "warc")

    def write(self, selection: Selection, out: IO[bytes]) -> None:
        if self.format == "warc":  # compressed record by record, so that a reader can seek
            from webmine.exports.warc import write_warc

            write_warc(selection, out, gzip=self.gzip)
            return
        wrapped = cast(IO[bytes], GzipFile("", "wb", 4, out)) if self.gzip else nullcontext(out)
        with wrapped as stream:
            if self.format == "graphml":
                graph.write_graphml(selection, stream)
            else:
                _WRITERS[self.format](_TABLES[self.subject](selection), stream)
