"""Which pages and links an export holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.mining import findings

# The plus signs keep SQLite on the table's own order, so that it streams and sorts nothing.
LIVE = "+pages.state IN ('indexed', 'duplicate')"
ORIGINAL = "+pages.state = 'indexed'"


@dataclass(frozen=True, slots=True)
class Selection:
    corpus: Corpus
    skip_opted_out: bool
    template_links: bool
    has_traffic: bool

    @property
    def is_empty(self) -> bool:
        return not self.corpus.value(f"SELECT 1 FROM pages WHERE {LIVE}")

    def where(self, condition: str) -> str:
        return f"{condition} AND pages.opt_out = ''" if self.skip_opted_out else condition

    def pagerank(self, condition: str) -> str:
        """SQL for a page's rank, with mean 1 over the selected pages. An unranked page gets the least."""
        least = self.corpus.value("SELECT coalesce(min(pagerank), 1.0) FROM ranks")
        rank = f"coalesce((SELECT pagerank FROM ranks WHERE page = pages.id), {least})"
        mean = self.corpus.value(f"SELECT avg({rank}) FROM pages WHERE {self.where(condition)}")
        return f"{rank} / {mean or 1.0}"


@contextmanager
def snapshot(folder: Folder, *, skip_opted_out: bool, template_links: bool) -> Iterator[Selection]:
    """The corpus as it is now, whatever a running crawl goes on to write."""
    with Corpus(folder) as corpus:
        mined = findings.attach(corpus.db, folder)
        corpus.db.executescript("PRAGMA cache_size = -8192; BEGIN; SELECT count(*) FROM facts")
        has_traffic = mined and bool(corpus.value("SELECT 1 FROM traffic"))
        yield Selection(corpus, skip_opted_out, template_links, has_traffic)
