"""Text formats that are not a grid: JSON, JSON Lines and the Netflix Prize's blocks."""

from dataclasses import replace

import msgspec
import polars as pl

from recommender.errors import InputError
from recommender.tables.table import Table, from_records


def read_json(name: str, text: str) -> Table:
    """Values are read as text, so that a column may mix 7 and "007"."""
    whole = text.lstrip().startswith("[")
    lines = [] if whole else text.split("\n")
    frames, number = [], 0
    try:
        records = msgspec.json.decode(text, type=list[dict]) if whole else []
        decode = msgspec.json.Decoder(dict).decode
        for start in range(0, len(records or lines), 100_000):
            batch = records[start : start + 100_000]
            for number in range(start, min(start + 100_000, len(lines))):
                batch.append(decode(lines[number]) if lines[number].strip() else {})
            keys = dict.fromkeys(key for record in batch for key in record)
            columns = {key: [_cell(record.get(key)) for record in batch] for key in keys}
            frames.append(pl.DataFrame(columns, dict.fromkeys(keys, pl.String)))
    except (msgspec.MsgspecError, RecursionError) as error:
        where = name if whole else f"{name}, line {number + 1}"
        raise InputError(f"{where}: {error}. Each record must be one JSON object.") from None
    frame = pl.concat(frames, how="diagonal")
    frame = frame.head(-1) if text.endswith("\n") and not whole else frame
    return from_records(name, "JSON" if whole else "JSON Lines", frame, "record" if whole else "line")


def _cell(value: object) -> str | None:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "|".join(str(part) for part in value if isinstance(part, str | int | float))
    return None if value is None or isinstance(value, dict) else str(value).removesuffix(".0")


def read_netflix(name: str, text: str) -> Table:
    """A line `1:` opens a film, and the lines under it are `user,rating,date`, or `user,date`, or `user`."""
    line = pl.col("line").str.strip_chars()
    opens = line.str.ends_with(":")
    fields = line.str.splitn(",", 3).struct
    frame = pl.read_lines(text.encode()).select(
        item=pl.when(opens).then(line.str.strip_suffix(":")).forward_fill(),
        **{column: fields[place] for place, column in enumerate(["user", "rating", "date"])},
        rates=~opens & (line != ""),
    )
    if frame["date"].is_null().all() and not (frame["rating"].str.len_chars() == 1).any():
        frame = frame.drop("date").rename({"rating": "date"})
    rows = frame.select(pl.when("rates").then(pl.exclude("rates")).name.keep())
    table = from_records(name, "Netflix Prize", rows.select(c for c in rows if c.is_not_null().any()), "line")
    return replace(table, empty_rows=0)  # the lines that open a film are not blanks
