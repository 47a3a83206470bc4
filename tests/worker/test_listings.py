"""Sitemaps and feeds as real sites have them: misplaced, switched off, and one for every post."""

import pytest

from tests.sites import page
from tests.worker.simulation import Simulation, answer_with

HOME = "http://a.example/"


def sitemap(*urls):
    listed = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return answer_with(f"<urlset>{listed}</urlset>", content_type="application/xml")


def with_feed(html, href):
    return f'<link rel=alternate type="application/rss+xml" href="{href}">{html}'


@pytest.mark.parametrize("listing", ["/feed/", "/blog/", "/sitemap.xml"])
def test_a_page_that_stands_in_for_a_feed_or_sitemap_is_crawled(tmp_path, listing):
    blog = "/sitemap/" if listing == "/sitemap.xml" else "/blog/"
    pages = {listing: answer_with("", 301, location=blog), blog: page("Blog", "/post"), "/post": page("Post")}
    pages["/"] = page("Home", blog) if listing == "/sitemap.xml" else with_feed(page("Home", blog), listing)
    world = Simulation(tmp_path, {"a.example": pages.get})
    assert world.run(kill_after=100)
    assert world.entry(f"{HOME}post").state == "fetched"


def test_the_comment_feeds_of_posts_in_a_sitemap_are_not_read(tmp_path):
    pages = {f"/{number}": with_feed(page(number), f"/{number}/feed") for number in range(5)}
    pages |= {
        "/": with_feed(page("Home"), "/feed"),
        "/sitemap.xml": sitemap(*(HOME + it[1:] for it in pages)),
    }
    world = Simulation(tmp_path, {"a.example": pages.get})
    world.run()
    assert sorted(world.paths("a.example")) == ["/", "/0", "/1", "/2", "/3", "/4", "/feed"]


def test_a_site_s_own_sitemap_is_tried_if_robots_txt_names_only_one_elsewhere(tmp_path):
    pages = {"/": page("Home"), "/sitemap.xml": sitemap(f"{HOME}orphan"), "/orphan": page("Orphan")}
    pages["/robots.txt"] = "User-agent: *\nSitemap: http://www.a.example/sitemap.xml"
    world = Simulation(tmp_path, {"a.example": pages.get})
    world.run()
    assert world.paths("a.example") == ["/", "/orphan"]


def test_the_error_page_of_a_guessed_sitemap_is_not_fetched(tmp_path):
    pages = {"/": page("Home"), "/sitemap.xml": answer_with("", 302, location="/error?path=/sitemap.xml")}
    world = Simulation(tmp_path, {"a.example": pages.get})
    world.run()
    assert world.paths("a.example") == ["/"]
