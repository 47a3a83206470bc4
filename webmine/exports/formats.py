"""A table as JSON Lines, CSV or Parquet, written a batch at a time."""

import os
import re
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

from msgspec import defstruct, json

from webmine.exports.tables import Row, Table

if TYPE_CHECKING:
    import polars as pl

_BATCH_ROWS = 5_000
_BATCH_CHARACTERS = 2_000_000
_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_FORMULA = r"^(\s*[=+\-@＝＋－＠])"


def write_jsonl(table: Table, out: IO[bytes]) -> None:
    record, encoder = defstruct("Record", table.columns, gc=False), json.Encoder()
    for batch in _batches(table):
        out.write(encoder.encode_lines([record(*row) for row in batch]))


def write_csv(table: Table, out: IO[bytes]) -> None:
    import polars as pl

    out.write(f"{','.join(table.columns)}\n".encode())
    for frame in _frames(table):
        # A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
        inert = frame.with_columns(pl.col(pl.List(pl.String)).list.join(",")).with_columns(
            pl.col(pl.String).str.replace_all(_CONTROLS, "").str.replace(_FORMULA, "'$1")
        )
        out.write(inert.write_csv(include_header=False, quote_style="non_numeric").encode())


def write_parquet(table: Table, out: IO[bytes]) -> None:
    from polars.exceptions import ComputeError
    from polars.io.plugins import register_io_source

    source = register_io_source(lambda *_: _frames(table), schema=_schema(table))
    try:
        # A row group is held in memory until it is whole.
        source.sink_parquet(out, row_group_size=500 if "title" in table.columns else 50_000)
    except ComputeError as error:
        if number := re.search(r"\(os error (\d+)\)", str(error)):  # a full disk, or a closed pipe
            raise OSError(int(number[1]), os.strerror(int(number[1]))) from error
        raise


def _schema(table: Table) -> "pl.Schema":
    import polars as pl

    return pl.Schema({name: list[str] if kind is list else kind for name, kind in table.columns.items()})


def _frames(table: Table) -> Iterator["pl.DataFrame"]:
    import polars as pl

    schema = _schema(table)
    # Polars builds a column of lists slowly from Python's, and quickly by splitting text.
    lists = [name for name, kind in table.columns.items() if kind is list]
    for batch in _batches(table):
        columns = dict(zip(schema, zip(*batch, strict=True), strict=True))
        columns |= {name: tuple(map(",".join, columns[name])) for name in lists}
        frame = pl.DataFrame(columns, schema=dict(schema) | dict.fromkeys(lists, pl.String))
        yield frame.with_columns(pl.col(lists).str.extract_all("[^,]+"))


def _batches(table: Table) -> Iterator[list[Row]]:
    longest = list(table.columns).index("text") if "text" in table.columns else None
    batch, size = [], 0
    for row in table.rows:
        batch.append(row)
        size += 0 if longest is None else len(row[longest])
        if len(batch) == _BATCH_ROWS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
