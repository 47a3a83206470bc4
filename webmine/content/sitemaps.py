"""The URLs that a sitemap, a sitemap index or a feed lists."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Literal

from lxml import etree
from msgspec import Struct
from w3lib.encoding import html_to_unicode

from webmine.dates import read_date
from webmine.errors import UnreadableError
from webmine.urls import resolve

MAX_URLS = 50_000
MAX_BYTES = 50 * 1024 * 1024
_MAX_ELEMENTS = 3_000_000

Kind = Literal["sitemap", "index", "feed"]

_KINDS: dict[str, Kind] = {
    "urlset": "sitemap",
    "sitemapindex": "index",
    "rss": "feed",
    "rdf": "feed",
    "feed": "feed",
}
_ENTRIES = {"sitemap": ("url",), "index": ("sitemap",), "feed": ("item", "entry")}
_DATES = ("lastmod", "updated", "modified", "pubdate", "date", "published")  # the most telling first
_FIRST_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?:[\w.-]++:)?([a-zA-Z][\w.-]*+)(?=[\s/>])", re.DOTALL)
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d++|#x\w++);)", re.S)
_LINE = re.compile(r"\S[^\r\n]*")
_ABSOLUTE = re.compile(r"\s*https?://", re.IGNORECASE)


class Listed(Struct, frozen=True, gc=False):
    url: str
    lastmod: float | None = None


class Sitemap(Struct):
    kind: Kind
    entries: list[Listed]


def read_sitemap(url: str, body: bytes) -> Sitemap | None:
    """None if the body is something else, such as an HTML error page. Past a limit, `UnreadableError`."""
    text = html_to_unicode(None, _unpacked(body))[1]
    root = next((tag for tag in _FIRST_TAG.finditer(text) if tag[1]), None)
    if root is None:
        return _read_lines(text)
    kind = _KINDS.get(root[1].lower())
    if kind is None:
        return None
    if "<!ENTITY" in text[: root.start()]:
        raise UnreadableError("The sitemap declares XML entities, which are never expanded.")
    if text.count("<") > 2 * _MAX_ELEMENTS:
        raise UnreadableError(f"The sitemap has more than {_MAX_ELEMENTS:,} elements, which is the limit.")
    # Starting at the root leaves out any DTD. Ending at a tag leaves out half a URL in a file cut short.
    xml = _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", text[root.start() : text.rfind(">") + 1])
    return Sitemap(kind, _limited(_entries(xml, kind, url)))


def _unpacked(body: bytes) -> bytes:
    if body.startswith(b"\x1f\x8b"):
        try:
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise UnreadableError("The sitemap's gzip data is damaged or cut short.") from error
    if len(body) > MAX_BYTES:
        raise UnreadableError(f"The sitemap is over the limit of {MAX_BYTES >> 20} MB, unpacked.")
    return body


def _limited(entries: Iterable[Listed | None]) -> list[Listed]:
    kept: dict[str, Listed] = {}
    for count, entry in enumerate(entries, 1):
        if count > MAX_URLS:
            raise UnreadableError(f"The sitemap lists more than {MAX_URLS:,} URLs, which is the limit.")
        if entry:
            kept.setdefault(entry.url, entry)
    return list(kept.values())


def _read_lines(text: str) -> Sitemap | None:
    """One URL a line, perhaps under a title. Prose that mentions an address is no sitemap."""
    urls: list[str] = []
    others = 0
    for line in _LINE.finditer(text):
        if _ABSOLUTE.match(line[0]):
            urls.append(line[0].strip())
        else:
            others += 1
        if len(urls) > MAX_URLS or others > len(urls) + 10:
            break
    if not urls or others > len(urls) + 1:
        return None
    return Sitemap("sitemap", _limited(Listed(url) if url else None for url in map(resolve, urls)))


def _entries(xml: str, kind: Kind, url: str) -> Iterator[Listed | None]:
    source = io.BytesIO(xml.encode(errors="replace"))
    try:
        for _, element in etree.iterparse(source, recover=True, resolve_entities=False, remove_comments=True):
            if _name(element) in _ENTRIES[kind]:
                yield _listed(element, url)
                element.clear()
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"The sitemap's XML is broken at line {error.lineno}.") from error


def _name(element: etree._Element) -> str:
    """Sites get namespaces wrong in every way, so they are ignored."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2].lower()


def _listed(entry: etree._Element, url: str) -> Listed | None:
    fields: dict[str, str] = {}
    for child in entry:
        name, value = _name(child), child.text
        if name == "link" and "href" in child.attrib:
            name, value = child.get("rel", "alternate") + " link", child.get("href")
        if value and (value := value.strip()):
            fields.setdefault(name, value)
    href = fields.get("loc") or fields.get("link") or fields.get("alternate link")
    if not href:
        href = next(filter(_ABSOLUTE.match, (fields.get("guid", ""), entry.text or "")), "").strip()
    base = resolve(entry.base, url) if entry.base else url
    if not href or not (target := resolve(href, base)):
        return None
    dates = (read_date(fields[name]) for name in _DATES if name in fields)
    return Listed(target, next(filter(None, dates), None))
