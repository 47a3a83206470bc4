"""The files that people hand to `search --queries` and `evaluate`."""

import csv
import io
import math
import sys
from collections import defaultdict
from pathlib import Path

from webmine.errors import WebmineError
from webmine.search.query import LONGEST_QUERY, parse

_COLUMNS = {
    "query": ("query", "queries", "q", "search"),
    "url": ("url", "urls", "page", "link", "document"),
    "grade": ("grade", "relevance", "relevant", "rel", "score", "rating", "label", "judgment"),
}
_WORDED_GRADES = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


def read_queries(path: Path) -> list[str]:
    """One query a line. An empty line is a query too, so that answers line up with the file."""
    queries = [line.strip() for line in _text(path).split("\n")]
    while queries and not queries[-1]:
        queries.pop()
    for number, query in enumerate(queries, 1):
        if len(query) > LONGEST_QUERY:
            raise WebmineError(
                f"{path}, line {number}: a query has at most {LONGEST_QUERY:,} characters. Shorten it."
            )
    return queries


def read_judgments(path: Path) -> dict[str, dict[str, float]]:
    """For each query, its judged URLs and their grades. The separator is whichever makes such a table."""
    text = _text(path)
    for headed in (True, False):
        for separator in "\t,;|":
            rows = _rows(text, separator)
            if layout := _header(rows) if headed else _first_row(rows):
                return _judgments(path, rows, *layout)
    raise WebmineError(
        f"{path} has no judgments. Write a table with the columns query, url and, if you like, grade."
    )


def _rows(text: str, separator: str) -> list[list[str]]:
    # Between tabs, the quotes of a phrase are part of the query, unless a spreadsheet has been at them.
    if separator == "\t" and '""' not in text and '\t"' not in text:
        return [line.split("\t") for line in text.split("\n")]
    try:
        return list(csv.reader(io.StringIO(text), delimiter=separator))
    except csv.Error:
        return []


def _header(rows: list[list[str]]) -> tuple[int, dict[str, int]] | None:
    for number, row in enumerate(rows[:20], 1):
        cells = [cell.strip().lower() for cell in row]
        columns = {
            name: cells.index(cell)
            for name, names in _COLUMNS.items()
            for cell in names[::-1]
            if cell in cells
        }
        if "query" in columns and "url" in columns:
            return number, columns
    return None


def _first_row(rows: list[list[str]]) -> tuple[int, dict[str, int]] | None:
    first = next((row for row in rows if "".join(row).strip()), [])
    return (0, {"query": 0, "url": 1, "grade": 2}) if len(first) > 1 and "/" in first[1] else None


def _judgments(
    path: Path, rows: list[list[str]], skipped: int, columns: dict[str, int]
) -> dict[str, dict[str, float]]:
    judgments: defaultdict[str, dict[str, float]] = defaultdict(dict)
    spellings: dict[object, str] = {}
    for number, row in enumerate(rows[skipped:], skipped + 1):
        if not "".join(row).strip() or (skipped and row == rows[skipped - 1]):
            continue
        cells = {name: row[column].strip() for name, column in columns.items() if column < len(row)}
        if not (cells.get("query") and cells.get("url")):
            raise WebmineError(
                f"{path}, row {number}: a judgment needs both a query and a URL. Fix or remove the row."
            )
        # `Heron` and `heron.` are one query.
        query = spellings.setdefault(parse(cells["query"]).whole, cells["query"])
        grade = cells.get("grade", "" if skipped and "grade" in columns else "1")
        judgments[query][cells["url"]] = _grade(grade, f"{path}, row {number}")
    return judgments


def _grade(cell: str, where: str) -> float:
    try:
        grade = (
            _WORDED_GRADES[cell.lower()] if cell.lower() in _WORDED_GRADES else float(cell.replace(",", "."))
        )
    except ValueError:
        grade = math.nan
    if not math.isfinite(grade):
        raise WebmineError(
            f'{where}: the grade "{cell}" is not a number. Write 0 for irrelevant, and more for better.'
        )
    return max(grade, 0)


def _text(path: Path) -> str:
    try:
        text = (sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise WebmineError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
