"""The value of `daterange:`."""

import math
import re
from datetime import UTC, datetime, timedelta

_DAY = 86400
_JULIAN_EPOCH = 2440588  # 1 January 1970
_DATE = r"\d{7,8}|\d{4}(?:[-/]\d\d?){0,2}"
_RANGE = re.compile(rf"({_DATE})?(?:(\.\.+|[-–,:]|to)({_DATE})?)?", re.ASCII)


def span_of(text: str) -> tuple[float, float]:
    """The first moment of `FROM..TO` and the one after its last, in UTC; an empty span if it is no range.

    Each end is a year, a month, a day or a Julian day number, and may be left out. One date is a range too.
    """
    found = _RANGE.fullmatch(text)
    if not found or not (found[1] or found[3]):
        return 0, 0
    first, last = found[1], found[3] if found[2] else found[1]
    try:
        return _period(first)[0] if first else -math.inf, _period(last)[1] if last else math.inf
    except (ValueError, OverflowError):
        return 0, 0


def _period(date: str) -> tuple[float, float]:
    if date.isdigit() and len(date) == 7:
        start = (int(date) - _JULIAN_EPOCH) * _DAY
        return start, start + _DAY
    parts = [date[:4], date[4:6], date[6:]] if date.isdigit() and len(date) == 8 else re.split("[-/]", date)
    year, month, day = [*map(int, parts), 1, 1][:3]
    first = datetime(year, month, day, tzinfo=UTC)
    after = first + timedelta(days=(366, 31, 1)[len(parts) - 1])
    return first.timestamp(), (after if len(parts) == 3 else after.replace(day=1)).timestamp()
