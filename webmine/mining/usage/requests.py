"""Log lines as requests, whichever format each line has."""

import polars as pl

from webmine.mining.usage.json_lines import FIELDS, json_fields
from webmine.mining.usage.times import seconds_of

_ADDRESS = r"(?i-u)(?:^| )(\d+(?:\.\d+){3}|[0-9a-f:]*::[0-9a-f:.]*|[0-9a-f]+(?::[0-9a-f]+){7})(?:[ ,]|$)"
_ABSOLUTE = r"^https?://([^/?]*)"


def requests_in(lines: pl.Series) -> pl.DataFrame:
    """Columns: client, host, at, method, path, status, referrer, agent. Other lines are left out."""
    is_json = lines.str.starts_with("{")
    fields = pl.concat([_text_fields(lines.filter(~is_json)), json_fields(lines.filter(is_json))])
    target = pl.col("target")
    return (
        fields.lazy()
        .with_columns(
            # A request is `METHOD target PROTOCOL`; JSON logs often give the first two apart.
            pl.col("request").str.splitn(" ", 3).struct.rename_fields(["verb", "asked", "_"]).struct.unnest()
        )
        .with_columns(target=pl.coalesce(target, "asked", "verb"))
        .select(
            client=_client(),
            host=pl.coalesce(target.str.extract(_ABSOLUTE), "host", pl.lit("")),
            at=pl.lit(seconds_of(fields["time"])),
            method=pl.coalesce("method", pl.when(pl.col("asked").is_not_null()).then("verb"), pl.lit("GET")),
            path=target.str.replace(_ABSOLUTE, ""),
            status=pl.col("status").cast(pl.UInt16, strict=False),
            referrer=pl.col("referrer").fill_null(""),
            agent=pl.col("agent").replace("", "-").fill_null(""),
        )
        .drop_nulls()
        .collect()
    )


def _text_fields(lines: pl.Series) -> pl.DataFrame:
    """The common and combined formats. Cutting at the quotes is several times quicker than one pattern."""
    names = ["start", "request", "result", "referrer", "_1", "agent", "_2", "forwarded", "_3"]
    unescaped = lines.str.replace_many(["\\\\", '\\"'], ["%5C", "%22"])
    parts = unescaped.str.splitn('"', len(names)).struct.rename_fields(names).struct.unnest()
    words = pl.col("who").str.splitn(" ", 3).struct
    # Three words are usual. Apache's vhost_combined puts the host first, and syslog or Docker a prefix.
    unusual = pl.when(pl.col("who").str.count_matches(" ", literal=True) > 2).then("who")
    host = unusual.str.extract(r"^(?-u:([\w.-]+:\d+|[\w.-]*\.[a-zA-Z]+)) [^ -][^ ]* [^ ]+ [^ ]+$")
    return (
        parts.lazy()
        .with_columns(
            pl.col("start").str.splitn(" [", 2).struct.rename_fields(["who", "time"]).struct.unnest()
        )
        .with_columns(host=host)
        .with_columns(
            client=pl.coalesce(
                unusual.str.extract(_ADDRESS), pl.when(pl.col("host").is_null()).then(words[0]), words[1]
            ),
            time=pl.col("time").str.strip_chars_end("] "),
            status=pl.col("result").str.strip_chars_start().str.head(3),
            method=pl.lit(None, pl.String),
            target=pl.lit(None, pl.String),
        )
        .select(FIELDS)
        .collect()
    )


def _client() -> pl.Expr:
    """Behind a proxy, the first forwarded address is the visitor's."""
    return pl.coalesce(pl.col("forwarded").str.extract(_ADDRESS), "client")
