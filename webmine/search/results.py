"""What a search returns."""

from dataclasses import dataclass, field
from typing import Any

from webmine.records import iso_time


@dataclass(slots=True)
class Hit:
    page_id: int
    url: str
    title: str
    snippet: str  # plain text
    highlights: list[tuple[int, int]]  # the start and end of each of the query's words in the snippet
    score: float
    folded: int  # matching near copies that are hidden under this page
    filetype: str
    fetched_at: float  # seconds since 1970
    modified_at: (
        float  # what `daterange:` goes by: the server's Last-Modified, or when this content was first seen
    )
    explanation: dict[str, float] | None = None  # the parts of the score, on request
    cached: str | None = None  # the page's whole text, for `cache:`

    def to_json(self) -> dict[str, Any]:
        always = {
            "url": self.url,
            "title": self.title,
            "snippet": self.snippet,
            "score": round(self.score, 4),
            "highlights": [list(span) for span in self.highlights],
            "folded": self.folded,
            "filetype": self.filetype,
            "fetched_at": iso_time(self.fetched_at),
            "modified_at": iso_time(self.modified_at),
        }
        asked = {"explanation": self.explanation, "cached": self.cached}
        return always | {name: value for name, value in asked.items() if value is not None}


@dataclass(slots=True)
class Results:
    query: str
    total: int
    hits: list[Hit]
    did_you_mean: str | None = None
    partial: bool = False  # no page has all the words, so these have only some
    # Counts over all the matches, largest first; only on request.
    sites: dict[str, int] = field(default_factory=dict)
    types: dict[str, int] = field(default_factory=dict)

    @property
    def urls(self) -> list[str]:
        return [hit.url for hit in self.hits]

    def to_json(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "total": self.total,
            "did_you_mean": self.did_you_mean,
            "partial": self.partial,
            "hits": [hit.to_json() for hit in self.hits],
            **({"sites": self.sites, "types": self.types} if self.sites else {}),
        }
