"""Reading a thesaurus: one concept a line, its synonyms separated by commas."""

import re
from pathlib import Path

from w3lib.encoding import html_to_unicode

from webmine.errors import WebmineError
from webmine.search.analysis import words

MOST_BYTES = 2**20
MOST_WORDS = 12  # in one term

Concepts = list[list[str]]

_SEPARATOR = re.compile(r"[,;\t|，、]")
_NOT_A_CONCEPT = re.compile(
    r"""[\s"]*(?:#|sep=.\s*$)"""
)  # a comment, or a spreadsheet's note of its separator
_COLUMN_NAME = re.compile(r"(?:concept|term|keyword|synonym)s?(?: ?\d+)?")


def read_thesaurus(path: Path) -> Concepts:
    """Each concept's terms, as folded words between single spaces."""
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise WebmineError(f"Cannot read the thesaurus {path}: {error.strerror}.") from None
    if len(data) > MOST_BYTES:
        raise WebmineError(
            f"The thesaurus {path} is over the limit of 1 MB. Keep the terms that matter most."
        )
    concepts: Concepts = []
    for number, line in enumerate(html_to_unicode(None, data)[1].splitlines(), 1):
        if "\ufffd" in line or "\0" in line:
            raise WebmineError(
                f"{path}, line {number}: this is not UTF-8 text. Save it as plain text in UTF-8."
            )
        terms = [] if _NOT_A_CONCEPT.match(line) else _terms(line.partition(" # ")[0])
        if any(term.count(" ") >= MOST_WORDS for term in terms):
            raise WebmineError(
                f"{path}, line {number}: a term has over {MOST_WORDS} words. Put commas between synonyms."
            )
        is_header = not concepts and len(terms) > 1 and all(map(_COLUMN_NAME.fullmatch, terms))
        if terms and not is_header:
            concepts.append(terms)
    if not concepts:
        raise WebmineError(f"The thesaurus {path} is empty. Write one concept a line, as in: car, automobile")
    return concepts


def _terms(line: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (" ".join(words(cell)) for cell in _SEPARATOR.split(line)))))
