"""Dates as sitemaps, feeds and robots directives spell them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_YEAR_OR_MONTH = re.compile(r"\d{4}(-\d\d)?")


def read_date(text: str) -> float | None:
    """Seconds since 1970, from ISO 8601 or an e-mail style date. Without a zone, it is UTC."""
    text = text.strip()[:64]
    if short := _YEAR_OR_MONTH.fullmatch(text):
        text += "-01" if short[1] else "-01-01"
    for parse, spelling in (
        (datetime.fromisoformat, text.upper().replace("/", "-")),
        (parsedate_to_datetime, text),
        (parsedate_to_datetime, f"{text} 00:00"),
    ):
        with suppress(ValueError, OverflowError):
            moment = parse(spelling)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
