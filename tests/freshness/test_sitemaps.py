"""Pages that only a sitemap or a feed leads to, in a first crawl and in a refresh."""

import gzip
import json
import time

from tests.freshness.pages import about, make_due, tagged, urlset
from tests.needs import shared
from tests.sites import Reply

XML = "application/xml"


def robots(site, *paths):
    return Reply("".join(f"Sitemap: {site.url(path)}\n" for path in paths), type="text/plain")


def echo(request):
    return about(request.path.strip("/") or "front")


def feed(site, *paths):
    entries = "".join(f'<entry><link href="{site.url(path)}"/></entry>' for path in paths)
    return tagged(f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>', type="application/atom+xml")


FRONT_WITH_FEED = '<link rel="alternate" type="application/atom+xml" href="/feed">' + about("front")


def test_every_url_is_found_through_indexes_gzip_text_atom_padding_and_a_bare_ampersand(web, crawl):
    site = web.host({"/": FRONT_WITH_FEED, "*": echo})
    untidy = (
        f"<url><loc>\n  {site.url('/padded')}\n </loc></url><url><loc>{site.url('/q?a=1&b=2')}</loc></url>"
    )
    parts = "".join(f"<sitemap><loc>{site.url(it)}</loc></sitemap>" for it in ("/a.xml", "/b.txt.gz"))
    site.pages |= {
        "/robots.txt": robots(site, "/index.xml"),
        "/index.xml": Reply(f"<sitemapindex>{parts}</sitemapindex>", type=XML),
        "/a.xml": Reply(f"<urlset>{untidy}</urlset>", type=XML),
        "/b.txt.gz": Reply(gzip.compress(site.url("/zipped").encode()), type="application/gzip"),
        "/feed": feed(site, "/post"),
    }
    found = {page["url"] for page in crawl(site).export("pages")}
    assert found == set(map(site.url, ("/", "/padded", "/q?a=1&b=2", "/zipped", "/post")))


def test_every_public_sample_gives_its_urls_to_a_crawl(web, crawl):
    folder = shared("data/sitemaps")
    expected = json.loads((folder / "expected.json").read_text())
    site = web.host(
        {"/": about("front")} | {f"/{name}": Reply((folder / name).read_bytes()) for name in expected}
    )
    site.pages["/robots.txt"] = robots(site, *(f"/{name}" for name in expected))
    crawl(site)
    # They are on other hosts, so the crawl learns of them and leaves them alone.
    reasons = {crawl.why(url).reason for sample in expected.values() for url in sample["urls"]}
    assert reasons == {"It is outside the crawl's scope."}


def test_a_crawl_stopped_halfway_through_a_sitemaps_pages_fetches_the_rest_on_resume(web, crawl):
    paths = [f"/orphan{number}" for number in range(40)]
    site = web.host({"*": echo})
    site.pages["/sitemap.xml"] = Reply(urlset(site, dict.fromkeys(paths, "2026-01-01")), type=XML)
    assert crawl(site, CLOSESPIDER_PAGECOUNT=15).states["pending"] >= 20
    assert crawl().states["indexed"] == 41
    assert sorted(site.paths) == sorted(["/", *paths])


def test_a_refresh_reads_sitemaps_and_feeds_again_and_asks_for_them_conditionally(web, crawl):
    site = web.host({"/": tagged(FRONT_WITH_FEED), "*": echo})
    site.pages["/feed"] = feed(site, "/first")
    crawl(site)
    site.pages["/feed"] = feed(site, "/second")
    site.pages["/sitemap.xml"] = tagged(urlset(site, {"/third": None}), type=XML)
    crawl.refresh().refresh()
    assert [crawl.search(word).urls for word in ("second", "third")] == [
        [site.url("/second")],
        [site.url("/third")],
    ]
    assert [hit.status for hit in site.log if hit.path == "/feed"] == [200, 200, 304]
    assert [hit.status for hit in site.log if hit.path == "/sitemap.xml"] == [404, 200, 304]
    assert "sitemap or feed" in crawl.why(site.url("/feed")).reason


def test_a_moved_lastmod_fetches_a_page_that_is_not_due_and_a_false_one_is_soon_ignored(web, crawl):
    paths = [f"/page{number}" for number in range(30)]
    honest, liar = web.host({"*": echo}), web.host({"*": echo})
    for site in (honest, liar):
        site.pages["/sitemap.xml"] = Reply(urlset(site, dict.fromkeys(paths, "2025-01-01")), type=XML)
    crawl(honest, liar)
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 1))
    honest.pages |= {path: about(f"edited{path[1:]}") for path in paths[:20]}
    dates = dict.fromkeys(paths, "2025-01-01") | dict.fromkeys(paths[:20], now)
    honest.pages["/sitemap.xml"] = Reply(urlset(honest, dates), type=XML)
    liar.pages["/sitemap.xml"] = Reply(urlset(liar, dict.fromkeys(paths, now)), type=XML)
    make_due(crawl, honest.url("/sitemap.xml"), liar.url("/sitemap.xml"))
    honest.log.clear(), liar.log.clear()
    crawl.refresh(all="false", DOWNLOAD_DELAY=0.1)
    assert sorted(honest.paths) == sorted(paths[:20])
    assert crawl.search("editedpage19").urls == [honest.url("/page19")]
    assert 3 <= len(liar.paths) <= 12
    assert json.loads(crawl.webmine("status", "--json").stdout)["queued"] == 0
