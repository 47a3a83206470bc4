import time

from tests.corpora import ended, take
from tests.redis_server import RedisServer
from tests.sites import tree
from tests.web.visitors import serving
from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.frontier.entries import Entry, HostRecord
from webmine.store import open_store
from webmine.store.interface import Batch
from webmine.web.charts import timeline


def test_the_counts_are_the_crawl_s_and_each_leads_to_its_urls(garden, visitor):
    answer = visitor.get("/dashboard")
    tiles = dict(zip(answer.all(".tile span"), answer.all(".tile strong"), strict=True))
    assert {name.lower(): int(count) for name, count in tiles.items() if count != "0"} == garden.crawl.states
    assert answer.one("#state .badge") == "Finished"
    [robots] = [link for link in answer.links(".rows a") if "robots" in link]
    assert [url.rpartition("/")[2] for url in visitor.get(robots).all(".rows .url")] == ["private"]


def test_hosts_show_their_pace_robots_status_and_errors_with_the_troubled_first(tmp_path):
    folder = Folder(tmp_path)
    busy = HostRecord("busy.test:443", gap=1.5, fetch_seconds=0.3, answers=1200, robots="read")
    ill = HostRecord(
        "ill.test:80", errors=3, robots="unreadable", rest_until=time.time() + 630, rest_reason="503."
    )
    with open_store(folder) as store, Corpus(folder) as corpus:
        store.commit(
            Batch(offers=[Entry("k", "https://busy.test/next", busy.host, rank=1)], hosts=[busy, ill])
        )
        take(corpus, [ended("https://busy.test/lost", "failed")])
    with serving(folder) as visitor:
        answer, found = visitor.get("/dashboard"), visitor.get("/dashboard", host=" BUSY")
    assert answer.all(".hosts tbody") == [
        "ill.test:80 resting 0 0 0 ms 0 s 0 3 unreadable 503. It wakes in 10 minutes.",
        "busy.test:443 1 1,200 300 ms 1.5 s 1 0 read",
    ]
    assert found.all(".hosts tbody th") == ["busy.test:443"]
    assert answer.one("#state .badge") == "Stopped"
    assert answer.all("#queue .lines li") == ["busy.test/next"]


def test_a_crawl_of_days_has_a_chart_of_its_latest_hour_and_one_of_it_all(tmp_path):
    now = time.time()
    with Corpus(Folder(tmp_path)) as corpus:
        for ago in (3 * 86400, 86400, 5, 0):
            take(corpus, [ended(f"http://a.test/{ago}", "failed", now - ago)])
    with serving(Folder(tmp_path)) as visitor:
        answer = visitor.get("/dashboard")
    assert [len(answer.all(f"figure:nth-child({n}) rect")) >= 2 for n in (1, 2)] == [True, True]
    assert [text.partition(" ·")[0] for text in answer.all("figcaption span")] == [
        "Each bar is 1 second",
        "Each bar is 2 hours",
    ]


def test_bars_add_up_and_stay_inside_the_chart():
    for span in (0, 63, 64, 3600, 86400 * 400, 86400 * 4000):
        events = [(1_700_000_000 + span * n // 499, "ab"[n % 2], n + 1) for n in range(500)]
        blocks = timeline(events, "ab").blocks
        assert sum(block.count for block in blocks) == sum(count for *_, count in events)
        assert all(0 <= it.x <= 100 - it.width and -1e-9 <= it.y <= 100.001 - it.height for it in blocks)


def test_a_fleet_shows_its_workers_and_says_when_redis_is_away(web, crawl, tmp_path):
    with RedisServer(tmp_path / "redis") as redis:
        crawl.settings["REDIS_URL"] = redis.url
        crawl(web.host(tree(5)))
        with serving(crawl.folder) as visitor, open_store(crawl.folder) as worker:
            assert "webmine index --follow" in visitor.get("/dashboard").one("#overview")
            crawl.webmine("index")
            worker.lease("Waiting for the indexer.")
            answer = visitor.get("/dashboard")
            assert answer.one("#state .badge") == "Crawling"
            assert answer.one(".tile.indexed strong") == "5"
            assert answer.one(".worker dd") == "Waiting for the indexer."
            redis.kill()
            away = visitor.get("/dashboard")
            assert away.status == 503 and "Redis" in away.one("main p:first-of-type")
            assert visitor.get("/api/search", q="page").json()["total"] == 5
