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
from recommender.tables.records import read_json, read_netflix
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
    except IsADirectoryError:
        example = next((f", such as {Path(path, found)}" for found in listed(path, members)), "")
        raise InputError(f"{name} is a folder. Name a file in it{example}.") from None
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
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


def listed(place: str | Path, patterns: tuple[str, ...]) -> list[str]:
    """The files in a folder or a ZIP whose names fit one of the patterns, in the patterns' order."""
    try:
        if Path(place).is_dir():
            names = sorted(path.name for path in Path(place).iterdir())
        elif Path(place).is_file():  # not a pipe, which can be read only once
            with zipfile.ZipFile(place) as archive:
                names = [PurePosixPath(name).name for name in archive.namelist()]
        else:
            names = []
    except (OSError, zipfile.BadZipFile):
        return []
    return [name for pattern in patterns for name in names if re.fullmatch(pattern, name.lower())]


def _check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{name} holds more than {MOST_BYTES >> 30} GB. Use a part of it.")


def _bounded(name: str, file: IO[bytes] | gzip.GzipFile) -> bytes:
    parts = []
    while part := file.read(2**26):
        parts.append(part)
        _check_size(name, len(parts) * 2**26)
    return b"".join(parts)


def _unzipped(name: str, data: bytes, members: tuple[str, ...]) -> tuple[str, bytes]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    paths = [PurePosixPath(entry.filename) for entry in archive.infolist() if not entry.is_dir()]
    if PurePosixPath("xl/workbook.xml") in paths:
        _check_size(name, sum(entry.file_size for entry in archive.infolist()))
        return name, data
    if PurePosixPath("manifest.npy") in paths:
        raise InputError(
            f"{name} is a model file, and a table was expected here. Check the order of the arguments."
        )
    paths = [path for path in paths if not re.match(r"\.|readme|licen[cs]e", path.name.lower())]
    named = [path for path in paths if any(re.fullmatch(member, path.name.lower()) for member in members)]
    nearest = [path for path in named if len(path.parts) == min(len(other.parts) for other in named)]
    if len(found := nearest or paths) != 1:
        contents = ", ".join(map(str, found[:8])) or "nothing"
        raise InputError(f"{name} holds {contents}. Unzip it and name the file to read.")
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
        return read_json(name, text)
    if _NETFLIX.match(text):
        return read_netflix(name, text)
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
