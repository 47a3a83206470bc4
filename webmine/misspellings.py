"""Refusing a mistyped setting or argument. Scrapy would ignore it, and crawl with the default."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from webmine.errors import WebmineError

_PREFIX = "WEBMINE_"
_SETTINGS = """
    BACKLOG_MB BUDGET CONTACT CREDENTIALS DIR DNS_SERVERS HOURS INDEX LEASE NAME OPENSEARCH_URL PACE PATIENCE
    PER_ADDRESS PRIVATE_HOSTS REDIS_URL REVISIT_MAX REVISIT_MIN
"""
SETTINGS = [_PREFIX + name for name in _SETTINGS.split()]


def check_settings(names: Iterable[str]) -> None:
    for name in names:
        if name.upper().startswith(_PREFIX) and name not in SETTINGS:
            nearest = get_close_matches(name.upper().removeprefix(_PREFIX), _SETTINGS.split(), n=1)
            advice = f"Did you mean {_PREFIX}{nearest[0]}?" if nearest else "docs/settings.md lists them."
            raise WebmineError(f"There is no setting {name}. {advice}")


def check_arguments(given: Iterable[str], known: Collection[str]) -> None:
    """Any other name passes, as it may be meant for a pipeline or for scrapyd."""
    for name in given:
        if name not in known and (nearest := get_close_matches(name.lower(), known, n=1, cutoff=0.75)):
            raise WebmineError(f"The spider has no argument {name}. Did you mean {nearest[0]}?")
