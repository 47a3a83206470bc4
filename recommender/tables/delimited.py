"""CSV and its relatives: commas, tabs, semicolons, bars, `::` and spaces."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

import polars as pl

from recommender.errors import InputError
from recommender.tables.table import Table, from_grid, key

# In order of preference: a comma is as often a decimal mark, and a bar a list of genres.
SEPARATORS = {"::": "::", "\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
STAND_IN = "\x1f"  # for a separator longer than one character
SAMPLE_CHARACTERS = 300_000
MOST_COLUMNS = 20_000


def read_delimited(name: str, text: str, known: frozenset[str]) -> Table:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    separator, width = _sniff(text[:SAMPLE_CHARACTERS], known)
    if width > MOST_COLUMNS:
        raise InputError(f"{name} has over {MOST_COLUMNS:,} columns. Save it with one row for each rating.")
    format = f"text separated by {SEPARATORS[separator]}"
    if separator == "::":
        text, separator = text.replace("::", STAND_IN), STAND_IN
    elif separator == " ":
        text = re.sub(r"(?m)^ +| +(?= )", "", text)
    grid = _parse(name, text, separator, width + 1)
    # Quoted cells may span lines.
    breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
    spanning = grid.select(breaks).to_series() if '"' in text else pl.Series([0])
    return from_grid(name, format, grid, known, lambda row: f"line {row + 1 + int(spanning[:row].sum())}")


def _sniff(sample: str, known: frozenset[str]) -> tuple[str, int]:
    """The separator that cuts the most lines into the same number of cells, and the most cells in a line."""
    found = []
    for separator in SEPARATORS:
        lines = io.StringIO(sample.replace(separator, STAND_IN))
        rows = list(islice(_rows(lines, STAND_IN), 300))
        widths = Counter(len(row) for row in rows if any(cell.strip() for cell in row))
        agreeing = max((count for width, count in widths.items() if width > 1), default=0)
        # Spaces and bars also stand inside cells, so they must do clearly better.
        share = agreeing / max(widths.total(), 1) - 0.35 * (separator in "| ")
        names = max((sum(key(cell) in known for cell in row[:20]) for row in rows[:5]), default=0)
        found.append((share, names, separator, max(widths, default=1)))
    most = max(share for share, *_ in found)
    # Of those that do about as well, the one that finds a header.
    return max((it for it in found if it[0] >= most - 0.02), key=lambda it: it[1])[2:]


def _parse(name: str, text: str, separator: str, width: int) -> pl.DataFrame:
    schema = {f"column_{number}": pl.String for number in range(width)}
    quoted = separator != STAND_IN and '"' in text
    if not quoted or not re.search(rf'\\"|{re.escape(separator)} +"', text):
        try:
            return pl.read_csv(
                text.encode(),
                has_header=False,
                separator=separator,
                quote_char='"' if quoted else None,
                schema=schema,
                truncate_ragged_lines=True,
                missing_columns="insert",
                extra_columns="ignore",
            )
        except pl.exceptions.PolarsError:
            pass
    # Polars takes only well-formed quoting; files typed by hand also have 12" singles and \" escapes.
    rows = [(row + [None] * width)[:width] for row in _rows(io.StringIO(text), separator)]
    lines = text.count("\n")
    if rows and any(cell and cell.endswith("\n") and text.endswith(cell) for cell in rows[-1]):
        line = lines - sum(cell.count("\n") for cell in rows[-1] if cell) + 1
        raise InputError(
            f"{name}, line {line}: a quotation mark is opened and never closed. Close or remove it."
        )
    return pl.DataFrame(rows, schema, orient="row")


def _rows(lines: io.StringIO, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    escape = "\\" if _escapes_quotes(lines.getvalue(), separator) else None
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, escapechar=escape)


def _escapes_quotes(text: str, separator: str) -> bool:
    """In a file that is well-formed as it stands, a backslash before a quotation mark is only text."""
    if '\\"' not in text:
        return False
    try:
        deque(
            csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True), maxlen=0
        )
    except csv.Error as error:
        return "end of data" not in str(error)  # a sample may be cut inside a cell
    return False
