"""The pages in real Chromium."""

import asyncio
import json
import threading
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.crawls import wait_until
from tests.needs import program
from tests.sites import Reply, page, tree
from tests.web.garden import BEDS, HOSTILE
from tests.web.visitors import serving
from webmine.corpus import Corpus

OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*"]
expect.set_options(timeout=60_000)


# Not for the whole session: Playwright keeps an event loop running in this thread.
@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def tab(browser, visitor):
    """It fails the test if a script throws, or if the page's own policy blocks anything."""
    with browser.new_context(base_url=visitor.origin) as context:
        context.set_default_timeout(60_000)
        tab, errors = context.new_page(), []
        tab.on("pageerror", errors.append)
        tab.on("console", lambda it: "Content Security Policy" in it.text and errors.append(it.text))
        yield tab
    assert errors == []


def every_page(garden, visitor):
    visitor.report()
    views = [urlencode({"url": garden.home.url(path)}) for path in ("/hostile", "/bad", "/diary")]
    searches = [
        urlencode({"q": query}) for query in ("hemlock", HOSTILE, f"cache:{garden.home.url('/hostile')}")
    ]
    others = ["/", "/dashboard", "/pages?state=indexed", "/report", f"/page?{urlencode({'url': HOSTILE})}"]
    return [*(f"/page?{it}" for it in views), *(f"/?{it}" for it in searches), *others]


def test_a_search_by_keyboard_alone_completes_and_leads_to_the_page(garden, tab):
    tab.goto("/")
    expect(tab.locator("#q")).to_be_focused()
    tab.keyboard.type("climbing pru")
    expect(tab.get_by_role("option")).to_have_text(["climbing pruning"])
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    tab.wait_for_url("/?q=climbing+pruning")
    expect(tab.locator(".hit mark")).to_have_text(["Climbing", "pruning"])
    for key, focused in (("j", ".hit h2 a"), ("/", "#q"), ("ArrowDown", ".hit h2 a")):
        tab.keyboard.press(key)
        expect(tab.locator(focused)).to_be_focused()
    tab.keyboard.press("Enter")
    tab.wait_for_url(garden.home.url("/climbers"))
    click = json.loads((garden.crawl.path / "clicks.jsonl").read_text().splitlines()[-1])
    assert (click["query"], click["position"]) == ("climbing pruning", 1)
    [headers] = [hit.headers for hit in garden.home.log if hit.path == "/climbers"][-1:]
    assert "Chrome" in headers["User-Agent"] and not {"Referer", "Cookie"} & set(headers)


def test_a_suggestion_can_be_dismissed_or_clicked(tab):
    tab.goto("/")
    tab.locator("#q").fill("compo")
    expect(tab.get_by_role("listbox")).to_be_visible()
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("listbox")).to_be_hidden()
    tab.keyboard.type("s")
    tab.get_by_role("option", name="compost").click()
    tab.wait_for_url("/?q=compost")


def test_paging_passes_every_result_once(tab):
    tab.goto("/?q=compsot")
    tab.get_by_role("link", name="compost").click()
    tab.wait_for_url("/?q=compost")
    seen = tab.locator(".hit .url").all_inner_texts()
    for number in (2, 3):
        tab.get_by_role("link", name="Next").click()
        tab.wait_for_url(f"/?q=compost&page={number}")
        seen += tab.locator(".hit .url").all_inner_texts()
    assert len(seen) == len(set(seen)) == BEDS + 5
    expect(tab.get_by_role("link", name="Next")).to_have_count(0)


@pytest.mark.parametrize("width", [1200, 360])
def test_filters_by_site_type_and_date_add_up_and_come_off(garden, tab, width):
    def choose(name):
        if width < 800:
            tab.get_by_text("Filter by site").click()
        tab.locator(".filters").get_by_text(name).click()

    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto("/?q=compost&page=2")
    for name, total in ((garden.home.origin.removeprefix("http://"), 2), ("HTML", 1), ("Past week", 0)):
        choose(name)
        expect(tab.locator("#total")).to_have_text(f"{BEDS + total} results")
    choose("Between dates")
    tab.get_by_label("To", exact=True).fill("2020-01-01")
    tab.get_by_role("button", name="Apply").click()
    expect(tab.locator(".hit h2")).to_have_text(["Almanac"])
    tab.get_by_role("link", name="Remove the filters").click()
    expect(tab.locator("#total")).to_have_text(f"{BEDS + 5} results")


def test_duplicates_unfold_on_request_and_help_opens(tab):
    tab.goto("/?q=intitle:roses")
    expect(tab.locator(".hit h2")).to_have_text(["Roses"])
    tab.get_by_role("link", name="Show 2 duplicates").click()
    expect(tab.locator(".hit h2")).to_have_text(["Roses", "Roses, to print"])
    expect(tab.get_by_text("Also at")).to_contain_text("/roses/again")
    tab.get_by_text("Search help").click()
    expect(tab.get_by_text("filetype:pdf")).to_be_visible()


def test_crawled_text_stays_text_and_nothing_comes_from_elsewhere(garden, visitor, browser, tmp_path):
    garden.crawl.webmine("report", "--out", tmp_path / "report.html")
    # With the policy off, escaping alone has to hold.
    with browser.new_context(base_url=visitor.origin, bypass_csp=True) as context:
        tab, asked, shown = context.new_page(), set(), 0
        tab.on("request", lambda request: asked.add(request.url))
        for address in (*every_page(garden, visitor), (tmp_path / "report.html").as_uri()):
            tab.goto(address)
            assert tab.evaluate("[window.ran, document.querySelector('body img, body script')]") == [
                None,
                None,
            ]
            shown += "<script>window.ran=1</script>" in tab.locator("body").text_content()
    assert shown >= 8
    assert all(url.startswith((visitor.origin, tmp_path.as_uri())) for url in asked)


def test_every_page_fits_a_phone_and_follows_the_colour_scheme(garden, visitor, tab):
    tab.set_viewport_size({"width": 320, "height": 640})
    for address in every_page(garden, visitor):
        tab.goto(address)
        tab.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
        assert tab.evaluate("document.documentElement.scrollWidth") <= 320, address
    for scheme, colour in (("light", "rgb(248, 248, 245)"), ("dark", "rgb(17, 20, 22)")):
        tab.emulate_media(color_scheme=scheme)
        expect(tab.locator("body")).to_have_css("background-color", colour)


def test_the_dashboard_and_the_search_page_follow_a_live_crawl(web, crawl, tab):
    gate = threading.Event()

    async def held_back(request):
        while not gate.is_set():
            await asyncio.sleep(0.02)
        return Reply(page("Latecomer"))

    site = web.host(tree(6) | {"/p/5": held_back})
    Corpus(crawl.folder).close()
    with serving(crawl.folder) as live:
        tab.goto(f"{live.origin}/dashboard")
        tab.evaluate("window.isSameLoad = true")
        expect(tab.locator("#state .badge")).to_have_text("Not started")
        process = crawl.start(site)
        expect(tab.locator("#state .badge")).to_have_text("Crawling")
        expect(tab.locator(".tile.indexed strong")).to_have_text("5")
        expect(tab.locator("#queue")).to_contain_text("/p/5")
        wait_until(lambda: live.get("/", q="page").all("#total") == ["5 results"])
        assert live.get("/", q="latecomer").all(".hit") == []
        gate.set()
        expect(tab.locator("#state .badge")).to_have_text("Finished")
        expect(tab.locator(".tile.indexed strong")).to_have_text("6")
        assert tab.evaluate("window.isSameLoad") and process.wait() == 0
        searching = tab.context.new_page()
        searching.goto(f"{live.origin}/?q=latecomer")
        expect(searching.locator(".hit h2")).to_have_text(["Latecomer"])
    tab.bring_to_front()
    expect(tab.locator("#offline")).to_contain_text("The server does not answer.")
