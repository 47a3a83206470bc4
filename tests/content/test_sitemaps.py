import gzip
import json

import pytest

from tests.needs import shared
from webmine.content.sitemaps import Listed, read_sitemap
from webmine.errors import UnreadableError

URL = "http://site.test/sitemap.xml"


def test_every_public_sample_is_read():
    folder = shared("data/sitemaps")
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        sitemap = read_sitemap(URL, (folder / name).read_bytes())
        assert [entry.url for entry in sitemap.entries] == expected["urls"], name
        assert sitemap.kind == {"index": "index", "rss": "feed", "atom": "feed"}.get(
            expected["kind"], "sitemap"
        )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sloppy_file_that_was_cut_short_gives_its_whole_urls(encoding):
    xml = "\n<urlset><url><loc> /a?b&copy=1 </loc><lastmod>1970-01-02</lastmod></url><url><loc>/ha"
    assert read_sitemap(URL, xml.encode(encoding)).entries == [Listed("http://site.test/a?b&copy=1", 86400)]


@pytest.mark.parametrize("body", [b"", b"Not found", b"<!doctype html><p>\nhttp://site.test/\n", b"<svg/>"])
def test_anything_else_is_no_sitemap(body):
    assert read_sitemap(URL, body) is None


def test_a_sitemap_past_a_limit_is_refused():
    for body, cause in (
        (gzip.compress(b" " * (51 << 20), 1), "50 MB"),
        (b"http://site.test/\n" * 50_001, "50,000"),
        (b'<!DOCTYPE u [<!ENTITY a "b">]><urlset>&a;</urlset>', "entities"),
        (gzip.compress(b"http://site.test/")[:-9], "damaged"),
    ):
        with pytest.raises(UnreadableError, match=cause):
            read_sitemap(URL, body)
