"""Where a forgotten page might linger. `crawling/test_crawl.py` shows that it stays out of later crawls."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.crawls import Crawl
from tests.mining.logs import hit, written
from tests.redis_server import redis_server  # noqa: F401
from tests.sites import page
from webmine.mining.topics import saved_topics
from webmine.web.clicks import ClickLog


@pytest.fixture
def site(web):
    return web.host(
        {
            "/": page("home", "/hr/1", "/hr/2", "/tea"),
            "/hr/1": "<title>One</title><p>Zanzibar kettle bonus, zanzibar bonus</p>",
            "/hr/2": "<title>Two</title><p>Zanzibar kettle bonus for zanzibar</p>",
            "/tea": "<title>Tea</title><p>A kettle, and no ebonus</p>",
        }
    )


def test_a_forgotten_page_leaves_the_clicks_and_all_that_was_mined(site, crawl, tmp_path):
    crawl(site)
    clicks = ClickLog(crawl.folder)
    for path in ("/hr/1", "/tea", "/hr/2"):
        clicks.add("f00d", "kettle", site.url(path), 1)
    log = crawl.path / "clicks.jsonl"
    log.write_text(log.read_text()[:-5])  # as a full disk leaves it
    lines = [hit("/hr/1", referrer=site.url("/")), hit("/tea", at=9, referrer=site.url("/hr/1"))]
    crawl.webmine("usage", written(tmp_path / "access.log", lines))
    assert "zanzibar" in crawl.webmine("cluster", "-k", 1).stdout
    crawl.webmine("alerts", "--add", "bonus")
    assert "/hr/1" in crawl.webmine("alerts").stdout

    crawl.webmine("forget", "/hr/")

    assert [json.loads(line)["url"] for line in log.read_text().splitlines() if line.strip()] == [
        site.url("/tea")
    ]
    (topic,) = saved_topics(crawl.folder)
    assert "kettle" in topic.words and not {"zanzibar", "bonus"} & set(topic.words)
    assert b"zanzibar" not in (crawl.path / "mining.sqlite").read_bytes()
    with closing(sqlite3.connect(crawl.path / "mining.sqlite")) as db:
        counts = [
            db.execute(f"SELECT count(*) FROM {it}").fetchone()[0] for it in ("traffic", "clicks", "mentions")
        ]
    assert counts == [1, 0, 0]
    assert "zanzibar" not in crawl.webmine("report", "--out", "-").stdout.lower()
    assert json.loads(crawl.webmine("usage", log, "--json").stdout)["lines"] == 1


def test_a_dry_run_lists_the_pages_and_keeps_them(site, crawl):
    listed = crawl(site).webmine("forget", "/hr/", "--dry-run").stdout
    assert listed.split() == [site.url("/hr/1"), site.url("/hr/2")]
    assert crawl.search("zanzibar").total == 2


def test_a_fleets_pages_are_not_forgotten_without_its_redis(site, crawl, redis_server):  # noqa: F811
    fleet = Crawl(crawl.path, REDIS_URL=redis_server.url)
    fleet(site).webmine("index")
    assert "WEBMINE_REDIS_URL" in crawl.webmine("forget", "/hr/", code=1).stderr
    assert "WEBMINE_REDIS_URL" in crawl.webmine("status").stderr
    assert "removed: 2" in fleet.webmine("forget", "/hr/").stderr
    assert crawl.search("zanzibar").total == 0
