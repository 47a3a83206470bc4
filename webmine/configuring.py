"""Scrapy's settings, checked and read into the worker's `Config`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.frontier.pace import PACES, Hours
from webmine.misspellings import check_settings
from webmine.worker.answers import PAGE_STATUSES, REDIRECTS
from webmine.worker.config import Config

MB = 2**20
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
_FAULT = "fault_for_webmine"


def set_faults_aside(settings: BaseSettings, defaults: Mapping[str, Any]) -> None:
    """Scrapy starts on a default, and `config_of` then ends the crawl with one line."""
    for (getter, wanted), names in _READ_AS.items():
        for name in (it for it in names.split() if settings[it] is not None):
            try:
                is_sound = 0 <= getattr(settings, getter)(name) < float("inf")
            except (ValueError, TypeError):
                is_sound = False
            if not is_sound:
                settings.set(_FAULT, f"{name} is {settings[name]!r}. Give {wanted}.", "addon")
                usual = defaults.get(name, getattr(default_settings, name, 0))
                settings.set(name, usual, settings.getpriority(name) or 0)


def config_of(settings: BaseSettings, keeps_pages: bool) -> Config:
    check_settings(settings)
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
        backlog_bytes=int(number(settings, "WEBMINE_BACKLOG_MB", default=backlog, least=0.001) * MB),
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
