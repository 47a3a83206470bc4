"""From requests to people's page views, with a count of all that is dropped on the way."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from webmine.mining.naming import NO_ITEM, CrawledItems, Items
from webmine.mining.usage.files import batches
from webmine.mining.usage.memo import Memo
from webmine.mining.usage.pseudonyms import Pseudonyms
from webmine.mining.usage.requests import requests_in
from webmine.mining.usage.robots import Robots

_ASSET = (
    r"(?i-u)\.(?:css|[mc]?js|map|json|wasm|webmanifest|xml|xsl|rss|atom|png|jpe?g|gif|svg|ico|webp|avif|bmp|tiff?"
    r"|woff2?|[ot]tf|eot|swf|mp[34]|m4[av]|m3u8|webm|og[gv]|wav|mov|zip|t?gz|bz2|xz|tar|7z|jar|deb|rpm|gem|whl"
    r"|exe|msi|dmg|iso)$|/(?:feed|rss|atom)/?$|^/\.well-known/"
)
_PARTS = 16
_NOWHERE = ""


class Views:
    """Four numbers a view, in parts by visitor, so that each part can be sorted on its own."""

    def __init__(self, items: Items, pseudonyms: Pseudonyms) -> None:
        self.lines = 0
        self.dropped = Counter(dict.fromkeys(("robots", "assets", "failed", "unreadable"), 0))
        self._parts: list[list[pl.DataFrame]] = [[] for _ in range(_PARTS)]
        self.robots: set[int] = set()  # those who gave a browser's name, but asked for robots.txt
        self._items, self._pseudonyms, self._robots = items, pseudonyms, Robots()
        self._id_of = Memo(self._look_up, np.uint32)
        paths = pl.Series(items.html_paths() if isinstance(items, CrawledItems) else [], dtype=pl.String)
        self._lookalikes = paths.filter(paths.str.contains(_ASSET)).to_list()  # such as /tags/node.js

    def read(self, path: Path, progress: Callable[[int], None]) -> tuple[int, int]:
        """Take in one log. How many lines it has, and how many of them are requests."""
        lines = understood = 0
        for count, requests in _parsed(path):
            lines += count
            understood += len(requests)
            if len(requests):
                self._keep(self._of_pages(requests))
            progress(self.lines + lines)
        self.lines += lines
        self.dropped["unreadable"] += lines - understood
        return lines, understood

    def item_ids(self) -> pl.Series:
        items = [frame["item"] for part in self._parts for frame in part]
        return pl.concat([pl.Series(dtype=pl.UInt32), *items]).unique()

    def drain(self) -> Iterator[pl.DataFrame]:
        """Each part in turn, which is then let go."""
        while self._parts:
            if frames := self._parts.pop():
                yield pl.concat(frames)

    def _of_pages(self, requests: pl.DataFrame) -> pl.DataFrame:
        status, file = pl.col("status"), pl.col("file")
        requests = self._drop(requests, "robots", pl.lit(self._robots.among(requests["agent"])))
        requests = requests.with_columns(file=pl.col("path").str.splitn("?", 2).struct[0])
        self.robots.update(self._pseudonyms.of(requests.filter(file == "/robots.txt")))
        requests = self._drop(requests, "robots", file == "/robots.txt")
        requests = self._drop(requests, "failed", (status >= 400) | (status < 200))
        requests = self._drop(requests, "assets", file.str.contains(_ASSET) & ~file.is_in(self._lookalikes))
        requests = self._drop(requests, "redirects", (status >= 300) & (status != 304))
        return self._drop(requests, "not_get", pl.col("method").str.to_uppercase() != "GET")

    def _keep(self, requests: pl.DataFrame) -> None:
        if isinstance(self._items, CrawledItems):
            referrers = requests["referrer"].str.extract_groups(r"^https?://(?<host>[^/]+)(?<path>/.*)")
            sources = self._ids(referrers.struct.unnest())
        else:
            own_address = pl.col("path").str.contains(pl.col("client"), literal=True)
            requests = self._drop(requests, "private", own_address & pl.col("client").str.contains("[.:]"))
            sources = pl.zeros(len(requests), pl.UInt32, eager=True)
        requests = requests.with_columns(item=self._ids(requests), source=sources)
        requests = self._drop(requests, self._items.lacking, pl.col("item") == NO_ITEM)
        views = requests.select("at", "item", "source", visitor=self._pseudonyms.of(requests))
        parts = views.with_columns(part=pl.col("visitor") % _PARTS)
        for (part,), frame in parts.partition_by("part", as_dict=True, include_key=False).items():
            self._parts[part].append(frame)

    def _ids(self, places: pl.DataFrame) -> pl.Series:
        names = places.select(pl.concat_str("host", "path", separator="\n").fill_null(_NOWHERE))
        return self._id_of(names.to_series())

    def _look_up(self, names: pl.Series) -> list[int]:
        id_of = self._items.id_of
        return [NO_ITEM if name == _NOWHERE else id_of(*name.split("\n", 1)) for name in names.to_list()]

    def _drop(self, requests: pl.DataFrame, why: str, condition: pl.Expr) -> pl.DataFrame:
        kept = requests.filter(~condition)
        self.dropped[why] += len(requests) - len(kept)
        return kept


def _parsed(path: Path) -> Iterator[tuple[int, pl.DataFrame]]:
    """Each batch's length and requests. Polars parses the next while Python is busy with this one."""
    ahead: deque[Future[tuple[int, pl.DataFrame]]] = deque()
    with ThreadPoolExecutor(1) as parser:
        for batch in batches(path):
            ahead.append(parser.submit(lambda lines: (len(lines), requests_in(lines)), batch))
            if len(ahead) > 1:
                yield ahead.popleft().result()
        yield from (last.result() for last in ahead)
