"""The focused spider on a site about cooking, with a corner on astronomy."""

import pytest

from tests.freshness.pages import urlset
from tests.sites import Reply, prose

ONE_AT_A_TIME = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1, "WEBMINE_INDEX": 0}


def article(name, on_topic=False, **links):
    anchors = "".join(f'<p><a href="/{path}">{text}</a></p>' for path, text in links.items())
    subject = "A telescope shows stars, a comet and a planet." if on_topic else "Boil the soup."
    return f"<title>{name}</title><p>{subject} {prose(name)}</p>{anchors}"


def dull(prefix, count):
    return {f"{prefix}{number}": "More" for number in range(count)}


def site_with(web, pages):
    """Any other path is a page of cooking, or of astronomy if it starts with /a."""
    return web.host({"*": lambda request: article(request.path, request.path.startswith("/a")), **pages})


@pytest.fixture
def focused(crawl, tmp_path):
    (tmp_path / "topic.txt").write_text("astronomy, telescope\nstar, sun\ncomet\nplanet\n")
    return lambda *seeds, **options: crawl(
        *seeds, **{"spider": "focused", "thesaurus": tmp_path / "topic.txt", **options}
    )


@pytest.mark.parametrize(
    ("strategy", "least", "most"),
    [("bfs", 0, 0), ("best-first", 10, 15), ("pagerank", 7, 15), ("shark", 10, 15), ("infospiders", 10, 15)],
)
def test_every_strategy_but_breadth_first_heads_for_the_topic(web, focused, strategy, least, most):
    front, hub = article("Front", **dull("c", 40), a="Astronomy"), article("Sky", True, **dull("a", 20))
    site = site_with(web, {"/": front, "/a": hub})
    log = focused(site, strategy=strategy, CLOSESPIDER_PAGECOUNT=16, **ONE_AT_A_TIME).log
    harvest = sum(path.startswith("/a") for path in site.paths)
    assert least <= harvest <= most
    assert f"Of 16 pages, {harvest} were on topic." in log and "webmine/harvest_rate" in log


def test_it_tunnels_through_a_few_off_topic_pages_and_no_further_even_in_a_refresh(web, focused):
    pages = {"/": article("Front", short1="Next", long1="Next"), "/short3": article("End", a="Next")}
    for name, length in (("short", 3), ("long", 9)):
        pages |= {
            f"/{name}{at}": article(f"{name}{at}", **{f"{name}{at + 1}": "Next"}) for at in range(1, length)
        }
    site = site_with(web, pages)
    crawl = focused(site)
    assert crawl.search("telescope").urls == [site.url("/a")]
    assert "/long4" in site.paths and "/long5" not in site.paths
    assert "off-topic pages in a row" in crawl.why(site.url("/long5")).reason
    site.pages["/long4"] = article("Rewritten", long5="Next")
    site.pages["/a"] = article("Sky", True, long7="Next")
    crawl.refresh()
    assert "/long7" in site.paths and "/long5" not in site.paths


def test_a_new_thesaurus_readmits_what_the_old_one_cut_and_the_same_one_does_not(web, focused, tmp_path):
    pages = {f"/{at}": article(f"step {at}", **{str(at + 1): "Next"}) for at in range(1, 5)}
    site = site_with(web, pages | {"/": article("Front", **{"1": "Next"})})
    listed = [*dull("/c", 22), "/soup"]
    site.pages["/sitemap.xml"] = Reply(urlset(site, dict.fromkeys(listed)), type="application/xml")
    for _ in range(2):
        focused(site, tunnel=1)
        assert not {"/3", "/soup"} & set(site.paths)
    (tmp_path / "topic.txt").write_text("soup\nboil")
    focused(site)
    assert {"/5", "/soup"} <= set(site.paths) and "/c21" not in site.paths
    assert len(site.paths) == len(set(site.paths))


def test_a_longer_tunnel_reaches_a_link_that_names_the_topic_as_a_new_crawl_would(web, focused):
    pages = {f"/{at}": article(f"step {at}", **{str(at + 1): "Comets"}) for at in range(1, 5)}
    site = site_with(web, pages | {"/": article("Front", **{"1": "Next"})})
    focused(site, tunnel=0)
    assert "/2" in site.paths and "/3" not in site.paths
    focused(site, tunnel=1)
    assert "/3" in site.paths and "/4" not in site.paths


def test_a_queued_url_is_raised_when_a_better_link_to_it_appears(web, focused):
    front = article("Front", **dull("c", 300), late="More", a="Astronomy")
    site = site_with(web, {"/": front, "/a": article("Sky", True, late="Comets and planets")})
    focused(site, CLOSESPIDER_PAGECOUNT=6, **ONE_AT_A_TIME)
    assert "/late" in site.paths


def test_a_sitemap_does_not_swamp_the_crawl_and_still_leads_to_the_topic(web, focused):
    site = site_with(web, {"/": article("Front", a="Next"), "/a": article("Sky", True, **dull("a", 10))})
    listed = [*dull("/c", 2000), *dull("/a", 10), "/all-about-comets"]
    site.pages["/sitemap.xml"] = Reply(urlset(site, dict.fromkeys(listed)), type="application/xml")
    crawl = focused(site, **ONE_AT_A_TIME)
    assert sum(path.startswith("/a") for path in site.paths[:16]) == 12
    assert len(site.paths) == 33
    assert "only a sitemap lists it" in crawl.why(site.url("/c1999")).reason


def test_webmine_crawl_reports_the_harvest_and_a_resumed_crawl_remembers_its_topic(web, crawl, tmp_path):
    (tmp_path / "topic.txt").write_text("telescope\nstar\ncomet")
    front = article("Front", **dull("c", 20), a="Stars")
    site = site_with(web, {"/": front, "/a": article("Sky", True, **dull("a", 9))})
    done = crawl.webmine("crawl", site.url(), "--thesaurus", "topic.txt", "--max-pages", 1, "--pace", "owner")
    assert "Harvest rate: 0%" in done.stderr
    crawl(spider="focused", CLOSESPIDER_PAGECOUNT=8, **ONE_AT_A_TIME)
    assert sum(path.startswith("/a") for path in site.paths) >= 6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"thesaurus": ""}, "needs a topic"),
        ({"tunel": 1}, "Did you mean tunnel?"),
        ({"strategy": "dfs"}, "Choose one of bfs"),
        ({"tunnel": "x"}, "tunnel"),
    ],
)
def test_a_bad_argument_names_the_cause_and_fetches_nothing(web, focused, options, cause):
    site = site_with(web, {})
    assert cause in focused(site, code=1, **options).log and site.log == []
