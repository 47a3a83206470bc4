"""The numbers in the ranking. Tuned on half of each manual's index in `benchmarks/search/quality.py`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

_FIELDS = {
    "title": 4.0,
    "headings": 3.0,
    "body": 1.0,
    "anchors": 12.0,
    "menus": 0.2,
    "url": 2.0,
    "entries": 3.0,
    "mentions": -0.8,  # of the body's weight: the words of a link are about the page that it leads to
}
_B = {"title": 0.5, "headings": 0.5, "body": 0.35, "anchors": 0.3, "menus": 0.3, "url": 0.3, "entries": 0.2}


@dataclass(frozen=True)
class Weights:
    fields: Mapping[str, float] = field(default_factory=_FIELDS.copy)
    b: Mapping[str, float] = field(default_factory=_B.copy)  # how much a field's length counts against it
    k1: float = 3.0  # the weighted count that earns half of a term's worth

    # Shares of an occurrence of the word as typed.
    other_form: float = 0.5  # `running` for `run`
    part: float = 0.3  # `snake_case` for `snake`

    # Shares of a word's worth.
    phrase: float = 0.5
    adjacent: float = 0.25
    near: float = 0.2

    # Shares of the best score that any page earns by its words, so they mean the same for every query.
    name: float = 2.0
    section: float = 0.3
    label: float = 0.5
    pagerank: float = 0.2  # at most; a page of PageRank 4 gets half
    sites: float = 0.2  # at most; a page that two other sites link to gets half
    link_share: float = -0.1  # times the share of the page's words that are links
