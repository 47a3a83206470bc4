"""Each strategy's harvest in the first tenth of a real manual: python -m benchmarks.focus

A page is on topic if the manual's own table of contents puts it in the topic's chapters; the crawler's score
plays no part. The topics and their thesauri are model-written.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.crawling.runs import kept_in, timed
from benchmarks.manuals import MANUALS, served
from webmine.focus.strategies import DEFAULT_STRATEGY, STRATEGIES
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


def harvest(topic: Topic, seed: str, strategy: str, pages: int) -> float:
    with TemporaryDirectory() as scratch:
        Path(scratch, "topic.txt").write_text(topic.thesaurus.replace(";", "\n"))
        arguments = (f"seeds={seed}", f"thesaurus={scratch}/topic.txt", f"strategy={strategy}")
        # One connection, as at the default pace, without its wait.
        settings = (f"WEBMINE_DIR={scratch}", f"CLOSESPIDER_PAGECOUNT={pages}", "LOG_LEVEL=ERROR")
        settings += ("WEBMINE_PACE=owner", "CONCURRENT_REQUESTS_PER_DOMAIN=1")  # type: ignore[assignment]
        flags = [*(f"-a{it}" for it in arguments), *(f"-s{it}" for it in settings)]
        timed([sys.executable, "-m", "scrapy", "crawl", "focused", *flags])
        paths = [path_of(url).lstrip("/") for url in kept_in(Path(scratch))]
    return sum(topic.holds(MANUALS[topic.manual].resolve() / path) for path in paths) / pages


def report(title: str, topics: tuple[Topic, ...], seeds: dict[str, str]) -> None:
    print(f"{title:<36}{'fetches':>8}{'best':>6}", *(f"{name:>11}" for name in STRATEGIES), "  default / bfs")
    for topic in topics:
        files = list(MANUALS[topic.manual].resolve().rglob("*.html"))
        pages = len(files) // 10
        best = min(sum(map(topic.holds, files)) / (pages or 1), 1)
        shares = {name: harvest(topic, seeds[topic.manual], name, pages) for name in STRATEGIES}
        ratio = f"{shares[DEFAULT_STRATEGY] / shares['bfs']:.1f}×" if shares["bfs"] else "bfs found none"
        print(
            f"{f'{topic.manual}: {topic.name}':<36}{pages:>8}{best:>6.0%}",
            *(f"{share:>11.1%}" for share in shares.values()),
            f"  {ratio} (target {TARGET}×)",
            flush=True,
        )


if __name__ == "__main__":
    with served() as front_pages:
        print(f"Share of on-topic pages in the first tenth of the site. The default is {DEFAULT_STRATEGY}.")
        report("Topics used for tuning", TUNED_ON, front_pages)
        report("Topics held out", HELD_OUT, front_pages)
