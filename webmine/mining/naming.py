"""Which item a logged or typed address names: a page of the crawl or, without one, the path itself."""

import re
from functools import lru_cache
from typing import Protocol

from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.urls import key_of, path_of, resolve, site_of, typed_url

NO_ITEM = 0
_PLAIN_PATH = re.compile(r"(?:/(?!\.)[\w.~-]*)+", re.ASCII)
_EMAIL = re.compile(r"(?:@(?<!/@)|%40)[\w-]+(?:\.[\w-]+)*\.[a-z]{2}", re.IGNORECASE)
_PLAIN_PARAMETER = re.compile(r"[\w-]+(?:=(?:[\w-]{0,15}|[A-Za-z_-]{16,80}))?")
_PERSONAL_NAME = re.compile(
    r"token|key|pass|pwd|secret|auth|sess|sig|mail|user|login|phone|^(?:q|s|ip|uid|name|code|query|search)$",
    re.IGNORECASE,
)


class Items(Protocol):
    lacking: str  # why a request that names no item is dropped

    def id_of(self, host: str, path: str) -> int:
        """A number above NO_ITEM. `host` is empty if the log does not record it."""

    def label(self, item: int) -> str:
        """What the item is called, once every log has been read."""


class CrawledItems:
    """A redirect or a duplicate counts for the page that is shown in its place."""

    lacking = "not_crawled"

    def __init__(self, corpus: Corpus, sites: list[str], site: str | None) -> None:
        self._corpus = corpus
        self._sites = {_name(it): it for it in sites} | {it: it for it in sites}
        self._home = sites[0] if len(sites) == 1 else None
        self._choices = ", ".join(sites[:5])
        if site:
            self._home = self._site(site_of(_typed(site)))
            if not self._home:
                raise WebmineError(f"The crawl has no page of {site}. Give --site one of: {self._choices}.")

    def id_of_typed(self, text: str) -> int:
        """For a URL or, in a crawl of one site, a path."""
        if text.startswith("/"):
            return self.id_of("", text) if self._home else NO_ITEM
        url = typed_url(text)
        return self.id_of(site_of(url), path_of(url)) if url else NO_ITEM

    def label(self, item: int) -> str:
        return self._corpus.value("SELECT url FROM pages WHERE id = ?", item)

    def html_paths(self) -> list[str]:
        found = self._corpus.db.execute("SELECT url FROM pages WHERE searchable AND filetype = 'html'")
        return [path_of(url).partition("?")[0] for (url,) in found]

    def _site(self, host: str) -> str | None:
        return self._sites.get(host) or self._sites.get(_name(host))

    def id_of(self, host: str, path: str) -> int:
        if not host and not self._home:
            raise WebmineError(
                f"The log names no host, and the crawl has several ({self._choices}). Say which with --site."
            )
        site = self._site(host) if host else self._home
        key = _key(path)
        if not site or not key:
            return NO_ITEM
        bare, _, query = key.partition("?")
        for origin in (f"https://{site}", f"http://{site}"):
            spellings = [key] if query and self._is_chosen_by_query(origin + bare) else _spellings(key, bare)
            for spelling in spellings:
                if page := self._corpus.value(
                    "SELECT id FROM pages WHERE key = ? AND state != 'unknown'", origin + spelling
                ):
                    return self._shown(page)
        return NO_ITEM

    def _is_chosen_by_query(self, key: str) -> bool:
        """Whether the query picks the content here, as in /item?id=7, so that it cannot be ignored."""
        variants = "SELECT 1 FROM pages WHERE key > ?1 || '?' AND key < ?1 || '@' AND +state = 'indexed'"
        return bool(self._corpus.value(variants, key))

    def _shown(self, page: int) -> int:
        shown = "SELECT coalesce(duplicate_of, id) FROM pages WHERE id = ? AND searchable"
        return self._corpus.value(shown, self._corpus.credited(page)) or NO_ITEM


class LoggedItems:
    """With no crawl to vouch for them, paths lose whatever might name a person."""

    lacking = "private"

    def __init__(self, site: str | None) -> None:
        url = _typed(site) if site else ""
        self._origin = url.removesuffix(path_of(url)) if url else ""
        self._home = _name(site_of(url)) if url else ""
        self._hosts = {self._home} - {""}
        self._ids: dict[tuple[str, str], int] = {}
        self._items = [("", "")]

    def label(self, item: int) -> str:
        host, path = self._items[item]
        return self._origin + path if host in ("", self._home) or len(self._hosts) == 1 else f"//{host}{path}"

    def id_of(self, host: str, path: str) -> int:
        bare, _, query = _key(path).partition("?")
        if not bare or _EMAIL.search(bare):
            return NO_ITEM
        kept = query and "&".join(
            part
            for part in query.split("&")
            if _PLAIN_PARAMETER.fullmatch(part) and not _PERSONAL_NAME.search(part.partition("=")[0])
        )
        item = (_name(host), f"{bare}?{kept}" if kept else bare)
        if item not in self._ids:
            self._ids[item] = len(self._items)
            self._items.append(item)
            self._hosts.update(filter(None, item[:1]))
        return self._ids[item]


def crawled_sites(corpus: Corpus) -> list[str]:
    """Largest first."""
    found = corpus.db.execute(
        "SELECT site FROM pages WHERE state IN ('indexed', 'duplicate') GROUP BY site ORDER BY count(*) DESC"
    )
    return [site for (site,) in found]


def _key(path: str) -> str:
    if _PLAIN_PATH.fullmatch(path):
        return path
    path = path.replace("\\x", "%")  # how servers log bytes beyond ASCII
    url = resolve(f"http://site{path}") if path.startswith("/") else None
    return path_of(key_of(url)) if url else ""


def _spellings(key: str, bare: str) -> list[str]:
    other = f"{bare}index.html" if bare.endswith("/") else re.sub(r"(?<=/)index\.(?:html?|php)$", "", bare)
    return list(dict.fromkeys([key, bare, other]))


@lru_cache(maxsize=1024)
def _name(host: str) -> str:
    return re.sub(r":\d+$", "", host.lower()).removeprefix("www.")


def _typed(site: str) -> str:
    if url := typed_url(site):
        return url
    raise WebmineError(f"{site!r} is not a web address. Give --site one such as https://example.com.")
