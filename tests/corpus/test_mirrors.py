import pytest

from tests.search.sites import Site, filler, html, link
from webmine.corpus.mirrors import mirrored_sites


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as made:
        yield made.put(pages("a.test", range(6)))


def pages(host, numbers, folder="", extra=""):
    return {f"http://{host}{folder}/{n}": html(f"{filler(n, 300)} {extra}", f"Page {n}") for n in numbers}


@pytest.mark.parametrize("extra", ["", "mirrored"])
def test_a_mirror_is_found_and_links_to_it_count_for_the_original(site, extra):
    site.put(pages("mirror.test", range(4), extra=extra))
    site.put(
        {"http://c.test/": link("http://mirror.test/1", "heron") + link("http://mirror.test/5", "unvisited")}
    )
    assert mirrored_sites(site.corpus) == {"mirror.test": "a.test"}
    assert (site.find("inanchor:heron"), site.find("inanchor:unvisited")) == (["/1"], ["/5"])
    assert site.find("link:a.test/5") == ["http://c.test/"]
    rank = dict(site.corpus.db.execute("SELECT * FROM ranks"))
    assert rank[site.id_of("/1")] == pytest.approx(rank[site.id_of("/5")])
    assert rank[site.id_of("/1")] > rank[site.id_of("/2")]


def test_all_mirrors_name_the_one_original(site):
    site.put(pages("mirror.test", range(6)) | pages("second-mirror.test", range(6)))
    assert mirrored_sites(site.corpus) == {"mirror.test": "a.test", "second-mirror.test": "a.test"}


def test_a_site_that_borrows_a_few_pages_or_files_them_elsewhere_is_no_mirror(site):
    site.put(
        pages("borrower.test", [0, 1, 2, *range(10, 16)]) | pages("archive.test", range(6), folder="/old")
    )
    assert mirrored_sites(site.corpus) == {}


def test_a_site_that_stops_mirroring_gets_its_links_back(site):
    site.put(pages("mirror.test", range(3)) | {"http://c.test/": link("http://mirror.test/5", "heron")})
    assert site.find("inanchor:heron") == ["/5"]
    site.put({"http://mirror.test/0": filler("own")})
    assert (mirrored_sites(site.corpus), site.find("inanchor:heron")) == ({}, [])
