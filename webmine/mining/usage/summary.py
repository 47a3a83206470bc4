"""The whole job: logs in; ratings, traffic and a summary out."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

from webmine.corpus import Corpus
from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.mining import findings
from webmine.mining.naming import CrawledItems, Items, LoggedItems, crawled_sites
from webmine.mining.usage.pseudonyms import Pseudonyms
from webmine.mining.usage.tally import Tally
from webmine.mining.usage.together import Rule, read_together
from webmine.mining.usage.views import Views
from webmine.mining.usage.visits import visits_in

_FORMATS = "the common or combined format, or JSON with an address, a time, a request and a status"


@dataclass(frozen=True, slots=True)
class Usage:
    lines: int
    dropped: dict[str, int]  # with `views`, these add up to `lines`
    views: int
    visits: int
    visitors: int
    items: int
    ratings: int
    read_together: list[Rule]


def mine_usage(
    folder: Folder,
    logs: Sequence[Path],
    out: IO[bytes] | None,
    *,
    site: str | None,
    pairs: int,
    warn: Callable[[str], None],
    progress: Callable[[int], None],
) -> Usage:
    with Corpus(folder) if folder.corpus_file.exists() else nullcontext() as corpus:
        items = _items(corpus, site)
        views = Views(items, Pseudonyms(folder))
        counts = [views.read(log, progress) for log in logs]
        tally = Tally(views.item_ids(), items.label)
    robots = pl.Series(list(views.robots), dtype=pl.UInt64)
    for part in views.drain():
        if len(people := visits_in(part, robots, views.dropped)):
            tally.add(people, out)
    if not tally.visitors:
        raise WebmineError(_why_nothing(views, folder))
    for log, (lines, understood) in zip(logs, counts, strict=True):
        if lines > 2 * understood:
            warn(f"{log}: {lines - understood:,} of its {lines:,} lines are not in {_FORMATS}.")
    if isinstance(items, CrawledItems):
        with findings.changing(folder) as db:
            tally.save_traffic(db)
    baskets = tally.baskets()
    return Usage(
        lines=views.lines,
        dropped=dict(views.dropped),
        views=int(tally.views.sum()),
        visits=baskets.shape[0],
        visitors=tally.visitors,
        items=int(np.count_nonzero(tally.views)),
        ratings=int(tally.readers.sum()),
        read_together=read_together(baskets, pairs, tally.labels.item) if pairs else [],
    )


def _items(corpus: Corpus | None, site: str | None) -> Items:
    if corpus and (sites := crawled_sites(corpus)):
        return CrawledItems(corpus, sites, site)
    return LoggedItems(site)


def _why_nothing(views: Views, folder: Folder) -> str:
    if not views.lines:
        return "The logs are empty. Give one that has requests in it."
    if views.dropped["unreadable"] == views.lines:
        return f"No line could be read as a request. Give an access log in {_FORMATS}."
    if views.dropped[CrawledItems.lacking]:
        return (
            f"No page in the logs is in the crawl in {folder.path}. Crawl the site that the logs are from,"
            " or give --dir a new folder to use the logs' own paths."
        )
    counts = ", ".join(f"{why} {count:,}" for why, count in views.dropped.most_common() if count)
    return f"No line is a person's view of a page (dropped: {counts}). Give a longer log."
