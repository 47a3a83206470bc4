"""The corpus: every page, link and outcome of a crawl. It is the truth; the index is derived from it."""

from webmine.corpus.corpus import Corpus

__all__ = ["Corpus"]
