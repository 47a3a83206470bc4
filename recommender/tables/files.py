"""Opens a file by what it holds, not by its name: text, JSON, Parquet or xlsx, also gzipped or zipped."""

import gzip
import io
import json
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

import polars as pl

from recommender.errors import InputError
from recommender.tables.delimited import read_delimited
from recommender.tables.table import Table, from_grid, from_records

MOST_BYTES = 4 * 2**30
_NETFLIX = re.compile(r"\s*\d+:\s*\n\d+(,|\s*\n)")


def read_table(path: str | Path, known: frozenset[str], members: tuple[str, ...] = ()) -> Table:
    """`known` are usual column names. In a ZIP of several files, the one named as in `members` is read."""
    name = str(path)
    try:
        with Path(path).open("rb") as file:
            data = _bounded(name, file)
        if data.startswith(b"\x1f\x8b"):
            data = _bounded(name, gzip.open(io.BytesIO(data)))  # noqa: SIM115
        if data.startswith(b"PK\x03\x04"):
            name, data = _unzipped(name, data, members)
        table = _parse(name, data, known)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
    except (
        OSError,
        EOFError,
        zlib.error,
        zipfile.BadZipFile,
        RuntimeError,
        pl.exceptions.PolarsError,
    ) as error:
        cause = str(error).splitlines()[0][:200]
        raise InputError(f"{name} is damaged or cut short ({cause}). Export or download it again.") from None
    if table.cells.is_empty():
        raise InputError(f"{name} has no rows of data. Export it again.")
    return table


def _bounded(name: str, file: IO[bytes] | gzip.GzipFile) -> bytes:
    parts = []
    while part := file.read(2**26):
        parts.append(part)
        if len(parts) * 2**26 > MOST_BYTES:
            raise InputError(f"{name} holds more than {MOST_BYTES >> 30} GB. Use a part of it.")
    return b"".join(parts)


def _unzipped(name: str, data: bytes, members: tuple[str, ...]) -> tuple[str, bytes]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    paths = [PurePosixPath(entry.filename) for entry in archive.infolist() if not entry.is_dir()]
    if PurePosixPath("xl/workbook.xml") in paths:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
            raise InputError(f"{name} holds more than {MOST_BYTES >> 30} GB. Use a part of it.")
        return name, data
    if PurePosixPath("manifest.npy") in paths:
        raise InputError(
            f"{name} is a model file, and a table was expected here. Check the order of the arguments."
        )
    paths = [path for path in paths if not re.match(r"\.|readme|licen[cs]e", path.name.lower())]
    named = [path for path in paths if any(re.fullmatch(member, path.name.lower()) for member in members)]
    nearest = [path for path in named if len(path.parts) == min(len(other.parts) for other in named)]
    if len(found := nearest or paths) != 1:
        listed = ", ".join(map(str, found[:8])) or "nothing"
        raise InputError(f"{name} holds {listed}. Unzip it and name the file to read.")
    return f"{name}/{found[0]}", _bounded(name, archive.open(str(found[0])))


def _parse(name: str, data: bytes, known: frozenset[str]) -> Table:
    if data.startswith(b"PAR1"):
        return from_records(name, "Parquet", pl.read_parquet(data))
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _spreadsheet(name, data, known)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:  # Book-Crossing and the older MovieLens sets are published in Latin-1
        text = data.decode("cp1252", "replace")
    del data
    if "\0" in text[:4096]:
        raise InputError(f"{name} is not a table. Use CSV, TSV, JSON Lines, Parquet or xlsx.")
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _json(name, text)
    if _NETFLIX.match(text):
        return _netflix(name, text)
    return read_delimited(name, text, known)


def _spreadsheet(name: str, data: bytes, known: frozenset[str]) -> Table:
    """The sheet with the most rows."""
    import fastexcel

    try:
        book = fastexcel.read_excel(data)
        sheets = [
            book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
            for sheet in book.sheet_names
        ]
    except fastexcel.FastExcelError as error:
        raise RuntimeError(error) from None
    sheet = max(sheets, key=lambda sheet: sheet.height)
    grid = sheet.to_polars()
    grid.columns = [f"column_{number}" for number in range(grid.width)]
    return from_grid(name, f'spreadsheet, sheet "{sheet.name}"', grid, known, lambda row: f"row {row + 1}")


def _json(name: str, text: str) -> Table:
    """Values are read as text, so that a column may mix 7 and "007"."""
    import msgspec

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


def _netflix(name: str, text: str) -> Table:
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
    return Table(table.name, table.format, table.cells, True, table.place)
