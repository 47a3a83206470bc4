"""What a page says about itself, in its headers and in its `meta` and `link` tags."""

import re
import time
from collections.abc import Mapping

from webmine.content.optouts import refusals
from webmine.content.targets import Targets
from webmine.dates import read_date
from webmine.records import Page

PROMPT_SECONDS = 10  # a slower refresh leaves time to read the page, so it is no redirect
MAX_FEEDS = 20

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_RULES_WITH_VALUES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_AGENT_PREFIX = re.compile(r"\s*([\w*-]+)\s*:(.*)", re.DOTALL)
_RULE = re.compile(r"([\w-]+)(?:\s*:\s*[\w-]*)?")
_EXPIRY = re.compile(r"unavailable_after\s*:\s*((?:[a-z]{3,9},)?[^,;]*)")
_LINK_HEADER = re.compile(r"<([^<>]*)>([^<]*)")
_CANONICAL = re.compile(r""";\s*rel\s*=\s*(?:["'][^"']{0,80}?)?\bcanonical\b""", re.IGNORECASE)
_REFRESH = re.compile(
    r"\s*+(?=[\d.])(\d*+)[\d.]*+(?=[\s;,]|\Z)\s*+[;,]?\s*+(?:url\s*+=\s*+)?(.*)", re.I | re.S | re.ASCII
)
_LANGUAGE = re.compile(r"\s*([a-zA-Z]{2,3})(?![a-zA-Z])")

Attributes = Mapping[str, str | None]


class Declarations:
    """Collects them from the headers first and the tags after, and then fills in the page."""

    def __init__(self, headers: Mapping[str, list[str]], agent: str) -> None:
        self._agent = agent.lower()
        self._rules: set[str] = set()
        self._feeds: list[str] = []
        self._canonical = ""
        self._link_headers = headers.get("link", [])
        self._refresh_headers = headers.get("refresh", [])
        self._refresh_tags: list[str] = []
        self._signals = list(headers.get("content-signal", []))
        self._reservation = (headers.get("tdm-reservation") or [""])[-1]
        self.language = (headers.get("content-language") or [""])[0]
        for line in headers.get("x-robots-tag", []):
            self._add_rules(self._meant_for_us(line.lower()))

    def add_meta(self, attributes: Attributes) -> None:
        name = (attributes.get("name") or attributes.get("http-equiv") or "").strip().lower()
        content = attributes.get("content") or ""
        if name in ("robots", "x-robots-tag", self._agent):
            self._add_rules(content.lower())
        elif name == "refresh" and attributes.get("http-equiv"):
            self._refresh_tags.append(content)
        elif name == "tdm-reservation":
            self._reservation = content
        elif name == "content-signal":
            self._signals.append(content)
        elif name == "content-language":
            self.language = content

    def add_link(self, attributes: Attributes) -> None:
        relations = (attributes.get("rel") or "").lower().split()
        href = attributes.get("href") or ""
        if "canonical" in relations:
            self._canonical = self._canonical or href
        elif "alternate" in relations and (attributes.get("type") or "").lower().startswith(_FEED_TYPES):
            self._feeds.append(href)

    def apply(self, page: Page, targets: Targets) -> None:
        rules = self._rules
        page.noindex = not rules.isdisjoint(("noindex", "none"))
        page.expires = "unavailable_after" in rules
        page.noarchive = not rules.isdisjoint(("noarchive", "nocache"))
        if rules.isdisjoint(("nofollow", "none")):
            feeds = dict.fromkeys(targets.resolve(href) for href in self._feeds if href)
            page.feeds = [feed for feed in feeds if feed][:MAX_FEEDS]
        else:
            for anchor in page.anchors:
                anchor.nofollow = True
        page.opt_out = ["tdm-reservation"] if self._reservation.strip() == "1" else []
        page.opt_out += sorted(rules & {"noai", "noimageai"}) + refusals(self._signals)
        page.language = language[1].lower() if (language := _LANGUAGE.match(self.language)) else ""
        # <base> has no say in headers.
        from_headers = Targets(targets.url) if self._link_headers or self._refresh_headers else targets
        page.canonical = self._canonical_url(targets, from_headers) or ""
        page.refresh = self._refresh_url(targets, from_headers) or ""

    def _meant_for_us(self, line: str) -> str:
        """In `noarchive, otherbot: noindex, nofollow`, a name holds until the next one."""
        kept, applies = [], True
        for part in line.split(","):
            if (prefix := _AGENT_PREFIX.match(part)) and prefix[1] not in _RULES_WITH_VALUES:
                applies, part = prefix[1] in (self._agent, "robots", "*"), prefix[2]
            if applies:
                kept.append(part)
        return ",".join(kept)

    def _add_rules(self, text: str) -> None:
        self._rules.update(_RULE.findall(text))
        for date in _EXPIRY.findall(text):
            if (expiry := read_date(date)) is not None and expiry < time.time():
                self._rules.add("noindex")

    def _canonical_url(self, from_tags: Targets, from_headers: Targets) -> str | None:
        if self._canonical:
            return from_tags.resolve(self._canonical)
        for href, parameters in _LINK_HEADER.findall(",".join(self._link_headers)):
            if _CANONICAL.search(parameters):
                return from_headers.resolve(href)
        return None

    def _refresh_url(self, from_tags: Targets, from_headers: Targets) -> str | None:
        """The HTML standard's declarative refresh steps: the first valid one counts."""
        for targets, values in ((from_headers, self._refresh_headers), (from_tags, self._refresh_tags)):
            for refresh in filter(None, map(_REFRESH.match, values)):
                seconds, href = refresh.groups()
                if href.startswith(("'", '"')):
                    href = href[1:].partition(href[0])[0]
                target = targets.resolve(href) if href and float(seconds or 0) <= PROMPT_SECONDS else None
                return None if target == targets.url else target
        return None
