"""Logs of one JSON object a line: from nginx, Apache, Caddy or Traefik, and the search page's clicks."""

import re
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from typing import Any

import polars as pl
from msgspec import DecodeError, json

from webmine.errors import WebmineError

CLICK_FORMAT = 1
# What each field is called, in lower case and without punctuation. The first name that a line has counts.
_NAMES = {
    "client": "clientip remoteaddr remoteip clienthost remotehost remoteaddress clientaddr ipaddress ip"
    " client remote visitor host",
    "host": "httphost host vhost requesthost servername",
    "time": "timeiso8601 timelocal timestamp time ts msec startutc datetime at date",
    "request": "request requestline",
    "method": "requestmethod method verb httpmethod",
    "target": "requesturi requestpath uri url path",
    "status": "status statuscode responsestatus response responsecode downstreamstatus httpstatus code",
    "referrer": "httpreferer httpreferrer referer referrer requestreferer",
    "agent": "httpuseragent useragent agent requestuseragent ua",
    "forwarded": "httpxforwardedfor xforwardedfor forwardedfor xff",
}
FIELDS = list(_NAMES)
_Record = dict[str, Any]


def json_fields(lines: pl.Series) -> pl.DataFrame:
    decode, rows = json.Decoder(_Record).decode, []
    for line in lines.to_list():
        try:
            record = decode(line.removesuffix(","))
        except (DecodeError, RecursionError):
            continue
        if type(record.get("request")) is dict:
            record = _flattened(record)
        rows.append(_reader(tuple(record))(record))
    columns = zip(*rows, strict=True) if rows else [()] * len(FIELDS)
    return pl.DataFrame([_texts(name, values) for name, values in zip(FIELDS, columns, strict=True)])


def _texts(name: str, values: tuple[Any, ...]) -> pl.Series:
    try:
        return pl.Series(name, values, pl.String)
    except TypeError:
        return pl.Series(name, [None if value is None else str(value) for value in values], pl.String)


def _flattened(record: _Record) -> _Record:
    """Caddy nests the request, and its headers as lists."""
    request = record.pop("request")
    headers = request.get("headers")
    for name in ("User-Agent", "Referer") if type(headers) is dict else ():
        value = headers.get(name)
        record[name] = value[0] if type(value) is list and value else value
    return record | request


@lru_cache(maxsize=1024)
def _reader(keys: tuple[str, ...]) -> Callable[[_Record], tuple[Any, ...]]:
    """Reads FIELDS from the records that have these keys."""
    if {"format", "visitor", "url", "position"} <= set(keys):
        return _click
    unused = {re.sub("[^a-z0-9]", "", key.lower()): key for key in keys}
    chosen = {
        field: next((unused.pop(name) for name in names.split() if name in unused), None)
        for field, names in _NAMES.items()
    }
    # These lack the query, which the request line or a field of its own has.
    partial = (chosen["target"] or "").lower() in ("uri", "path", "url")
    query = next((unused[name] for name in ("args", "querystring", "query") if name in unused), None)
    if partial and chosen["request"] and not query:
        chosen["target"] = None
    elif query and not chosen["target"] and chosen["method"]:  # Apache's usual layout: the request is a path
        partial, chosen["target"] = True, chosen["request"]
    fields = itemgetter(*chosen.values())

    def read(record: Any) -> tuple[Any, ...]:
        record[None] = None
        if partial and query and record[query] not in ("", "-", None):
            path = str(record[chosen["target"]]).partition("?")[0]
            record[chosen["target"]] = f"{path}?{str(record[query]).removeprefix('?')}"
        return fields(record)

    return read


def _click(record: _Record) -> tuple[Any, ...]:
    if record["format"] != CLICK_FORMAT:
        raise WebmineError(f"The click log is not of format {CLICK_FORMAT}. Upgrade webmine.")
    known = {"client": record["visitor"], "time": record.get("at"), "target": record["url"], "status": "200"}
    return tuple(map(known.get, FIELDS))
