"""What can be exported, and in which formats."""

from typing import IO

from webmine.errors import WebmineError
from webmine.exports import graph, tables
from webmine.exports.output import WRITERS, Output
from webmine.exports.selection import Selection

_TABLES = {
    "pages": tables.pages,
    "links": tables.links,
    "duplicates": tables.duplicates,
    "items": tables.items,
    "graph": graph.edges,
}
_FORMATS = {
    "pages": (*WRITERS, "warc"),
    "links": (*WRITERS, "graphml"),
    "duplicates": (*WRITERS,),
    "items": (*WRITERS,),
    "graph": ("graphml", *WRITERS),
    "warc": ("warc",),
}


def formats_of(subject: str) -> tuple[str, ...]:
    """The default comes first."""
    if subject not in _FORMATS:
        raise WebmineError(f"There is no export of {subject!r}. Choose one of {', '.join(_FORMATS)}.")
    return _FORMATS[subject]


def write_export(subject: str, selection: Selection, output: Output, out: IO[bytes]) -> None:
    if output.format == "warc":  # compressed record by record, so that a reader can seek
        from webmine.exports.warc import write_warc

        write_warc(selection, out, gzip=output.gzip)
    elif output.format == "graphml":
        with output.packing(out) as stream:
            graph.write_graphml(selection, stream)
    else:
        output.write(_TABLES[subject](selection), out)
