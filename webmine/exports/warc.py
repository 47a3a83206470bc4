"""The stored responses as a web archive."""

from importlib.metadata import version
from io import BytesIO
from typing import IO

from msgspec import msgpack
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from webmine.exports.selection import LIVE, Selection
from webmine.exports.tables import iso_column
from webmine.packing import decompress

# Bodies are stored decoded, so these no longer describe them.
_OF_THE_WIRE = {"content-encoding", "transfer-encoding", "content-length", "content-md5", "content-digest"}


def write_warc(selection: Selection, out: IO[bytes], *, gzip: bool) -> None:
    writer = WARCWriter(out, gzip=gzip, warc_version="1.1")
    about = {"software": f"webmine/{version('webmine')}", "format": "WARC File Format 1.1", "robots": "obey"}
    writer.write_record(writer.create_warcinfo_record("", about))
    found = selection.corpus.db.execute(
        f"SELECT url, {iso_column('changed_at')}, opt_out, headers, body"
        " FROM pages CROSS JOIN contents USING (id)"
        f" WHERE {selection.where(LIVE)} AND NOT noarchive AND length(body) ORDER BY id"
    )
    for url, date, opt_out, headers, packed in found:
        body = decompress(packed)
        record = writer.create_warc_record(
            url,
            "response",
            payload=BytesIO(body),
            length=len(body),
            warc_headers_dict={"WARC-Date": date} | ({"Webmine-Opt-Out": opt_out} if opt_out else {}),
            http_headers=_http_headers(msgpack.decode(headers), len(body)),
        )
        writer.write_record(record)


def _http_headers(stored: list[list[str]], length: int) -> StatusAndHeaders:
    kept = [
        (name, " ".join(value.split()))
        for name, value in stored
        if name.isascii() and name.lower() not in _OF_THE_WIRE
    ]
    return StatusAndHeaders("200 OK", [*kept, ("Content-Length", str(length))], protocol="HTTP/1.1")
