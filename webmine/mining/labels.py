"""A small file of labelled URLs, as people type it or save it from a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from webmine.errors import WebmineError

LARGEST_FILE = 50 << 20
_SEPARATORS = "\t;,| "
_HEADINGS = ("label", "category", "class", "topic", "tag", "type", "section")
_ROWS_TRIED = 200
_Row = tuple[int, list[str]]  # the line's number and its cells


def read_labels(path: Path, page_of: Callable[[str], int], warn: Callable[[str], None]) -> dict[int, str]:
    """Each page's label. `page_of` gives a URL's page id, or 0. Labels that differ only in case are one."""
    rows, url_column = _table(path, page_of)
    first = next(place for place, (_, cells) in enumerate(rows) if _is_url(_cell(cells, url_column), page_of))
    label_column = _label_column(path, rows[:first], rows[first:], url_column)
    given: dict[int, tuple[int, str]] = {}
    missing = []
    for line, cells in rows[first:]:
        url, label = _cell(cells, url_column), " ".join(_cell(cells, label_column).split())
        if not label or not _is_url(url, page_of):
            continue
        if not (page := page_of(url)):
            missing.append(line)
            continue
        earlier_line, earlier = given.setdefault(page, (line, label))
        if _folded(earlier) != _folded(label):
            raise WebmineError(
                f'{path}, lines {earlier_line} and {line}: one page, or copies of it, is both "{earlier}" and'
                f' "{label}". Keep one label a page.'
            )
    if missing:
        warn(f"{path}: left out {len(missing)} URL(s) that the crawl lacks, the first on line {missing[0]}.")
    spellings = Counter(label for _, label in given.values()).most_common()
    usual = {_folded(label): label for label, _ in reversed(spellings)}
    labels = {page: usual[_folded(label)] for page, (_, label) in given.items()}
    sizes = Counter(labels.values())
    lone = [(line, label) for page, (line, label) in given.items() if sizes[labels[page]] == 1]
    if 0 < len(lone) < len(sizes) - 1:
        warn(
            f'{path}, line {lone[0][0]}: no other page is "{lone[0][1]}". Check its spelling, or label more.'
        )
    return labels


def _folded(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".\0")


def _table(path: Path, page_of: Callable[[str], int]) -> tuple[list[_Row], int]:
    """The rows, and which column has the URLs. The separator is the one that lays bare the most pages."""
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise WebmineError(f"{path} is over {LARGEST_FILE >> 20} MB. Give fewer labels.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise WebmineError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from error
    best: tuple[int, list[_Row], int] = (0, [], 0)
    for separator in _SEPARATORS:
        rows = _rows(text, separator)
        tried = [cells for _, cells in rows[:: len(rows) // _ROWS_TRIED + 1] if sum(map(bool, cells)) > 1]
        found = Counter(column for cells in tried for column, cell in enumerate(cells) if page_of(cell))
        for column, pages in found.most_common(1):
            if pages > best[0]:
                best = (pages, rows, column)
    if not best[0]:
        raise WebmineError(
            f"{path} has no line with a crawled page's URL and a label. Write lines such as"
            " https://example.com/page,news; `webmine export pages` lists the URLs."
        )
    return best[1:]


def _rows(text: str, separator: str) -> list[_Row]:
    lines = io.StringIO(text, newline=None)
    if separator == " ":
        rows = [(number, line.split(None, 1)) for number, line in enumerate(lines, 1)]
    else:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            rows = [(reader.line_num, cells) for cells in reader]
        except csv.Error:
            return []
    stripped = ((number, [cell.strip() for cell in cells]) for number, cells in rows)
    return [
        (number, cells) for number, cells in stripped if any(cells) and not re.match("# |#http", cells[0])
    ]


def _label_column(path: Path, above: list[_Row], rows: list[_Row], url_column: int) -> int:
    filled = {column for _, cells in rows for column, cell in enumerate(cells) if cell} - {url_column}
    for _, cells in reversed(above):
        named = {cell.casefold(): column for column, cell in enumerate(cells) if column in filled}
        if heading := next((heading for heading in _HEADINGS if heading in named), None):
            return named[heading]
    if len(filled) > 1:
        raise WebmineError(f'{path} has several columns beside the URLs. Head the right one "label".')
    return filled.pop()


def _is_url(cell: str, page_of: Callable[[str], int]) -> bool:
    return bool(re.match(r"https?://|/|[\w.-]+\.\w+(?::\d+)?/", cell, re.IGNORECASE) or page_of(cell))


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""
