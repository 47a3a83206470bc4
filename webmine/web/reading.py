"""Reading the corpus for display: one consistent, read-only view, and lists that know their full length."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

from webmine.corpus import Corpus
from webmine.database import explained
from webmine.folder import Folder

T = TypeVar("T")


@contextmanager
def read_only(folder: Folder) -> Iterator[Corpus]:
    """The corpus as it is now, whatever a running crawl goes on to write."""
    with explained(folder.corpus_file), Corpus(folder) as corpus:
        corpus.db.executescript("PRAGMA query_only = ON; BEGIN")
        yield corpus


@dataclass(frozen=True, slots=True)
class Excerpt(Generic[T]):
    """The first rows of a list that may be longer."""

    rows: list[T]
    total: int

    @classmethod
    def of(cls, rows: list[T], limit: int) -> "Excerpt[T]":
        return cls(rows[:limit], len(rows))

    @property
    def rest(self) -> int:
        return self.total - len(self.rows)


@dataclass(frozen=True, slots=True)
class Paging:
    number: int  # from 1
    size: int
    total: int

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    @property
    def last(self) -> int:
        return max(-(-self.total // self.size), 1)

    @property
    def nearby(self) -> range:
        first = max(min(self.number - 2, self.last - 4), 1)
        return range(first, min(first + 4, self.last) + 1)
