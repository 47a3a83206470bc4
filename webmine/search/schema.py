"""What the index holds.

The folder has two Whoosh indexes, each with at most one document a page. Links to a page keep arriving after
the page itself, and Whoosh rewrites whole documents, so their text has an index of its own.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from webmine.search.stock import analysis, fields, formats

PAGES = "MAIN"  # Whoosh's default name
ANCHORS = "ANCHORS"

# `anchors` is the text of links in other pages' main content, and `menus` of those in their templates.
MATCHED_FIELDS = ("title", "headings", "body", "anchors", "menus")
# These change a page's score, but no page matches by them. `entries` is the terms that the page defines, and
# `mentions` the text of its own links: both are part of the body too.
WORD_FIELDS = (*MATCHED_FIELDS, "url", "entries", "mentions")
# A term of these is a whole value. `names`, `sections` and `labels` hold titles, headings and link texts.
WHOLE_FIELDS = ("names", "sections", "site", "filetype", "labels")
FIELDS = WORD_FIELDS + WHOLE_FIELDS
FIELDS_OF = {
    PAGES: (
        "body",
        "entries",
        "filetype",
        "headings",
        "mentions",
        "names",
        "sections",
        "site",
        "title",
        "url",
    ),
    ANCHORS: ("anchors", "labels", "menus"),
}

# One row for each document. `original` is the page that a near copy folds into, or else the page itself.
ROW = np.dtype(
    [
        ("page", "<i8"),
        ("original", "<i8"),
        ("date", "<f8"),
        ("language", "S2"),
        ("lengths", "<u4", len(WORD_FIELDS)),
    ],
    align=True,
)


@dataclass(slots=True)
class Document:
    page: int
    language: str
    values: dict[str, list[str]]  # by field; no phrase runs from one value into the next
    stored: dict[str, Any]
    original: int = 0
    date: float = 0

    @property
    def size(self) -> int:
        return sum(sum(map(len, values)) + len(values) for values in self.values.values())


def whoosh_schema(index_name: str) -> fields.Schema:
    """Made of stock classes only, so that Whoosh opens the index where webmine is not installed."""
    by_word = analysis.RegexTokenizer(r"\w+(?:\+\+|#)?") | analysis.LowercaseFilter()
    schema = fields.Schema(page=fields.STORED())
    for name in FIELDS_OF[index_name]:
        has_words = name in WORD_FIELDS
        analyzer = by_word if has_words else analysis.IDTokenizer()
        stored = name in ("title", "url")
        schema.add(name, fields.FieldType(formats.Positions(), analyzer, scorable=has_words, stored=stored))
    return schema
