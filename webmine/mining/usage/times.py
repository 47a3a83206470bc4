"""The ways in which logs write a time."""

from collections.abc import Iterator

import polars as pl

_CLF = "%d/%b/%Y:%H:%M:%S%.f"
_ISO = "%Y-%m-%dT%H:%M:%S%.f"


def seconds_of(times: pl.Series) -> pl.Series:
    """Seconds since 1970, or null. A time without a zone is taken as UTC."""
    distinct = times.drop_nulls().unique()
    seconds = pl.repeat(None, len(distinct), dtype=pl.UInt32, eager=True)
    readings = _readings(distinct)
    while seconds.has_nulls() and (reading := next(readings, None)) is not None:
        seconds = seconds.fill_null(reading.cast(pl.UInt32, strict=False))
    return times.replace_strict(distinct, seconds, default=None, return_dtype=pl.UInt32)


def _readings(times: pl.Series) -> Iterator[pl.Series]:
    """The times read in each way, the commonest first."""
    yield _dates(times, f"{_CLF} %z")
    number = times.cast(pl.Float64, strict=False)
    thousands = ((number.log10() - 8) // 3).clip(0)  # milliseconds, microseconds or nanoseconds
    yield number / 1000**thousands
    spelled = times.str.strip_chars("[]").str.replace(r"^(\d{4}-\d\d-\d\d) ", "${1}T")
    for form in (f"{_ISO}%#z", f"{_CLF} %z", _ISO, _CLF):
        yield _dates(spelled, form)


def _dates(times: pl.Series, form: str) -> pl.Series:
    return times.str.to_datetime(form, strict=False, cache=False).dt.epoch("s")
