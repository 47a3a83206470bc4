"""Credentials for intranets. They go only to their own host, and live only in memory."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Self, cast
from urllib.parse import unquote

from ada_url import URL
from scrapy import Request
from scrapy.crawler import Crawler
from w3lib.http import basic_auth_header

from webmine import engine
from webmine.errors import WebmineError
from webmine.urls import host_of, origin_of, site_of, typed_url

Credentials = dict[str, dict[str, str]]  # headers by origin
_HARMLESS = ("Accept", "User-Agent", "From", "Referer", "Cache-Control", "Pragma", "Dnt", "Sec-", "Upgrade-")


def credentials_of(settings: Mapping[str, Any], typed_seeds: Iterable[str]) -> Credentials:
    """From WEBMINE_CREDENTIALS, and from seeds written as https://user:password@host/."""
    given = settings.get("WEBMINE_CREDENTIALS") or os.environ.get("WEBMINE_CREDENTIALS") or {}
    credentials: Credentials = {}
    try:
        for site, headers in (json.loads(given) if isinstance(given, str) else given).items():
            _grant(credentials, site, {name: " ".join(value.split()) for name, value in headers.items()})
    except (ValueError, AttributeError):
        raise WebmineError(
            'WEBMINE_CREDENTIALS must be JSON like {"https://wiki.example": {"Authorization": "Bearer ..."}}.'
        ) from None
    for seed in typed_seeds:
        if (
            "@" in seed
            and typed_url(seed)
            and (url := URL(seed if "://" in seed else f"http://{seed}")).username
        ):
            header = basic_auth_header(unquote(url.username), unquote(url.password), "utf-8").decode()
            _grant(credentials, seed, {"Authorization": header})
    return credentials


def _grant(credentials: Credentials, site: str, headers: dict[str, str]) -> None:
    url = typed_url(site)
    if url is None:
        raise ValueError(site)
    for scheme in {url.partition(":")[0], "https"}:  # up to https, and never down
        credentials.setdefault(f"{scheme}://{site_of(url)}", {}).update(headers)


class CredentialsMiddleware:
    """Any default header but a harmless one may be a credential, so it goes only to hosts that were named."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        defaults = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS")
        self._defaults = {
            name.title(): str(value)
            for name, value in defaults.items()
            if value is not None and not name.title().startswith(_HARMLESS)
        }

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        spider, headers = cast(Any, self._crawler.spider), request.headers
        for name, value in self._defaults.items():
            if headers.get(name) == value.encode():
                del headers[name]
        own = spider.credentials.get(origin_of(request.url), {})
        if spider.names(host_of(request.url)):
            own = self._defaults | own
        else:
            headers.pop("Authorization", None)  # HTTPAUTH_DOMAIN can be every domain
        for name, value in own.items():
            from_jar = headers.get(name) if name.title() == "Cookie" else None
            headers[name] = b"%s; %s" % (value.encode(), from_jar) if from_jar else value
        if visit := engine.visit_of(request):
            has_some = bool(own) or "Authorization" in headers
            visit.host.record.has_credentials |= has_some
            visit.lacks_credentials = visit.host.record.has_credentials and not has_some
