"""The add-on that gives a spider the frontier and its manners: `ADDONS = {"webmine.addon.Webmine": 0}`."""

import logging
import re
import resource
from collections.abc import Mapping
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.spider import DefaultSpider

from webmine.configuring import MB, set_faults_aside
from webmine.folder import DEFAULT_DIR

VERSION = "0.1"
_MOST_CONNECTIONS = 4096
_HANDLER = "webmine.downloader.handler.Handler"
_LISTENERS = {
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
}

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
    "DOWNLOAD_MAXSIZE": 50 * MB,
    "DOWNLOAD_WARNSIZE": 0,
    "DOWNLOAD_TIMEOUT": 60,
    "RESPONSE_MAX_ACTIVE_SIZE": 200 * MB,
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
        set_faults_aside(settings, DEFAULTS)
        contact = " ".join(settings.get("WEBMINE_CONTACT").split())
        settings.set("USER_AGENT", f"webmine/{VERSION}" + (f" (+{contact})" if contact else ""), "addon")
        settings.set("CONCURRENT_REQUESTS", _connections_allowed(), "addon")
        add_components(settings, COMPONENTS)
        for switch, listener in _LISTENERS.items():
            if not settings.getbool(switch):  # Scrapy would import it, slowly, only to leave it off
                settings["EXTENSIONS_BASE"].pop(listener, None)
        logging.getLogger("scrapy.crawler").addFilter(_hide_password)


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
