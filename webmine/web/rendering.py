"""Templates, and how they spell numbers, times and addresses. Whatever goes into one is escaped."""

import re
import time
from datetime import datetime
from functools import cache
from importlib.resources import files
from itertools import chain, pairwise
from typing import Any
from urllib.parse import unquote, urlencode
from zlib import crc32

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from webmine.records import iso_time

ASSET_TYPES = {
    "base.css": "text/css",
    "search.css": "text/css",
    "figures.css": "text/css",
    "search.js": "text/javascript",
    "live.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}
# Controls, and the marks that make text read backwards, would let an address pass for another.
_DECEIVING = re.compile("[\x00-\x1f\x7f-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069\ufffd]")
_ISO_TIME = re.compile(r"(?<= )\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"), (1, "second"))


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def compile_templates() -> None:
    """Now, rather than while a visitor waits."""
    for name in _environment().list_templates():
        _environment().get_template(name)


@cache
def asset(name: str) -> str:
    return (files("webmine.web") / "static" / name).read_text(encoding="utf-8")


@cache
def asset_link(name: str) -> str:
    """It changes with the content, so a browser may keep the asset for good."""
    return f"/static/{name}?v={crc32(asset(name).encode()):x}"


def link(path: str, **parameters: Any) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value})
    return f"{path}?{query}" if query else path


def readable(url: str) -> str:
    bare = url.partition("://")[2] or url
    decoded = unquote(bare)
    return bare if _DECEIVING.search(decoded) else decoded


def marked(text: str, spans: list[tuple[int, int]]) -> Markup:
    """Spans are in order, and do not overlap."""
    edges = pairwise([0, *chain.from_iterable(spans), len(text)])
    pieces = (text[start:end] for start, end in edges)
    return Markup().join(
        Markup("<mark>{}</mark>").format(it) if at % 2 else it for at, it in enumerate(pieces)
    )


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def compact(number: float) -> str:
    size, suffix = next((it for it in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if number >= it[0]), (1, ""))
    return f"{number / size:.3g}{suffix}"


def duration(seconds: float) -> str:
    size, unit = next((it for it in _UNITS if seconds >= 2 * it[0]), _UNITS[-1])
    return counted(round(seconds / size), unit)


def clock(seconds: float, form: str = "%-d %b %Y, %H:%M %Z") -> str:
    return datetime.fromtimestamp(seconds).astimezone().strftime(form)


def local_times(text: str) -> str:
    """A message from the command line, with its times spelled as the pages spell them."""
    return _ISO_TIME.sub(lambda found: clock(datetime.fromisoformat(found[0]).timestamp()), text)


def moment(seconds: float) -> Markup:
    """As a distance from now; the exact time shows on hover."""
    ahead = seconds - time.time()
    words = (
        "just now" if abs(ahead) < 2 else f"in {duration(ahead)}" if ahead > 0 else f"{duration(-ahead)} ago"
    )
    return Markup('<time datetime="{}" title="{}">{}</time>').format(iso_time(seconds), clock(seconds), words)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("webmine.web"),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        {it.__name__: it for it in (readable, marked, counted, compact, duration, clock, local_times, moment)}
    )
    environment.filters["number"] = "{:,}".format
    environment.globals.update(asset=asset, asset_link=asset_link, link=link, now=time.time)
    return environment
