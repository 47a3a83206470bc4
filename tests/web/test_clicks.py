import json
import time

import pytest

from webmine.folder import Folder
from webmine.web import clicks


@pytest.fixture
def logged(garden):
    path = garden.crawl.path / "clicks.jsonl"
    path.write_text("")
    return lambda: [json.loads(line) for line in path.read_text().splitlines()]


def test_a_click_is_logged_without_an_address(garden, visitor, logged):
    results = visitor.get("/", q="compost", page=2)
    answer = visitor.get(results.links(".hit h2 a")[2])
    [click] = logged()
    assert answer.status == 303
    assert click == {
        "format": 1,
        "at": pytest.approx(time.time(), abs=60),
        "visitor": answer.headers["Set-Cookie"].split(";")[0].partition("=")[2],
        "query": "compost",
        "url": answer.headers["Location"],
        "position": 13,
    }


def test_a_visitor_keeps_only_a_token_of_the_server_s_kind(garden, visitor, logged):
    for token in ("a" * 32, "alice@example.org"):
        visitor.get("/go", url=garden.home.url("/roses"), headers={"Cookie": f"webmine_visitor={token}"})
    kept, replaced = (click["visitor"] for click in logged())
    assert kept == "a" * 32
    assert len(replaced) == 32 and "alice" not in replaced


def test_a_click_leads_only_to_an_indexed_url(garden, visitor, logged):
    home, outside = garden.home, garden.outside
    refused = [home.url(path) for path in ("/nowhere", "/private", "/hop/1", "/roses/again", "/roses?x=1")]
    for url in (*refused, outside.url(), "javascript:alert(1)", "//127.0.0.1/", ""):
        answer = visitor.get("/go", url=url)
        assert (answer.status, answer.headers["Location"]) == (404, None)
    assert logged() == []
    respelled = visitor.get("/go", url=home.url("/roses?utm_source=x#part"))
    assert respelled.headers["Location"] == home.url("/roses")


@pytest.mark.parametrize(
    "how",
    [
        {"method": "HEAD"},
        {"headers": {"Sec-Purpose": "prefetch"}},
        {"headers": {"Sec-Fetch-Site": "cross-site"}},
    ],
)
def test_what_is_no_click_on_a_result_is_not_logged(garden, visitor, logged, how):
    assert visitor.get("/go", url=garden.home.url("/roses"), **how).status == 303
    assert logged() == []


def test_usage_reads_the_log(garden, visitor, logged, tmp_path):
    visitor.get("/go", url=garden.home.url("/roses"), q='roses\n"red"')
    garden.crawl.webmine("usage", garden.crawl.path / "clicks.jsonl", "--out", tmp_path / "ratings.csv")
    assert garden.home.url("/roses") in (tmp_path / "ratings.csv").read_text()


def test_a_full_or_unwritable_log_is_reported_once(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(clicks, "MOST_BYTES", 10)
    for folder in (Folder(tmp_path), Folder(tmp_path / "absent")):
        log = clicks.ClickLog(folder)
        for _ in range(3):
            log.add("token", "query", "http://a.test/", 1)
    full, unwritable = caplog.messages
    assert "limit" in full and "No such file" in unwritable
    assert len((tmp_path / "clicks.jsonl").read_text().splitlines()) == 1
