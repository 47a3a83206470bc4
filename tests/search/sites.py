"""A crawl's folder that a test fills with pages and then searches."""

import zlib

from tests.corpora import ended, fetched, take
from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.search import Searcher
from webmine.search.indexing import update_index

HOME = "http://a.test"


def url_of(path):
    return path if "://" in path else HOME + path


def html(body, title="", head="", lang=""):
    return f'<html lang="{lang}"><title>{title}</title>{head}<body><main>{body}</main></body></html>'


def link(path, text, rel=""):
    return f'<p>Read about <a href="{url_of(path)}" rel="{rel}">{text}</a> when there is time for it.</p>'


def filler(seed, words=40):
    """Text that is like no other page's."""
    return " ".join(f"w{zlib.crc32(f'{seed} {number}'.encode()):x}" for number in range(words))


class Site:
    def __init__(self, path):
        self.folder = Folder(path)
        self.corpus = Corpus(self.folder)
        self.searcher = Searcher(self.folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.searcher.close()
        self.corpus.close()

    def put(self, pages, final=True, **fields):
        """Pages by path. Bare text becomes a page's main content."""
        bodies = {
            url_of(path): body if body.startswith("<html") else html(body) for path, body in pages.items()
        }
        return self.take([fetched(url, body, **fields) for url, body in bodies.items()], final)

    def end(self, path, result="gone", final=True, **fields):
        return self.take([ended(url_of(path), result, **fields)], final)

    def take(self, outcomes, final=True):
        take(self.corpus, outcomes)
        if final is not None:
            update_index(self.corpus, final=final)
        return self

    def search(self, query, **options):
        return self.searcher.search(query, **options)

    def find(self, query, **options):
        """The paths of the results, best first."""
        return [url.removeprefix(HOME) for url in self.search(query, **options).urls]

    def matches(self, query):
        """The paths of the pages that match in full."""
        return {
            self.corpus.page(page)["url"].removeprefix(HOME)
            for page in self.searcher.matching(query).tolist()
        }

    def id_of(self, path):
        return self.corpus.find(url_of(path))["id"]
