"""Logs of one JSON object a line: from nginx, Apache, Caddy or Traefik, and the search page's clicks."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import polars as pl
from msgspec import DecodeError, json

from webmine.errors import WebmineError

CLICK_FORMAT = 1
# What each field is called, in lower case and without punctuation. The first name that a line has counts.
_NAMES = {
    "client": "clientip remoteaddr remoteip clienthost remotehost remoteaddress clientaddr ipaddress ip"
    " client remote visitor",
    "host": "httphost host vhost requesthost servername",
    "time": "timeiso8601 timelocal timestamp time ts msec startutc datetime at date",
    "request": "request requestline",
    "method": "requestmethod method verb httpmethod",
    "target": "requesturi requestpath",
    "status": "status statuscode responsestatus response responsecode downstreamstatus httpstatus code",
    "referrer": "httpreferer httpreferrer referer referrer requestreferer",
    "agent": "httpuseragent useragent agent requestuseragent ua",
    "forwarded": "httpxforwardedfor xforwardedfor forwardedfor xff",
}
FIELDS = list(_NAMES)
_MORE_NAMES = {
    "path": "uri url path",
    "query": "args querystring query",
    "format": "format",
    "click": "position",
}
_KNOWN = {name for names in (_NAMES | _MORE_NAMES).values() for name in names.split()}
_CLICK = dict.fromkeys(("format", "at", "visitor", "url", "position"))
_NESTED = ("request", "headers")  # as in Caddy's logs
_SAMPLED = 200


def json_fields(lines: pl.Series) -> pl.DataFrame:
    if lines.is_empty():
        return pl.DataFrame(schema=dict.fromkeys(FIELDS, pl.String))
    lines = lines.str.strip_suffix(",")
    example = dict(_CLICK)
    for line in [*lines.gather_every(len(lines) // _SAMPLED + 1), lines[-1]]:
        _merge(example, _record(line) or {})
    schema = _schema(example)
    try:
        records = _parsed(lines, schema)
    except pl.exceptions.ComputeError:  # one broken line fails them all
        records = _parsed(lines.filter([_record(line) is not None for line in lines.to_list()]), schema)
    found = records.select(_fields(dict(_leaves(schema, None))))
    if (found["format"] != str(CLICK_FORMAT)).any():
        raise WebmineError(f"The click log is not of format {CLICK_FORMAT}. Upgrade webmine.")
    return found.select(FIELDS)


def _parsed(lines: pl.Series, schema: dict[str, Any]) -> pl.DataFrame:
    if lines.is_empty():
        return pl.DataFrame(schema=schema)
    return pl.read_ndjson(lines.str.join("\n").cast(pl.Binary).item(), schema=schema, ignore_errors=True)


def _record(line: str) -> dict[str, Any] | None:
    try:
        return json.decode(line, type=dict)
    except (DecodeError, RecursionError):
        return None


def _merge(example: dict[str, Any], record: dict[str, Any], depth: int = 0) -> None:
    """Give `example` each of the record's keys that we know."""
    for key, value in record.items():
        if isinstance(value, dict):
            if key in _NESTED[depth : depth + 1] and isinstance(inner := example.setdefault(key, {}), dict):
                _merge(inner, value, depth + 1)
        elif _plain(key) in _KNOWN:
            example.setdefault(key, value)


def _schema(example: dict[str, Any]) -> dict[str, Any]:
    def dtype(value: Any) -> Any:
        if isinstance(value, dict):
            return pl.Struct(_schema(value))
        return pl.List(pl.String) if isinstance(value, list) else pl.String

    return {key: dtype(value) for key, value in example.items() if value != {}}


def _leaves(schema: Any, parent: pl.Expr | None) -> Iterator[tuple[str, pl.Expr]]:
    for key, dtype in schema.items():
        value = pl.col(key) if parent is None else parent.struct.field(key)
        if isinstance(dtype, pl.Struct):
            yield from _leaves(dtype.to_schema(), value)
        else:
            yield _plain(key), value.list.first() if isinstance(dtype, pl.List) else value


def _fields(leaves: dict[str, pl.Expr]) -> list[pl.Expr]:
    missing = pl.repeat(None, pl.len(), dtype=pl.String)
    it = {
        field: pl.coalesce(*(leaves[name] for name in names.split() if name in leaves), missing)
        for field, names in (_NAMES | _MORE_NAMES).items()
    }
    is_click = it["click"].is_not_null() & leaves["visitor"].is_not_null()
    is_line = it["request"].str.contains(" ", literal=True).fill_null(False)
    path, query = pl.coalesce(it["path"], it["request"]), it["query"].str.strip_prefix("?")
    lacks_query = ~is_click & ~query.is_in(["", "-"]) & ~path.str.contains("?", literal=True)
    joined = pl.when(lacks_query).then(pl.concat_str(path, query, separator="?")).otherwise(path)
    host_if_address = pl.when(it["host"].str.contains(r"^[\d.]+$|:.*:")).then(it["host"])  # as Fluentd has it
    it |= {
        "client": pl.coalesce(it["client"].str.replace(r"(\.\d+|\]):\d+$", "$1"), host_if_address),
        "host": pl.when(it["client"].is_not_null()).then(it["host"]),
        "target": pl.coalesce(it["target"], pl.when(~is_line).then(joined)),
        "status": pl.when(is_click).then(pl.lit("200")).otherwise(it["status"]),
        "format": pl.when(is_click).then(it["format"]),
    }
    return [it[field].alias(field) for field in (*FIELDS, "format")]


@lru_cache(maxsize=1024)
def _plain(key: str) -> str:
    return re.sub("[^a-z0-9]", "", key.lower())
