import bz2
import csv
import gzip
import io
import json
import lzma
import random
import re
from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import zstandard
from scipy import sparse

from tests.corpora import ended, fetched
from tests.mining.commands import SITE, page
from tests.mining.logs import BROWSER, START, hit, written
from tests.needs import shared
from webmine.mining.usage import files, together


@pytest.fixture
def ratings(webmine, tmp_path):
    def run(lines, *options):
        log = written(tmp_path / "access.log", lines)
        return list(csv.DictReader(io.StringIO(webmine("usage", log, "--out", "-", *options))))

    return run


def items(rows):
    return sorted(row["item"].removeprefix(SITE) for row in rows)


def test_a_rating_counts_the_visits_that_read_a_page_and_half_an_hour_ends_a_visit(ratings):
    lines = [hit("/a", at=at) for at in (3601, 0, 1800)] + [hit("/b", at=day * 86400) for day in range(1, 9)]
    found = {row["item"]: (row["rating"], int(row["timestamp"]) - START) for row in ratings(lines)}
    assert found == {"/a": ("2", 3601), "/b": ("5", 8 * 86400)}


def test_every_line_is_a_view_or_is_counted_as_dropped(webmine, tmp_path):
    lines = [
        *(hit("/a"), hit("/a"), hit("/b", status=304), hit("/c", agent="Mozilla/5.0 (Android; CUBOT X30)")),
        *(hit("/a", agent=agent) for agent in ("Googlebot/2.1", "curl/8.5.0", "NewBot/1", "-")),
        *(hit("/robots.txt", who=7, status=404), hit("/a", who=7, at=9)),
        *(hit(f"/{number}", who=8, at=number) for number in range(120)),
        *(hit("/logo.PNG?v=2"), hit("/x", status=404), hit("/x", status=503), hit("/old", status=301)),
        *(hit("/form", method="POST"), "a line cut sh"),
    ]
    found = webmine.json("usage", written(tmp_path / "access.log", lines))
    dropped = {why: count for why, count in found["dropped"].items() if count}
    assert dropped == {
        **{"robots": 126, "assets": 1, "failed": 2, "redirects": 1},
        **{"not_get": 1, "repeated": 1, "unreadable": 1},
    }
    assert (found["views"], found["lines"]) == (3, len(lines))


REQUEST = '"GET /a?id=7 HTTP/1.1" 200 5'
NGINX = {"remote_addr": "192.0.2.1", "status": "200", "http_user_agent": BROWSER}
SPELLINGS = [
    f'192.0.2.1 - ann lee [14/Nov/2023:23:13:20 +0100] {REQUEST} "-" "{BROWSER}" 0.003\r',
    f'example.com:443 192.0.2.1 - - [14/Nov/2023:22:13:20 +0000] {REQUEST} "a \\"b\\"" "{BROWSER}"',
    f'10.0.0.1 - - [2023-11-14T17:13:20-05:00] {REQUEST} "-" "{BROWSER}" "192.0.2.1, 10.0.0.2"',
    f'\ufeff192.0.2.1 - - [14/Nov/2023:22:13:20 +0000] "GET http://example.com/a?id=7" 200 - "" "{BROWSER}"',
    f"Nov 14 22:13:20 web nginx[812]: {hit('/a?id=7')}",
    f"web-1  | 2023-11-14T22:13:20Z {hit('/a?id=7')}",
    hit("/a?id=7").replace(" - -", ", 10.0.0.1 - -"),
    hit("/a?id=7").replace(" - -", " example.com -"),
    NGINX | {"remote_addr": "192.0.2.1:50123", "time": START, "request": "GET /a?id=7 HTTP/1.1"},
    {"host": "192.0.2.1", "time": START, "path": "/a?id=7", "code": 200, "agent": BROWSER},
    NGINX | {"time_local": "14/Nov/2023:22:13:20 +0000", "request": "GET /a?id=7 HTTP/2.0"},
    NGINX | {"time_iso8601": "2023-11-14T22:13:20+00:00", "request_uri": "/a?id=7", "host": "example.com"},
    NGINX | {"@timestamp": "2023-11-14T22:13:20.25Z", "uri": "/a", "args": "id=7", "status": 200},
    NGINX | {"time": START * 1000, "url": "/a?id=7", "method": "get"},
    {"time": "2023-11-14 22:13:20", "remoteIP": "192.0.2.1", "request": "/a", "query": "?id=7"}
    | {"method": "GET", "status": "200", "userAgent": BROWSER},
    {"ts": START + 0.5, "status": 200}
    | {"request": {"remote_ip": "192.0.2.1", "uri": "/a?id=7", "headers": {"User-Agent": [BROWSER]}}},
    {"StartUTC": "2023-11-14T22:13:20.123456789Z", "ClientHost": "192.0.2.1", "RequestPath": "/a?id=7"}
    | {"DownstreamStatus": 200, "request_User-Agent": BROWSER},
]


@pytest.mark.parametrize("line", SPELLINGS)
def test_one_request_gives_one_rating_however_it_is_logged(ratings, line):
    assert ratings([line if isinstance(line, str) else json.dumps(line)]) == ratings([hit("/a?id=7")])


def test_a_broken_json_line_costs_only_itself(webmine, tmp_path):
    good = json.dumps(NGINX | {"time": START, "request": "GET /a HTTP/1.1"})
    lines = [good[:40], good, "{}", '{"status": [1], "request": {"headers": 3}}', '{"a":' * 5000]
    found = webmine.json("usage", written(tmp_path / "log", lines))
    assert (found["views"], found["dropped"]["unreadable"]) == (1, 4)


def test_the_common_format_has_no_agents_and_needs_none(ratings):
    assert items(ratings([f"2001:db8::1 - - [14/Nov/2023:22:13:20 +0000] {REQUEST}"])) == ["/a?id=7"]


def test_rotation_compression_order_and_overlap_change_nothing(webmine, tmp_path, monkeypatch):
    dice = random.Random(0)
    lines = [hit(f"/{dice.randrange(9)}", dice.randrange(20), dice.randrange(20_000)) for _ in range(400)]
    whole = webmine("usage", written(tmp_path / "whole.log", lines), "--out", "-")
    dice.shuffle(lines)
    (tmp_path / "logs").mkdir()
    for part, pack in enumerate([gzip.compress, bz2.compress, lzma.compress, zstandard.compress]):
        text = ["\n", "\r\n", "\r", "\n\n"][part].join(lines[100 * part : 100 * part + 120])
        (tmp_path / "logs" / f"access.log.{part}").write_bytes(pack(text.encode()))
    monkeypatch.setattr(files, "_BATCH_BYTES", 5000)
    assert webmine("usage", tmp_path / "logs", "--out", "-") == whole


def test_a_pseudonym_lasts_as_long_as_the_folders_private_key(webmine, ratings):
    first = ratings([hit("/a")])[0]["user"]
    assert ratings([hit("/b")])[0]["user"] == first != ratings([hit("/b", who=2)])[0]["user"]
    key = webmine.folder.path / "usage.key"
    assert key.stat().st_mode & 0o777 == 0o600
    key.unlink()
    assert ratings([hit("/a")])[0]["user"] != first


def test_nothing_that_names_a_person_leaves_the_log(ratings):
    paths = [
        "/whois/192.0.2.1",
        "/leave/ann%40example.org",
        "/a?id=7&to=ann@example.org&token=abc&from=10.1.2.3",
    ]
    assert items(ratings(map(hit, paths))) == ["/a?id=7"]


def test_without_a_crawl_sites_in_one_log_stay_apart(ratings):
    lines = [f"{host}:80 {hit('/a')}" for host in ("example.com", "example.org")]
    assert items(ratings(lines)) == ["//example.com/a", "//example.org/a"]
    assert ratings([hit("/a")], "--site", "example.com")[0]["item"] == f"{SITE}/a"


def test_with_a_crawl_items_are_its_urls(webmine, ratings):
    essay = " ".join(f"word{number}" for number in range(100))
    webmine.take(
        *(
            page("/essay", essay),
            page("/essay/print", essay),
            page("/docs/", "Docs"),
            page("/café", "Coffee"),
        ),
        *(page("/item", "All items"), page("/item?id=1", "One item"), page("/secret", "Secret")),
        ended(f"{SITE}/old", "redirected", redirect_to=f"{SITE}/docs/"),
        ended(f"{SITE}/secret", "excluded", cause="forgotten"),
    )
    same = ["/essay/print", "/essay?from=mail", "/docs/index.html", "/old", "/item?utm_source=x&id=1"]
    paths = [*same, "/caf\\xC3\\xA9", "/item?id=2", "/secret", "/never"]
    found = ratings(
        [hit(path, who) for who, path in enumerate(paths)] + [f"example.org:80 {hit('/essay', 99)}"]
    )
    assert items(found) == ["/café", "/docs/", "/docs/", "/essay", "/essay", "/item?id=1"]


def test_a_crawl_of_several_sites_asks_which_one_a_log_is_from(webmine, ratings, tmp_path):
    webmine.take(page("/a", "Ours"), fetched("https://example.org/a", "<p>Theirs</p>"))
    assert ratings([hit("/a")], "--site", "example.org")[0]["item"] == "https://example.org/a"
    assert "--site" in webmine.refusal("usage", tmp_path / "access.log")


def test_clicks_on_the_search_page_are_views(webmine, ratings, tmp_path):
    webmine.take(page("/a", "Found"))
    click = {
        "format": 1,
        "at": START + 0.2,
        "visitor": "f00d",
        "query": "x",
        "url": f"{SITE}/a",
        "position": 1,
    }
    assert items(ratings([json.dumps(click), hit("/a"), hit("/a", 2)])) == ["/a"] * 3
    later = written(tmp_path / "clicks.jsonl", [json.dumps(click | {"format": 2})])
    assert "Upgrade" in webmine.refusal("usage", later)


def test_the_graph_gains_traffic(webmine, ratings):
    webmine.take(
        page("/", "Home", links="<a href=/a>A</a> <a href=/b>B</a>"), page("/a", "A"), page("/b", "B")
    )
    lines = [
        hit("/a", 1, referrer=f"{SITE}/"),
        hit("/a", 1, 5),
        hit("/a", 2, referrer="https://example.org/"),
    ]
    ratings(lines)
    ratings(lines)
    graph = nx.parse_graphml(webmine("export", "graph"))
    assert [graph.nodes[f"{SITE}/a"][name] for name in ("views", "visitors")] == [3, 2]
    assert {target: edge["clicks"] for target, edge in graph[f"{SITE}/"].items()} == {
        f"{SITE}/a": 1,
        f"{SITE}/b": 0,
    }


def test_pages_read_together_have_support_confidence_and_lift(webmine, tmp_path):
    visits = ["ab", "ab", "ab", "a", "b", "b", "c", "c", "c", "ac"]
    lines = [hit(f"/{name}", who) for who, visit in enumerate(visits) for name in visit]
    assert webmine.json("usage", written(tmp_path / "log", lines))["read_together"] == [
        {"page": "/a", "also": "/b", "visits": 3, "support": 0.3, "confidence": 0.6, "lift": 1.2}
    ]


def test_pairs_counted_in_blocks_are_those_counted_one_by_one(monkeypatch):
    monkeypatch.setattr(together, "_PAIRS_AT_ONCE", 50)
    baskets = np.random.default_rng(0).random((80, 15)) < 0.2
    counts = Counter(pair for basket in baskets for pair in combinations(np.flatnonzero(basket), 2))
    rules = together.read_together(sparse.csr_array(baskets.astype(np.int32)), 1000, int)
    found = {tuple(sorted((rule.page, rule.also))): rule.visits for rule in rules}
    assert found == {pair: count for pair, count in counts.items() if count > 1}


@pytest.mark.parametrize("limit", [1, 5, 40])
def test_leaving_rare_pages_uncounted_changes_none_of_the_best_pairs(monkeypatch, limit):
    monkeypatch.setattr(together, "_PAIRS_AT_ONCE", 50)
    dice = np.random.default_rng(0)
    baskets = dice.random((500, 60)) < dice.permutation(0.5 / np.arange(1, 61))
    baskets[:, 59] = baskets[:, 58]  # rare, but always together
    matrix = sparse.csr_array(baskets.astype(np.int32))
    assert together.read_together(matrix, limit, int) == together.read_together(matrix, 10**6, int)[:limit]


def test_a_real_log_is_read_whole_and_no_address_comes_out(webmine, tmp_path):
    found = webmine.json("usage", shared("data/access.log.gz"), "--out", tmp_path / "ratings.csv")
    assert (found["lines"], found["dropped"]["unreadable"]) == (3500, 0)
    assert found["views"] + sum(found["dropped"].values()) == 3500
    text = (tmp_path / "ratings.csv").read_text()
    assert text.count("\n") == found["ratings"] + 1 > 300
    assert not re.search(r"192\.0\.2\.|198\.51\.100\.|203\.0\.113\.|@|\.png,|\.css,", text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"user,item\n1,2\n\xff\n{broken\n", "No line could be read"),
        (gzip.compress(hit("/a").encode())[:-9], "damaged"),
        (hit("/a.css").encode(), "assets 1"),
        (b"x" * (10 << 20), "over 1 MB"),
    ],
    ids=range(5),
)
def test_a_log_that_gives_nothing_says_why_and_spares_the_old_ratings(webmine, tmp_path, content, cause):
    (tmp_path / "log").write_bytes(content)
    old = written(tmp_path / "ratings.csv", ["old"])
    assert cause in webmine.refusal("usage", tmp_path / "log", "--out", old)
    assert old.read_text() == "old\n"


def test_a_log_is_never_overwritten(webmine, tmp_path):
    log = written(tmp_path / "access.log", [hit("/a")])
    assert "another name" in webmine.refusal("usage", log, "--out", log)


def test_a_crawled_page_is_no_asset_whatever_its_ending(webmine, ratings):
    webmine.take(page("/tags/node.js", "Posts on Node"))
    assert items(ratings([hit("/tags/node.js"), hit("/app.js")])) == ["/tags/node.js"]
