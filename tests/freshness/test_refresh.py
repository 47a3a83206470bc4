"""Changes reach everything, through the real spider, corpus and index."""

import json
import signal
import time

import pytest

from tests.crawls import wait_until
from tests.freshness.pages import about, intervals, tagged
from tests.sites import Reply, in_turn, page, prose, redirect, tree


def test_a_refresh_straight_after_a_crawl_sends_no_request(web, crawl):
    site = web.host(tree(5) | {"/p/4": redirect("/p/1"), "/p/3": Reply(status=404)})
    crawl(site)
    site.log.clear()
    assert "nothing was fetched" in crawl.webmine("refresh").stderr
    assert site.log == []


def test_an_unchanged_site_is_asked_conditionally_and_its_index_is_not_rewritten(web, crawl):
    date = "Mon, 05 Jan 2026 10:00:00 GMT"

    def dated(request):
        is_known = request.headers.get("If-Modified-Since") == date
        return Reply("" if is_known else about("dated"), 304 if is_known else 200, {"Last-Modified": date})

    clock = iter(range(10, 99))

    def framed(request):
        tick = next(clock)
        advert = f'<aside class="advert">Buy {prose(tick, 5)}</aside>'
        return f"<main>{about('framed')}</main>{advert}<footer>Generated at 12:00:{tick}</footer>"

    front = tagged(about("front", "/dated", "/plain", "/framed"))
    site = web.host({"/": front, "/dated": dated, "/plain": about("plain"), "/framed": framed})
    crawl(site)

    def index_files():
        return {it: it.stat().st_mtime_ns for it in crawl.folder.index_dir.rglob("*") if it.is_file()}

    before = index_files()
    site.log.clear()
    assert "4 unchanged" in crawl.webmine("refresh", "--all", "--pace", "owner").stderr
    statuses = {hit.path: hit.status for hit in site.log if hit.path in site.paths}
    assert statuses == {"/": 304, "/dated": 304, "/plain": 200, "/framed": 200}
    assert before and index_files() == before


def test_a_page_that_always_changed_comes_due_sooner_and_a_304_lengthens_the_interval(web, crawl):
    pages = {"/": tagged(about("front", "/news", "/once", "/still")), "/still": tagged(about("still", "/"))}
    site = web.host(pages | {"/news": in_turn(*map(about, ("one", "two", "three")))})
    site.pages["/once"] = tagged(about("draft", "/"))
    first = intervals(crawl(site))
    site.pages["/once"] = tagged(about("final", "/"))
    second = intervals(crawl.refresh())
    third = intervals(crawl.refresh())
    front, news, once, still = map(site.url, ("/", "/news", "/once", "/still"))
    assert [hit.status for hit in site.log if hit.path == "/once"] == [200, 200, 304]
    assert second[once] < first[once] and second[once] < third[once]
    assert all(first[url] < second[url] < third[url] for url in (front, still))
    assert third[news] < third[once] < min(third[still], third[front])


def test_new_text_links_and_anchors_reach_the_search(web, crawl):
    def front(label, *more):
        links = f'<nav><a href="/target">{label}</a> {"".join(more)}</nav>'
        return f"{links}<main>{about('front', '/story')}</main>"

    pages = {"/story": about("walrus"), "/target": about("target"), "/fresh": about("fresh")}
    site = web.host({"/": front("parsnip"), **pages})
    crawl(site)
    assert crawl.search("inanchor:parsnip").urls == [site.url("/target")]
    site.pages |= {"/": front("turnip", '<a href="/fresh">more</a>'), "/story": about("narwhal")}
    crawl.refresh()
    assert crawl.search("walrus").urls == crawl.search("inanchor:parsnip").urls == []
    assert crawl.search("narwhal").urls == [site.url("/story")]
    assert crawl.search("inanchor:turnip").urls == [site.url("/target")]
    assert crawl.search("fresh").urls == [site.url("/fresh")]


def test_duplicates_are_judged_again_when_pages_change_or_go(web, crawl):
    pairs = {
        "/a": "alpha",
        "/a/copy": "alpha",
        "/b": "beta",
        "/b/copy": "beta",
        "/c": "gamma",
        "/c/x": "delta",
    }
    site = web.host(
        {"/": about("front", *pairs)} | {path: tagged(about(word)) for path, word in pairs.items()}
    )
    assert crawl(site).search("alpha").urls == [site.url("/a")]
    site.pages |= {"/a": about("omega"), "/b": Reply(status=410), "/c/x": about("gamma")}
    crawl.refresh()
    found = {word: crawl.search(word).urls for word in ("alpha", "omega", "beta", "gamma", "delta")}
    homes = {"alpha": "/a/copy", "omega": "/a", "beta": "/b/copy", "gamma": "/c"}
    assert found == {word: [site.url(path)] for word, path in homes.items()} | {"delta": []}
    assert crawl.why(site.url("/c/x")).state == "duplicate"


def test_new_robots_rules_and_noindex_remove_pages_and_lifting_them_brings_pages_back(web, crawl):
    words = ("banned", "marked", "headed")
    pages = {"/": about("front", *words)} | {f"/{word}": tagged(about(word)) for word in words}
    site = web.host(dict(pages))
    crawl(site)
    site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /banned", type="text/plain")
    site.pages["/marked"] = tagged('<meta name="robots" content="noindex">' + about("marked"))
    site.pages["/headed"] = tagged(about("headed"), headers={"X-Robots-Tag": "noindex"})
    site.log.clear()
    crawl.refresh()
    assert "/banned" not in site.paths
    assert [crawl.why(site.url(f"/{word}")).state for word in words] == ["excluded"] * 3
    assert [crawl.search(word).urls for word in words] == [[]] * 3
    site.pages = pages
    crawl.refresh()
    assert [crawl.search(word).urls for word in words] == [[site.url(f"/{word}")] for word in words]


def test_a_410_or_a_repeated_404_removes_a_page_and_a_503_or_one_404_does_not(web, crawl):
    fates = {
        "withdrawn": [Reply(status=410)],
        "deleted": [Reply(status=404)],
        "slipped": [Reply(status=404), about("slipped")],
        "down": [Reply(status=503)],
        "moved": [redirect("/slipped", 301)],
    }
    site = web.host({f"/{word}": in_turn(about(word), *later) for word, later in fates.items()})
    site.pages["/"] = about("front", *fates)
    crawl(site).refresh(RETRY_TIMES=0)
    assert [word for word in fates if crawl.search(word).urls] == ["deleted", "slipped", "down"]
    crawl.refresh(RETRY_TIMES=0)
    assert [word for word in fates if crawl.search(word).urls] == ["slipped", "down"]
    states = [crawl.why(site.url(f"/{word}")).state for word in fates]
    assert states == ["gone", "gone", "indexed", "indexed", "redirected"]


def test_an_outage_removes_nothing_and_the_next_refresh_catches_up(web, crawl):
    site = web.host({"/": about("front", "/a"), "/a": about("before")})
    crawl(site)
    site.pages = {"*": Reply(status=503), "/robots.txt": Reply(status=503)}
    crawl.refresh(WEBMINE_PATIENCE=1)
    assert crawl.states["indexed"] == 2 and crawl.search("before").urls == [site.url("/a")]
    site.pages = {"/": about("front", "/a"), "/a": about("after")}
    assert crawl.refresh(all="false").search("after").urls == [site.url("/a")]


@pytest.mark.parametrize(("status", "everything"), [(500, "false"), (404, "true")])
def test_a_url_that_failed_is_listed_and_a_refresh_tries_it_again(web, crawl, status, everything):
    site = web.host({"/": about("front", "/flaky"), "/flaky": Reply(status=status)})
    assert crawl(site, RETRY_TIMES=0).why(site.url("/flaky")).state == "failed"
    site.pages["/flaky"] = about("mended")
    assert crawl.refresh(all=everything).search("mended").urls == [site.url("/flaky")]


def test_a_refresh_keeps_to_the_stored_scope_and_filters(web, crawl):
    other = web.host({"/": about("other")})
    site = web.host({"/": about("front"), "*": about("more")})
    crawl(site, deny="private")
    site.pages["/"] = about("front", "/private", "/public", other.url())
    crawl.refresh()
    assert site.paths == ["/", "/", "/public"] and other.log == []


def test_a_watch_updates_pages_in_place_while_searches_go_on_and_one_signal_stops_it(web, crawl):
    site = web.host(tree(10) | {"/p/9": page("Story", text=f"story walrus {prose(1)}")})
    crawl(site)
    watch = crawl.start(spider="refresh", watch="true", WEBMINE_REVISIT_MAX=1)
    wait_until(lambda: site.paths.count("/p/9") >= 3)
    site.pages["/p/9"] = page("Story", text=f"story narwhal {prose(2)}")

    def is_updated():
        assert crawl.search("story").urls == [site.url("/p/9")]
        time.sleep(0.1)
        return crawl.search("narwhal").urls

    wait_until(is_updated)
    watch.send_signal(signal.SIGINT)
    assert watch.wait(60) == 0 and "Traceback" not in watch.log.read_text()
    assert crawl.states == {"indexed": 10}


def test_a_budget_caps_a_days_revisits_across_runs_and_says_so(web, crawl):
    site = web.host(tree(12))
    crawl(site)
    site.log.clear()
    time.sleep(1)
    options = ("refresh", "--budget", 5, "--pace", "owner", "-s", "WEBMINE_REVISIT_MAX=1")
    for _ in range(2):
        assert "budget of 5 revisits a day is spent" in crawl.webmine(*options).stderr
    assert len([hit for hit in site.log if hit.path not in ("/robots.txt", "/.well-known/tdmrep.json")]) == 5


def test_changes_lists_new_changed_and_gone_pages_with_a_diff(web, crawl):
    def menu(dish):
        return f"<title>Menu</title><p>{prose(1)}</p><p>Today we serve {dish}.</p><p>{prose(2)}</p>"

    site = web.host({"/": about("front", "/menu", "/old"), "/menu": menu("soup"), "/old": about("old")})
    crawl(site)
    since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 1))
    time.sleep(1)
    site.pages |= {"/menu": menu("stew") + '<nav><a href="/new">New</a></nav>', "/old": Reply(status=410)}
    site.pages["/new"] = about("new")
    lines = crawl.refresh().webmine("changes", "--since", since, "--json").stdout.splitlines()
    kinds = {change["url"]: change["kind"] for change in map(json.loads, lines)}
    assert kinds == {site.url("/menu"): "changed", site.url("/old"): "gone", site.url("/new"): "new"}
    shown = crawl.webmine("changes", "--since", "1d")
    assert "-Today we serve soup.\n    +Today we serve stew." in shown.stdout and "410" in shown.stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "No crawl in"),
        ({"all": "maybe"}, "true or false"),
        ({"WEBMINE_BUDGET": "lots"}, "WEBMINE_BUDGET"),
        ({"WEBMINE_REVISIT_MIN": 10, "WEBMINE_REVISIT_MAX": 5}, "is above"),
    ],
)
def test_a_bad_refresh_names_the_cause(crawl, options, cause):
    assert cause in crawl.refresh(code=1, **options).log


def test_a_temporary_redirect_removes_a_page_only_the_second_time(web, crawl):
    site = web.host({"/": page("home", "/a"), "/a": page("alpha"), "/notice": page("maintenance")})
    crawl(site)
    site.pages |= dict.fromkeys(("/", "/a"), redirect("/notice"))
    assert crawl.refresh().search("intitle:alpha").urls == [site.url("/a")]
    assert crawl.refresh().why(site.url("/a")).state == "redirected"


def test_a_refresh_that_is_sent_to_the_login_for_want_of_its_cookie_removes_nothing(web, crawl):
    site = web.host({"/login": page("login")})
    site.pages["/"] = lambda request: page("secrets") if request.cookies else redirect("/login")
    crawl(site, WEBMINE_CREDENTIALS=json.dumps({site.url(): {"Cookie": "id=1"}}))
    assert "Give them again" in crawl.refresh().log
    assert crawl.refresh().search("intitle:secrets").urls == [site.url()]
