"""Seeds as people type them, and as they keep them in files."""

import csv
import re
from pathlib import Path

from w3lib.encoding import html_to_unicode

from webmine.errors import WebmineError
from webmine.urls import typed_url

_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_ADDRESS_HEADER = re.compile(r"url|website|domain|homepage", re.IGNORECASE)
_BARE_HOST = re.compile(
    r"""(?: ([\w-]+\.)+[^\W\d][\w-]+ | \d+(\.\d+){3} | \[[0-9a-f:]+\] | localhost | [a-z][\w-]*(?=:\d) )
        (:\d+)? (?P<path>/.*)?""",
    re.IGNORECASE | re.VERBOSE,
)
_BETWEEN_CELLS = re.compile(r"""[\s"<>]+|\]\(""")


def split_seeds(text: str) -> list[str]:
    """At white space, and at the commas that are not part of a URL."""
    seeds: list[str] = []
    for word in text.split():
        first, *rest = word.split(",")
        seeds.append(first)
        for piece in rest:
            if _is_new_seed(seeds[-1], piece):
                seeds.append(piece)
            else:
                seeds[-1] += f",{piece}"
    return list(filter(None, seeds))


def _is_new_seed(before: str, piece: str) -> bool:
    if not (before and piece) or _SCHEME.match(piece):
        return True
    has_path = "/" in before.split("://")[-1]
    if not has_path:
        return typed_url(before) is not None  # or else the comma is in a password
    host = _BARE_HOST.fullmatch(piece)
    return before.endswith("/") or bool(host and host["path"])


def seed_url(text: str) -> str:
    url = typed_url(text)
    if url is None and "@" in text:
        raise WebmineError(
            "A seed with a password is not a web address. Percent-encode any / ? # in the password."
        )
    if url is None:
        raise WebmineError(f"The seed {text!r} is not a web address. Give one such as https://example.com/.")
    return url


def read_seeds(path: Path) -> list[str]:
    """The address on each line. Titles above the first, comments and other columns are passed over."""
    try:
        lines = html_to_unicode(None, path.expanduser().read_bytes())[1].splitlines()
    except OSError as error:
        raise WebmineError(f"Cannot read the seeds file {path}: {error.strerror}.") from None
    seeds: list[str] = []
    separator = "," if path.suffix.lower() == ".csv" else ""
    column, taken = 0, 0
    for number, line in enumerate(lines, 1):
        if number <= taken or line.lstrip().startswith("#") or not any(map(str.isalnum, line)):
            continue
        cells, taken = _row(lines, number - 1, separator) if separator else ([line], number)
        if found := _addresses(cells[column:] + cells[:column]):
            seeds += found
        elif seeds:
            raise WebmineError(
                f"{path}, line {number}: there is no web address here. Start the line with # to skip it."
            )
        else:  # a header shows what divides the columns
            separator = next((sign for sign in ";\t," if sign in line), separator)
            names = line.split(separator or ",")
            column = next((place for place, name in enumerate(names) if _ADDRESS_HEADER.search(name)), 0)
    if not seeds:
        raise WebmineError(f"The seeds file {path} has no URLs. Write one a line.")
    return seeds


def _row(lines: list[str], start: int, separator: str) -> tuple[list[str], int]:
    """The cells, and where the next row starts: a quoted cell may span lines."""
    onward = (f"{lines[place]}\n" for place in range(start, len(lines)))
    reader = csv.reader(onward, delimiter=separator, strict=True)
    try:
        return next(reader), start + reader.line_num
    except csv.Error:  # a stray quote
        return next(csv.reader([lines[start]], delimiter=separator, quoting=csv.QUOTE_NONE)), start + 1


def _addresses(cells: list[str]) -> list[str]:
    """Every URL or, failing that, the first bare name."""
    words = [
        _unwrapped(seed)
        for cell in cells
        for part in _BETWEEN_CELLS.split(re.sub(r"(^|\s)#.*", "", cell))
        for seed in split_seeds(re.sub(r";(?![\w-]+=)", " ", part))
    ]
    return [word for word in words if _SCHEME.match(word)] or [
        word for word in words if _BARE_HOST.fullmatch(word)
    ][:1]


def _unwrapped(word: str) -> str:
    word = word.strip("'`|")
    return word.strip("()") if word.count(")") > word.count("(") or word.startswith("(") else word
