"""Each strategy's harvest in the first tenth of a real manual: python -m benchmarks.focus

A page is on topic if the manual's own table of contents puts it in the topic's chapters; the crawler's score
plays no part. The topics and their thesauri are model-written.
"""

import re
import sys
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.crawling.runs import timed
from benchmarks.manuals import MANUALS, served
from webmine.focus.strategies import DEFAULT_STRATEGY, STRATEGIES
from webmine.folder import Folder
from webmine.store import open_store
from webmine.urls import path_of

TARGET = 3
_UP = re.compile(r'<a (?=[^>]*accesskey="u")[^>]*href="([^"#]+)', re.IGNORECASE)


@dataclass(frozen=True)
class Topic:
    manual: str
    name: str
    chapters: str  # their front pages, or their folders
    thesaurus: str  # concepts between semicolons

    def holds(self, page: Path) -> bool:
        root = MANUALS[self.manual].resolve()
        while page.is_file():
            if str(page.relative_to(root)).startswith(tuple(self.chapters.split())):
                return True
            up = _UP.search(page.read_text(errors="replace"))
            page = (page.parent / up[1]).resolve() if up else root
        return False


TUNED_ON = (
    Topic(
        "python",
        "networking",
        "library/ipc.html library/internet.html",
        "network, networking, internet; socket; protocol; server, client; HTTP, URL, web;"
        " TCP, UDP, IP address; SSL, TLS; FTP, SMTP, IMAP, POP3, telnet; asynchronous, asyncio; connection",
    ),
    Topic(
        "postgresql",
        "indexes",
        "indexes.html indexam.html btree.html gist.html spgist.html gin.html brin.html hash-index.html",
        "index, indexes, indexing; B-tree, btree; GiST, SP-GiST; GIN, inverted index; BRIN; hash index;"
        " operator class, operator family; access method; index scan",
    ),
    Topic(
        "django",
        "databases",
        "topics/db/ ref/models/ ref/databases",
        "database, SQL; model, ORM; query, queryset; field, column; foreign key, relationship, many-to-many;"
        " transaction; aggregation, aggregate; lookup, filter; manager",
    ),
)
HELD_OUT = (
    Topic(
        "python",
        "testing and debugging",
        "library/development.html library/debug.html",
        "test, testing, unit test, unittest, doctest; mock; debugger, debugging, debug; profiler, profiling;"
        " trace, traceback; breakpoint; assertion; development tools; execution time, timing",
    ),
    Topic(
        "postgresql",
        "replication",
        "backup.html high-availability.html wal.html logical-replication.html logicaldecoding.html"
        " replication-origins.html",
        "replication, replica; standby, failover, high availability; backup, restore, dump; recovery;"
        " write-ahead log, WAL; archiving, archive; publication, subscription; logical decoding; checkpoint",
    ),
    Topic(
        "django",
        "geography",
        "ref/contrib/gis/ _modules/django/contrib/gis/",
        "geographic, geospatial, GIS, GeoDjango; spatial; geometry, polygon; coordinate, latitude, longitude;"
        " projection, SRID; raster; PostGIS, SpatiaLite; GDAL, GEOS; geolocation",
    ),
)


def harvest(topic: Topic, seed: str, strategy: str, pages: int) -> list[int]:
    """How many on-topic pages there were after each fetch."""
    with TemporaryDirectory() as scratch:
        Path(scratch, "topic.txt").write_text(topic.thesaurus.replace(";", "\n"))
        arguments = [f"seeds={seed}", f"thesaurus={scratch}/topic.txt", f"strategy={strategy}"]
        settings = [f"WEBMINE_DIR={scratch}", f"CLOSESPIDER_PAGECOUNT={pages}", "WEBMINE_INDEX=0"]
        # One connection, as at the default pace, without its wait.
        settings += ["WEBMINE_PACE=owner", "CONCURRENT_REQUESTS_PER_DOMAIN=1", "LOG_LEVEL=ERROR"]
        flags = [*(f"-a{it}" for it in arguments), *(f"-s{it}" for it in settings)]
        timed([sys.executable, "-m", "scrapy", "crawl", "focused", *flags])
        with open_store(Folder(Path(scratch))) as store:
            visited = [it for batch in store.scan() for it in batch if it.kind == "page" and it.settled_at]
    root = MANUALS[topic.manual].resolve()
    visited.sort(key=lambda entry: entry.settled_at)
    hits = [topic.holds(root / path_of(entry.url).lstrip("/")) for entry in visited]
    return list(accumulate([*hits, *[False] * pages]))[:pages]


def report(title: str, topics: tuple[Topic, ...], seeds: dict[str, str]) -> None:
    print(f"{title:<32}{'fetches':>8}{'most':>6}", *(f"{name:>11}" for name in STRATEGIES), "  default / bfs")
    areas: dict[str, list[float]] = {name: [] for name in STRATEGIES}
    for topic in topics:
        files = list(MANUALS[topic.manual].resolve().rglob("*.html"))
        pages, wanted = len(files) // 10, sum(map(topic.holds, files))
        shares = {}
        for name in STRATEGIES:
            found = harvest(topic, seeds[topic.manual], name, pages)
            shares[name] = found[-1] / pages
            areas[name].append(sum(found) / sum(min(fetch + 1, wanted) for fetch in range(pages)))
        ratio = f"{shares[DEFAULT_STRATEGY] / shares['bfs']:.1f}×" if shares["bfs"] else "bfs found none"
        print(
            f"{f'{topic.manual}: {topic.name}':<32}{pages:>8}{min(wanted / pages, 1):>6.0%}",
            *(f"{share:>11.1%}" for share in shares.values()),
            f"  {ratio} (target {TARGET}×)",
            flush=True,
        )
    print(f"{'area under the curve, of the ideal':<46}", *(f"{mean(it):>11.1%}" for it in areas.values()))


if __name__ == "__main__":
    with served() as front_pages:
        print(f"Share of on-topic pages in the first tenth of the site. The default is {DEFAULT_STRATEGY}.")
        report("Topics used for tuning", TUNED_ON, front_pages)
        report("Topics held out", HELD_OUT, front_pages)
