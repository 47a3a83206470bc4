import random

import networkx
import pytest

from tests.search.sites import Site, filler, link
from webmine.corpus.graph import LinkGraph


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as made:
        yield made


def ranks(site):
    found = site.corpus.db.execute("SELECT url, pagerank FROM ranks JOIN pages ON id = page")
    return {url.removeprefix("http://a.test"): rank for url, rank in found}


def test_two_pages_that_link_only_to_each_other_get_one_each(site):
    site.put({"/a": link("/b", "b"), "/b": link("/a", "a")})
    assert ranks(site) == pytest.approx({"/a": 1, "/b": 1})


@pytest.mark.parametrize("seed", range(3))
def test_pagerank_and_hits_agree_with_networkx_with_dangling_pages(site, seed):
    web = networkx.gnp_random_graph(40, 0.08, seed, directed=True)
    web.remove_edges_from(list(web.out_edges(random.Random(seed).sample(range(40), 6))))
    site.put({f"/{n}": filler(n) + "".join(link(f"/{target}", "x") for target in web[n]) for n in web})
    expected = networkx.pagerank(web, tol=1e-12, max_iter=1000)
    assert ranks(site) == pytest.approx({f"/{n}": 40 * rank for n, rank in expected.items()}, abs=1e-6)
    graph = LinkGraph.of(site.corpus)
    for ours, theirs in zip(graph.hits(), networkx.hits(web, tol=1e-12), strict=True):
        by_id = {site.id_of(f"/{n}"): score for n, score in theirs.items()}
        assert dict(zip(graph.pages.tolist(), ours, strict=True)) == pytest.approx(by_id, abs=1e-6)


def test_redirects_and_copies_stand_for_their_originals_and_nofollow_links_for_nothing(site):
    targets = link("/old", "x") + link("/b/copy", "x") + link("/b", "x") + link("/c", "x", rel="nofollow")
    site.put(
        {"/": targets + link("/loop", "x"), "/a": filler(1), "/b": filler(2), "/b/copy": filler(2), "/c": "c"}
    )
    site.end("/old", "redirected", redirect_to="http://a.test/a")
    site.end("/loop", "redirected", redirect_to="http://a.test/loop")
    found = ranks(site)
    assert found.keys() == {"/", "/a", "/b", "/c"}
    assert found["/a"] == pytest.approx(found["/b"])
    assert found["/a"] > found["/c"] == pytest.approx(found["/"])


def test_a_graph_without_links_has_no_hubs(site):
    assert [scores.tolist() for scores in LinkGraph.of(site.put({"/a": "a"}).corpus).hits()] == [[0], [0]]
