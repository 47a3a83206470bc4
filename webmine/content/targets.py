"""Where a page's links lead, as a browser works it out."""

import re
from functools import lru_cache
from urllib.parse import quote

from ada_url import join_url

from webmine.errors import UnreadableError
from webmine.urls import resolve

MAX_LINKS = 100_000
MAX_BASE_LENGTH = 2048

# These lead to the same place from every page of a folder, so a site's pages share the work.
_SAME_IN_FOLDER = re.compile(r"(?:https?://|[\w./%~-]+(?:[/?#]|\Z))")
_resolve_in_folder = lru_cache(maxsize=32768)(resolve)
_LONGEST_CACHED = 400
_NON_ASCII = re.compile(r"[^\x00-\x7f]")


def check_link_count(count: int) -> None:
    if count > MAX_LINKS:
        raise UnreadableError(f"It has more than {MAX_LINKS:,} links, which is the limit.")


class Targets:
    """Resolves the links of one page."""

    def __init__(self, url: str, encoding: str = "utf-8") -> None:
        self.url = resolve(url) or url
        self._legacy_encoding = "" if encoding.startswith("utf") else encoding
        self._use_base(self.url)

    def rebase(self, href: str) -> None:
        """Obey `<base href>`."""
        try:
            base = join_url(self.url, href)
        except ValueError:
            return
        if len(base) > MAX_BASE_LENGTH:
            raise UnreadableError(f"Its <base> address is over the limit of {MAX_BASE_LENGTH:,} characters.")
        if not base.startswith(("data:", "javascript:")):
            self._use_base(base.partition("#")[0])

    def resolve(self, href: str) -> str | None:
        before, mark, _ = href.partition("#")
        href = before + mark  # the mark keeps a space before it from being trimmed
        if href not in self._known:
            self._known[href] = self._resolve(href)
        return self._known[href]

    def _use_base(self, base: str) -> None:
        self._base = base
        self._folder = base.partition("?")[0].rpartition("/")[0] + "/"
        self._known: dict[str, str | None] = {"#": base} if base == self.url else {}

    def _resolve(self, href: str) -> str | None:
        if self._legacy_encoding and not href.isascii():
            path, mark, query = href.partition("?")
            href = path + mark + _NON_ASCII.sub(self._escape, query)
        if len(href) + len(self._folder) < _LONGEST_CACHED and _SAME_IN_FOLDER.match(href):
            return _resolve_in_folder(href, self._folder)
        return resolve(href, self._base)

    def _escape(self, character: re.Match[str]) -> str:
        """A query is sent in the page's own encoding, and a path in UTF-8."""
        return quote(character[0], encoding=self._legacy_encoding, errors="xmlcharrefreplace")
