"""Text to ids, numbers and times. A cell that cannot be read comes back as null."""

import polars as pl

from recommender.errors import InputError

BLANKS = ["na", "n/a", "nan", "null", "none", "-", "--", "–", "—", "?", "\\n", "#n/a", "unrated", "not rated"]
_ISO = ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d", "%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%d %H:%M"]
_SHORT_DATE = r"^(\d{1,2})(?:[-/.]| ) ?(\d{1,2})(?:[-/.]|,) ?(\d{4}|\d{2})\b"
_DAYS_FROM_1900 = 25_569  # to 1970, as spreadsheets count
_TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}


def ids(cells: pl.Series) -> pl.Series:
    """Ids as typed. `="007"` is how an export keeps a spreadsheet from dropping the zeros."""
    if not cells.str.starts_with('="').any():
        return cells
    return cells.str.replace(r'^="(.*)"$', "$1").replace("", None)


def is_blank(cells: pl.Series) -> pl.Series:
    return cells.is_null() | cells.str.to_lowercase().is_in(BLANKS)


def numbers(cells: pl.Series) -> pl.Series:
    """Also 4,5 and "4 stars". Not 1,234, which could be either of two numbers."""
    values = cells.cast(pl.Float64, strict=False)
    if values.null_count() > cells.null_count():
        text = cells.str.replace(r"(?i)\s*(stars?|%)$", "").str.replace("−", "-").str.strip_prefix("'")
        text = text.str.replace(r"^([-+]?\d*),(\d{1,2}|\d{4,})$", "$1.$2")
        values = text.cast(pl.Float64, strict=False)
    return values.to_frame("value").select(pl.when(pl.col("value").abs() < 1e30).then("value")).to_series()


def ratings(cells: pl.Series) -> pl.Series:
    """Numbers; or, in a column without any, 1 and 0 for true and false."""
    values = numbers(cells)
    if values.is_null().all():
        return cells.str.to_lowercase().replace_strict(_TRUTHS, default=None, return_dtype=pl.Float64)
    return values


def seconds(cells: pl.Series, order: str | None, where: str) -> pl.Series:
    """Seconds since 1970, from epoch numbers in any unit or from dates. `order` is the value of --dates."""
    values = cells.cast(pl.Float64, strict=False).fill_nan(None)
    if values.null_count() > cells.null_count():
        values = numbers(cells.str.replace_all(r"[,. \u00a0\u202f'](\d{3})\b", "$1"))
    if values.is_between(19_000_101, 21_001_231).all() and cells.str.contains(r"^\d{4}[01]\d[0-3]\d$").any():
        return cells.str.to_datetime("%Y%m%d", strict=False).dt.epoch("s").cast(pl.Float64)
    if values.is_between(30_000, 60_000).all():
        values = (values - _DAYS_FROM_1900) * 86_400
    for _ in ("milliseconds", "microseconds", "nanoseconds"):
        if (values > 1e11).any():
            values = values.zip_with(values <= 1e11, values / 1000)
    if values.null_count() == cells.null_count():
        return values
    texts = cells.filter(values.is_null()).drop_nulls().unique(maintain_order=True)
    dates = cells.replace_strict(texts, _dates(texts, order, where), default=None, return_dtype=pl.Float64)
    return values.fill_null(dates)


def _dates(texts: pl.Series, order: str | None, where: str) -> pl.Series:
    parts = texts.str.extract_groups(_SHORT_DATE).struct.unnest().cast(pl.Int32)
    first, second = parts[:, 0], parts[:, 1]
    if order is None and (first != second).any():
        day_first, month_first = (first > 12).any(), (second > 12).any()
        if not day_first and not month_first:
            day_first = texts.str.contains(r"^\d+\.\d+\.").any()
        if day_first == month_first:
            example = texts.filter(first != second)[0]
            raise InputError(
                f'{where}: "{example}" could have the day or the month first. '
                "Pass --dates day-first or --dates month-first."
            )
        order = "day-first" if day_first else "month-first"
    iso = texts.str.replace(_SHORT_DATE, "$3-$2-$1" if order == "day-first" else "$3-$1-$2")
    iso = iso.str.replace(r"^([0-6]\d-\d+-\d+( |$))", "20$1").str.replace(r"^([7-9]\d-\d+-\d+( |$))", "19$1")
    iso = (
        iso.str.replace(r"^(\d{4})[-/.](\d+)[-/.](\d+)T?", "$1-$2-$3 ")
        .str.replace(" +", " ")
        .str.strip_chars()
    )
    tried = (pl.first().str.to_datetime(format, strict=False, time_zone="UTC") for format in _ISO)
    found = iso.to_frame().select(pl.coalesce(tried).dt.epoch("ms") / 1000).to_series()
    rest = found.is_null().arg_true()
    return found.scatter(rest, pl.Series([_spelled(text) for text in iso[rest]], dtype=pl.Float64))


def _spelled(text: str) -> float | None:
    """Dates with names in them, such as "Mon Jan 5 2015" or "3:04 PM"."""
    from datetime import UTC, datetime

    from dateutil.parser import parse

    try:
        return parse(text, default=datetime(1970, 1, 1), ignoretz=True).replace(tzinfo=UTC).timestamp()
    except (ValueError, OverflowError):
        return None
