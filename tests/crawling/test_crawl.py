"""The main job: from a seed to a searchable site."""

import json
import re
import subprocess
import sys

import pytest
from scrapy.settings import default_settings

from tests.content.test_documents import PDF
from tests.crawls import ROOT, wait_until
from tests.sites import Reply, page, prose, redirect, tree

DOCUMENTED = set(re.findall(r"[A-Z]+_[A-Z_]+", "".join(it.read_text() for it in ROOT.glob("docs/*.md"))))


def test_a_page_is_found_by_its_words_and_by_those_that_others_link_to_it_with(web, crawl, tmp_path):
    site = web.host(
        {
            "/": '<title>Home</title><p>Welcome. <a href="/a">learn data science</a> <a href="/b">more</a>',
            "/a": "<title>First</title><p>Lesson one",
            "/b": f'<p>{prose(1)} <a href="/">back to the lobby</a> <a href="/copy?flag&b=1&a=2">x</a>',
            "/copy": Reply(
                "<title>Café</title><p>Déjà vu".encode("cp1252"), type="text/html; charset=latin1"
            ),
        }
    )
    feed = tmp_path / "pages.jsonl"
    crawl(site, FEEDS=json.dumps({str(feed): {"format": "jsonlines", "mode": "overwrite"}}))
    assert crawl.search("inanchor:science").urls == [site.url("/a")]
    assert crawl.search("inanchor:lobby").urls == [site.url("/")]
    assert sorted(site.paths) == ["/", "/a", "/b", "/copy?flag&b=1&a=2"]
    items = {item["title"]: item for item in map(json.loads, feed.read_text().splitlines())}
    assert items["Café"]["text"] == "Déjà vu"
    assert set(items["Café"]) <= set(crawl.export("pages")[0])
    assert json.loads(crawl.webmine("status", "--json").stdout)["states"]["indexed"] == 4
    assert json.loads(crawl.webmine("why", site.url("/a#top"), "--json").stdout)["state"] == "indexed"


def test_pdf_and_plain_text_are_searchable_and_a_pdfs_links_are_followed(web, crawl):
    pages = {
        "/tables.pdf": Reply(PDF, type="application/octet-stream"),
        "/tides": Reply("Spring tide at noon", type="text/plain"),
    }
    site = web.host(pages | {"/": page("home", "/tables.pdf")})
    crawl(site)
    assert crawl.search("tide filetype:pdf").urls == [site.url("/tables.pdf")]
    assert crawl.search("noon").urls == [site.url("/tides")]


def test_a_second_run_fetches_nothing_twice_and_new_seeds_extend_the_crawl(web, crawl):
    first, second = web.host(tree(12)), web.host(tree(2, "other"))
    crawl(first, CLOSESPIDER_PAGECOUNT=5)
    assert len(first.paths) == crawl.states["indexed"] == 5
    crawl(first, second)
    assert len(first.log) == len({hit.path for hit in first.log})
    assert crawl.states == {"indexed": 14}


def test_changed_filters_judge_known_urls_again_without_fetching_them_twice(web, crawl):
    elsewhere = web.host(tree(1))
    site = web.host(
        {"/": page("home", "/a", "/b", elsewhere.url()), "/a": page("alpha", "/c"), "/b": page("beta")}
    )
    site.pages["/c"] = page("gamma")
    crawl(site, deny="/b$", depth=1)
    assert "deny pattern" in crawl.why(site.url("/b")).reason
    assert "depth" in crawl.why(site.url("/c")).reason
    assert "scope" in crawl.why(elsewhere.url()).reason
    crawl(site, deny="/a$")
    assert (crawl.search("alpha").urls, crawl.search("beta").urls) == ([], [site.url("/b")])
    crawl(site)
    assert crawl.search("alpha").urls == [site.url("/a")]
    assert sorted(site.paths) == ["/", "/a", "/b", "/c"]
    assert elsewhere.log == []


def test_a_seeds_redirect_moves_the_scope(web, crawl):
    new = web.host(tree(4), address="127.0.0.1")
    old = web.host({path: redirect(new.url(path), 301) for path in ("/", "/robots.txt")}, address="127.0.0.1")
    crawl(old.origin.removeprefix("http://"))
    assert crawl.states == {"indexed": 4, "redirected": 1}


def test_why_explains_every_url_that_was_not_indexed(web, crawl):
    long = "/" + "x" * 3000
    pages = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /closed", type="text/plain"),
        "/same": page("one"),
        "/same/too": page("one"),
        "/moved": redirect("/same"),
        "/gone": Reply(status=410),
        "/broken": Reply(status=500),
        "/noindex": '<meta name="robots" content="noindex"><p>Hidden',
        "/image": Reply(b"GIF89a", type="image/gif"),
        "/json-404": Reply("{}", 404, type="application/json"),
        "/app": '<div id="root"></div><script src="app.js"></script>',
        "/loop": redirect("/loop2"),
        "/loop2": redirect("/loop"),
        "/ping": redirect("/pong", 301),
        "/pong": redirect("/ping", 301),
        "/mail": redirect("mailto:someone@example.com"),
    }
    expected = {
        "/closed": ("excluded", "robots.txt"),
        "/same/too": ("duplicate", "/same"),
        "/moved": ("redirected", "/same"),
        "/gone": ("gone", "410"),
        "/missing": ("failed", "404"),
        "/json-404": ("failed", "404"),
        "/broken": ("failed", "500"),
        "/noindex": ("excluded", "noindex"),
        "/image": ("excluded", "image/gif"),
        "/app": ("excluded", "JavaScript"),
        "/loop": ("failed", "loop"),
        "/ping": ("redirected", "loop"),
        "/pong": ("redirected", "loop"),
        "/mail": ("failed", "not to a web address"),
        long: ("failed", "length"),
    }
    site = web.host(pages | {"/": page("home", *expected) + '<a rel="nofollow" href="/ad">ad</a>'})
    crawl(site)
    for path, (state, words) in (
        expected | {"/ad": ("excluded", "nofollow"), "/never": ("unknown", "")}
    ).items():
        found = crawl.why(site.url(path))
        assert (path, found.state, words in found.reason) == (path, state, True), found.reason
    assert not {"/closed", "/ad", long} & set(site.paths)
    assert site.paths.count("/broken") == 3


def test_forgotten_pages_leave_and_stay_out(web, crawl):
    site = web.host({"/": page("home", "/hr/pay?y=1", "/b"), "/hr/pay": page("salaries"), "/b": page("beta")})
    crawl(site)
    crawl.webmine("forget", site.url("/hr/pay?y=1"))
    assert crawl.search("salaries").urls == []
    assert site.url("/hr/pay?y=1") not in [row["url"] for row in crawl.export("pages")]
    crawl(site, site.url("/hr/pay?y=1")).refresh()
    assert site.paths.count("/hr/pay?y=1") == 1
    assert "forget" in crawl.why(site.url("/hr/pay?y=1")).reason
    crawl.webmine("forget", "--undo", site.url("/hr/pay?y=1"))
    assert crawl(site).search("salaries").urls == [site.url("/hr/pay?y=1")]


def test_forgetting_can_be_undone_at_once(web, crawl):
    site = web.host({"/": page("home", "/pay"), "/pay": page("salaries")})
    crawl(site).webmine("forget", "/pay")
    crawl.webmine("forget", "--undo", "/pay")
    assert crawl(site).search("salaries").urls == [site.url("/pay")]


def test_a_second_crawl_in_a_folder_in_use_is_refused(web, crawl):
    site = web.host(tree(1))
    site.holds = lambda: True
    crawl.start(site, DOWNLOAD_TIMEOUT=3600)
    wait_until(lambda: site.log)
    assert "Another crawl is using" in crawl(site, code=1).log


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "No seeds"),
        (["ftp://example.com/"], "not a web address"),
        (["127.0.0.1:1", "--pace", "fast"], "polite, gentle, owner"),
        (["127.0.0.1:1", "--scope", "site"], "host, prefix, domain, web"),
        (["127.0.0.1:1", "--deny", "*.pdf"], "regular expression"),
        (["127.0.0.1:1", "-s", "DOWNLOAD_DELAY=slow"], "DOWNLOAD_DELAY"),
        (["127.0.0.1:1", "-s", "DOWNLOAD_TIMEOUT=long"], "DOWNLOAD_TIMEOUT"),
        (["--seeds-file", "none.txt"], "none.txt"),
        (["--max-pages", "many"], "--max-pages"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing_behind(crawl, arguments, words):
    [line] = crawl.webmine("crawl", *arguments, code=2 if "many" in arguments else 1).stderr.splitlines()
    assert words in line
    assert not crawl.path.exists()


@pytest.mark.parametrize(
    "settings",
    [
        {"DOWNLOAD_MAXSIZE": "50MB"},
        {"CLOSESPIDER_PAGECOUNT": "1.5"},
        {"ROBOTSTXT_OBEY": "no"},
        {
            name: "x"
            for name in DOCUMENTED
            if type(getattr(default_settings, name, None)) in (int, float, bool)
        },
    ],
    ids=["unit", "fraction", "switch", "all in the docs"],
)
def test_a_scrapy_setting_that_cannot_be_read_gets_one_line(crawl, settings):
    [line] = crawl("127.0.0.1:1", LOG_LEVEL="WARNING", code=1, **settings).log.splitlines()
    assert any(f"{name} is '{value}'. Give " in line for name, value in settings.items())
    assert not crawl.path.exists()


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "robots.txt"),
        (
            {"/": redirect("/app"), "/app": '<div id="app"></div><script src="main.js"></script>'},
            "JavaScript",
        ),
    ],
)
def test_when_nothing_could_be_indexed_the_command_fails_and_names_the_cause(web, crawl, pages, cause):
    assert (
        cause
        in crawl.webmine("crawl", web.host(pages).url(), "--pace", "owner", code=1).stderr.splitlines()[-1]
    )


def test_a_pipeline_that_fails_or_drops_is_the_pages_outcome(web, crawl):
    site = web.host({"/": page("home", "/bug", "/junk"), "/bug": page("bug"), "/junk": page("junk")})
    command = crawl.command(site, ITEM_PIPELINES=json.dumps({f"{__name__}.Fussy": 300}))
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    assert crawl.states == {"indexed": 1, "excluded": 1, "failed": 1}
    assert "ZeroDivisionError" in crawl.why(site.url("/bug")).reason


class Fussy:
    def process_item(self, item):
        from scrapy.exceptions import DropItem

        if item["title"] == "junk":
            raise DropItem("junk")
        return 1 / 0 if item["title"] == "bug" else item


def test_the_demo_crawls_searches_and_recommends(tmp_path):
    tour = subprocess.run(
        [sys.executable, "-m", "demo.tour", tmp_path], cwd=ROOT, capture_output=True, text=True
    )
    assert tour.returncode == 0, tour.stderr
    assert "Keeping a starter" in tour.stdout
    assert "because" in tour.stdout.lower()
