"""The add-on that gives a spider the frontier and its manners: `ADDONS = {"webmine.addon.Webmine": 0}`."""

import logging
import re
import resource
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings
from scrapy.utils.spider import DefaultSpider

from webmine.errors import WebmineError
from webmine.folder import DEFAULT_DIR, Folder
from webmine.frontier.pace import PACES, Hours
from webmine.worker.answers import PAGE_STATUSES, REDIRECTS
from webmine.worker.config import Config

VERSION = "0.1"
_MB = 2**20
_MOST_CONNECTIONS = 4096
_HANDLER = "webmine.downloader.handler.Handler"
_LISTENERS = {
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
}
# Scrapy reads these as it starts, and a bad value would end it with a traceback.
_READ_AS = {
    ("getint", "a whole number, 0 or more"): (
        "CLOSESPIDER_PAGECOUNT CLOSESPIDER_ITEMCOUNT CLOSESPIDER_ERRORCOUNT CONCURRENT_REQUESTS"
        " CONCURRENT_REQUESTS_PER_DOMAIN DEPTH_LIMIT DOWNLOAD_MAXSIZE DOWNLOAD_WARNSIZE"
        " RESPONSE_MAX_ACTIVE_SIZE RETRY_TIMES URLLENGTH_LIMIT"
    ),
    ("getfloat", "a number, 0 or more"): "CLOSESPIDER_TIMEOUT DOWNLOAD_DELAY DOWNLOAD_TIMEOUT",
    ("getbool", "true or false"): (
        "DOWNLOAD_VERIFY_CERTIFICATES METAREFRESH_ENABLED REDIRECT_ENABLED REMOTE_CONTROL_ENABLED"
        " RETRY_ENABLED ROBOTSTXT_OBEY TELNETCONSOLE_ENABLED WEBMINE_INDEX"
    ),
}
_FAULT = "webmine_fault"

DEFAULTS = {
    "WEBMINE_DIR": DEFAULT_DIR,
    "WEBMINE_PACE": "polite",
    "WEBMINE_CONTACT": "",
    "WEBMINE_HOURS": "",
    "WEBMINE_PATIENCE": 60,
    "WEBMINE_PRIVATE_HOSTS": [],
    "WEBMINE_DNS_SERVERS": [],
    "SCHEDULER": "webmine.scheduler.Scheduler",
    "DOWNLOADER": "webmine.downloader.downloader.Downloader",
    "ROBOTSTXT_OBEY": True,
    "ROBOTSTXT_USER_AGENT": "webmine",
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_MAXSIZE": 50 * _MB,
    "DOWNLOAD_WARNSIZE": 0,
    "DOWNLOAD_TIMEOUT": 60,
    "RESPONSE_MAX_ACTIVE_SIZE": 200 * _MB,
    "HTTPCACHE_IGNORE_HTTP_CODES": [408, 429, 500, 502, 503, 504],
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}
COMPONENTS: dict[str, dict[str, Any]] = {
    "DOWNLOAD_HANDLERS": {"http": _HANDLER, "https": _HANDLER}
    | dict.fromkeys(("file", "data", "ftp", "ftps", "s3")),
    "DOWNLOADER_MIDDLEWARES": {
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "webmine.middlewares.robots.RobotsMiddleware": 100,
        "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
        "webmine.middlewares.cookies.CookiesMiddleware": 700,
    },
    "EXTENSIONS": {
        "scrapy.extensions.throttle.AutoThrottle": None,
        "scrapy.extensions.closespider.CloseSpider": None,
        "webmine.closing.PageLimit": 0,
    },
}


class Webmine:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if crawler.spidercls is DefaultSpider:  # `scrapy shell` and `scrapy fetch`, which crawl nothing
            raise NotConfigured
        return cls()

    def update_settings(self, settings: BaseSettings) -> None:
        settings.update(DEFAULTS, priority="addon")
        _set_faults_aside(settings)
        contact = " ".join(settings.get("WEBMINE_CONTACT").split())
        settings.set("USER_AGENT", f"webmine/{VERSION}" + (f" (+{contact})" if contact else ""), "addon")
        settings.set("CONCURRENT_REQUESTS", _connections_allowed(), "addon")
        add_components(settings, COMPONENTS)
        for switch, listener in _LISTENERS.items():
            if not settings.getbool(switch):  # Scrapy would import it, slowly, only to leave it off
                settings["EXTENSIONS_BASE"].pop(listener, None)
        logging.getLogger("scrapy.crawler").addFilter(_hide_password)


def _set_faults_aside(settings: BaseSettings) -> None:
    """Scrapy starts on a default, and `config_of` then ends the crawl with one line."""
    for (getter, wanted), names in _READ_AS.items():
        for name in (it for it in names.split() if settings[it] is not None):
            try:
                is_sound = 0 <= getattr(settings, getter)(name) < float("inf")
            except (ValueError, TypeError):
                is_sound = False
            if not is_sound:
                settings.set(_FAULT, f"{name} is {settings[name]!r}. Give {wanted}.", "addon")
                usual = DEFAULTS.get(name, getattr(default_settings, name, 0))
                settings.set(name, usual, settings.getpriority(name) or 0)


def add_components(settings: BaseSettings, components: Mapping[str, Mapping[str, Any]]) -> None:
    """Below the user's own, even where `-s` has replaced a whole setting."""
    for name, ours in components.items():
        priority = max(settings.getpriority(name) or 0, SETTINGS_PRIORITIES["project"])
        settings.set(name, {**ours, **settings.getdict(name)}, priority)


def _connections_allowed() -> int:
    """Idle connections and files need descriptors too, so a quarter of them."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 4 * _MOST_CONNECTIONS if hard == resource.RLIM_INFINITY else min(4 * _MOST_CONNECTIONS, hard)
    if 0 <= soft < wanted:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        except (ValueError, OSError):  # macOS has a lower ceiling than it reports
            wanted = soft
    return wanted // 4


def _hide_password(record: logging.LogRecord) -> bool:
    """Scrapy logs the settings that differ from its own, HTTPAUTH_PASS among them."""
    if isinstance(record.args, dict) and "settings" in record.args:
        hidden = re.sub(r"(_PASS(?:WORD)?': ).*(?:\n {2,}.*)*", r"\1'***',", str(record.args["settings"]))
        record.args = {"settings": hidden}
    return True


def config_of(settings: BaseSettings, keeps_pages: bool) -> Config:
    if settings[_FAULT]:
        raise WebmineError(settings[_FAULT])
    name = str(settings["WEBMINE_PACE"]).lower()
    if name not in PACES:
        raise WebmineError(f"There is no pace {name!r}. Choose one of {', '.join(PACES)}.")
    pace = PACES[name]
    if _is_given(settings, "DOWNLOAD_DELAY"):
        least = number(settings, "DOWNLOAD_DELAY")
        pace = replace(pace, least=least, connections=1 if least else pace.connections)
    if _is_given(settings, "CONCURRENT_REQUESTS_PER_DOMAIN"):
        connections = int(number(settings, "CONCURRENT_REQUESTS_PER_DOMAIN", least=1))
        pace = replace(
            pace, connections=connections, per_address=pace.per_address and max(pace.per_address, connections)
        )
    if "WEBMINE_PER_ADDRESS" in settings:
        pace = replace(pace, per_address=int(number(settings, "WEBMINE_PER_ADDRESS")))
    backlog = 1024 if Folder.of(settings).redis_url else 128
    return Config(
        pace=pace,
        agent=settings["ROBOTSTXT_USER_AGENT"] or "webmine",
        obeys_robots=settings.getbool("ROBOTSTXT_OBEY"),
        keeps_pages=keeps_pages,
        hours=Hours.parse(settings["WEBMINE_HOURS"]) if settings["WEBMINE_HOURS"] else None,
        patience=max(number(settings, "WEBMINE_PATIENCE"), pace.least + 1),
        attempts=1 + int(number(settings, "RETRY_TIMES")) * settings.getbool("RETRY_ENABLED"),
        unfollowed=_unfollowed(settings),
        url_length=int(number(settings, "URLLENGTH_LIMIT")),
        backlog_bytes=int(number(settings, "WEBMINE_BACKLOG_MB", default=backlog, least=0.001) * _MB),
    )


def _unfollowed(settings: BaseSettings) -> frozenset[int]:
    kinds = {"REDIRECT_ENABLED": REDIRECTS, "METAREFRESH_ENABLED": PAGE_STATUSES}
    return frozenset(status for name in kinds if not settings.getbool(name) for status in kinds[name])


def number(settings: BaseSettings, name: str, *, default: float = 0, least: float = 0) -> float:
    try:
        value = settings.getfloat(name, default)
    except ValueError:
        value = float("nan")
    if not least <= value < float("inf"):
        raise WebmineError(f"{name} is {settings[name]!r}. Give a number, {least:g} or more.")
    return value


def _is_given(settings: BaseSettings, name: str) -> bool:
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["command"]
