import re

import numpy as np
import pytest

from tests.corpora import ended, fetched, take
from tests.crawls import wait_until
from tests.sites import page, prose
from tests.web.garden import HOSTILE
from tests.web.visitors import Document, serving
from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.mining.topics import save_topics
from webmine.search.indexing import update_index
from webmine.web.report.report import make_report


@pytest.fixture(scope="module")
def report(garden):
    """The command's file, with the main site's name taken out of its text."""
    text = garden.crawl.webmine("report", "--out", "-").stdout
    return Document(text.replace(f">{garden.home.origin.removeprefix('http://')}", ">"))


def corpus_with(path, outcomes):
    with Corpus(Folder(path)) as corpus:
        take(corpus, outcomes)
        update_index(corpus, final=True)
    return Folder(path)


def test_broken_links_come_with_the_pages_that_hold_them(report):
    subjects, holders = report.all("#broken_links b"), report.all("#broken_links .within a")
    assert dict(zip(subjects, holders, strict=True)) == {"/bad": "/hostile", "/lost": "/", "/nowhere": "/"}
    assert "/ link by way of /moved" in report.all("#broken_links .lines li")


def test_it_says_that_links_out_of_scope_were_not_checked(garden, report):
    assert report.one("#unchecked").startswith("Links out of scope were not checked.")
    assert garden.outside.log == []


def test_a_redirect_chain_is_listed_once_and_a_single_redirect_not_at_all(report):
    assert report.one(".chain") == "/hop/1 301 /hop/2 302 /roses 200"


def test_a_loop_is_listed_once(tmp_path):
    hops = [
        ended(f"http://a.test/{here}", "redirected", status=302, redirect_to=f"http://a.test/{there}")
        for here, there in ("ab", "bc", "ca")
    ]
    report = Document(make_report(corpus_with(tmp_path, hops), 9).as_file())
    assert re.fullmatch(r"(a.test/.) 302 a.test/. 302 a.test/. 302 \1 loop", report.one(".chain"))


def test_missing_and_repeated_titles(report):
    assert report.all("#missing_titles a") == ["/untitled"]
    assert HOSTILE in report.all("#repeated_titles b")
    assert "Roses" not in report.all("#repeated_titles b")


def test_pages_that_only_a_sitemap_knows(report):
    assert report.all("#sitemap_only .url") == ["/lonely"]


def test_traps_that_were_cut(report):
    assert report.all("#traps b") == ["/cal?"]


def test_duplicate_clusters_and_mirrors(garden, report):
    assert {"/roses/again exact", "/roses/printed near"} <= set(report.all("#clusters .lines li"))
    assert {f"http://{site}" for site in report.all("#clusters .notice b")} == {
        garden.shed.origin,
        garden.mirror.origin,
    }


def test_top_pages_by_pagerank_and_hits(report):
    best = report.all(".ranking li:first-child bdi")
    assert best == ["Roses", "Roses", "Garden"]


def test_the_file_needs_nothing_else(garden, report):
    assert not report.all("script, img, iframe, link[rel=stylesheet]")
    assert all(link.startswith(("#", "http://127.0.")) for link in report.links("a"))
    assert not re.search(r"url\(|@import", report.one("style"))


def test_the_command_writes_a_file_and_its_limit_says_what_it_left_out(garden, tmp_path):
    done = garden.crawl.webmine("report", "--limit", 1, "--out", tmp_path / "r.html")
    assert "Broken links: 3." in done.stderr and done.stderr.count(", linked from ") == 1
    assert "And 2 not listed." in Document((tmp_path / "r.html").read_text()).one("#broken_links")
    assert (
        "Cannot write" in garden.crawl.webmine("report", "--out", tmp_path / "no" / "r.html", code=1).stderr
    )


def test_the_picture_leaves_out_template_links(tmp_path):
    def body(name, *links):
        menu = '<nav><a href="/about">About</a></nav>'
        return fetched(f"http://a.test/{name}", menu + page(f"{name} | Site", *links, text=prose(name)))

    folder = corpus_with(tmp_path, [body("a", "/b", "/c"), body("b", "/c"), body("c"), body("about")])
    nodes = {
        it.label: (it.outward.count("M"), it.inward.count("M")) for it in make_report(folder, 9).link_map
    }
    assert nodes == {"a": (2, 0), "b": (1, 1), "c": (0, 2)}


def test_a_planted_zipf_exponent_and_its_heaps_exponent_are_found(tmp_path):
    draws = np.random.default_rng(0).zipf(1.5, (20, 5000))
    pages = [fetched(f"http://a.test/{n}", " ".join(f"w{rank}" for rank in it)) for n, it in enumerate(draws)]
    with Corpus(Folder(tmp_path)) as corpus:
        take(corpus, pages)
    found = make_report(Folder(tmp_path), 9).vocabulary
    assert (found.words, found.distinct) == (draws.size, len(np.unique(draws)))
    assert found.zipf.exponent == pytest.approx(-1.5, abs=0.15)
    assert found.heaps.exponent == pytest.approx(1 / 1.5, abs=0.07)


@pytest.mark.parametrize("outcomes", [[], [fetched("http://a.test/", "<p>Hello")]], ids=["empty", "one page"])
def test_a_tiny_crawl_has_every_page(tmp_path, outcomes):
    with serving(corpus_with(tmp_path, outcomes)) as visitor:
        assert "too little text" in visitor.report().one("#vocabulary")
        for path in ("/", "/?q=hello", "/dashboard", "/page?url=http://a.test/", "/pages?state=gone"):
            assert visitor.get(path).status == 200


def test_the_served_report_follows_the_crawl_and_its_topics(tmp_path, monkeypatch):
    monkeypatch.setattr("webmine.web.report.latest._BUSY_SHARE", 1)
    folder = corpus_with(tmp_path, [fetched("http://a.test/", page("Home", "/lost"))])
    with serving(folder) as visitor:
        assert visitor.report().all("#broken_links b, #topics, .behind") == []
        corpus_with(tmp_path, [ended("http://a.test/lost", "failed", status=404)])
        wait_until(lambda: visitor.report().all("#broken_links b") == ["a.test/lost"])
        save_topics(folder, [(["rye", "spelt"], [1])])
        wait_until(lambda: visitor.report().all("#topics b") == ["rye, spelt"])
        download = visitor.get("/report.html")
    assert "attachment" in download.headers["Content-Disposition"]
    assert download.links("#topics a") == ["http://a.test/"]
