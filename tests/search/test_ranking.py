import math

import pytest

from tests.search.sites import filler, html, link
from webmine.search import Searcher
from webmine.search.weights import Weights


def test_field_counts_are_combined_before_they_saturate(site):
    site.put(
        {"/a": html("heron heron marsh reeds", "heron watch"), "/b": html("one two three four", "five six")}
    )
    with Searcher(site.folder, Weights(Weights().fields | {"title": 3, "body": 1}, k1=2)) as searcher:
        parts = searcher.search("heron", explain=True).hits[0].explanation
    count = 3 * 1 + 1 * 2  # every field is of average length
    expected = math.log(1 + 1.5 / 1.5) * count * (2 + 1) / (count + 2)
    assert parts["heron in title ×1, body ×2"] == pytest.approx(expected, abs=1e-3)


def test_title_headings_and_anchors_outweigh_the_body(site):
    site.put(
        {
            "/body": html(f"<h2>Some birds</h2><p>{filler(1)} heron</p>", "One page"),
            "/title": html(f"<h2>Some birds</h2><p>{filler(2)}</p>", "Heron page"),
            "/heading": html(f"<h2>Heron birds</h2><p>{filler(3)}</p>", "One page"),
            "/anchor": html(f"<h2>Some birds</h2><p>{filler(4)}</p>", "One page"),
            "/source": html(link("/anchor", "grey heron") + filler(5), "One page"),
        }
    )
    assert set(site.find("heron")[:3]) == {"/title", "/heading", "/anchor"}


def test_the_exact_form_is_preferred(site):
    site.put({"/other": "we connected it", "/exact": "we connect it"})
    assert site.find("connect") == ["/exact", "/other"]
    assert site.find("connected") == ["/other", "/exact"]


def test_nearby_words_are_preferred(site):
    site.put(
        {
            "/far": f"grey {filler(1)} heron",
            "/near": f"heron is grey {filler(2, 39)}",
            "/adjacent": f"grey heron {filler(3)}",
        }
    )
    assert site.find("grey heron") == ["/adjacent", "/near", "/far"]


@pytest.mark.parametrize(
    "name", ["Insert or replace", "INSERT OR REPLACE", "4.2. Insert or replace — Manual"]
)
def test_the_name_of_a_page_finds_it_first(site, name):
    rival = "<h1>4.2 Manual: insert or replace again</h1>" + "<p>insert or replace, 4.2 manual</p>" * 30
    site.put(
        {
            "/rival": html(rival, "More on insert or replace — Manual 4.2"),
            "/named": html("Little is said.", "4.2. Insert or replace — Manual"),
            **{f"/{n}": link("/rival", "how to insert or replace") + filler(n) for n in range(10)},
        }
    )
    assert site.find(name)[0] == "/named"


def test_the_page_that_defines_a_term_beats_those_that_mention_or_list_it(site):
    site.put(
        {
            "/contents": f'<p>{filler(1)}</p><p><a href="/elsewhere">frob()</a></p>',
            "/mention": f"<p>{filler(2)} frob(x)</p>",
            "/reference": f"<p>{filler(3)}</p><dl><dt>frob(x)</dt><dd>Does it.</dd></dl>",
        }
    )
    assert site.find("frob") == ["/reference", "/mention", "/contents"]


def test_pagerank_breaks_ties_but_does_not_beat_the_words(site):
    pages = {
        "/lonely": f"heron {filler(1)}",
        "/popular": f"heron {filler(2)}",
        "/apt": f"heron heron heron {filler(3)}",
    }
    site.put(pages | {f"/{n}": link("/popular", "") + filler(f"s{n}") for n in range(20)})
    assert site.find("heron") == ["/apt", "/popular", "/lonely"]


def test_a_link_in_a_template_counts_for_less_than_one_in_the_text(site):
    menu = '<html><body><nav><a href="/menu">grey heron</a></nav><main>{}</main></body></html>'
    site.put({f"/{n}": menu.format(filler(n)) for n in range(20)})
    site.put({"/menu": filler("m"), "/text": filler("t"), "/source": link("/text", "grey heron")})
    assert site.find("inanchor:heron") == ["/text", "/menu"]


@pytest.mark.parametrize("repeater", ["http://a.test", "http://farm.test"])
@pytest.mark.parametrize("text", ["heron guide", "heron {}"])
def test_one_site_repeating_itself_counts_for_less_than_a_few_that_agree(site, repeater, text):
    site.put({f"{repeater}/{n}": link("/pushed", text.format(n)) + filler(n) for n in range(60)}, final=None)
    site.put(
        {f"http://s{n}.test/": link("/earned", "heron guide") + filler(f"s{n}") for n in range(4)}, final=None
    )
    site.put({"/pushed": filler("p"), "/earned": filler("e")})
    assert site.find("inanchor:heron") == ["/earned", "/pushed"]


def test_a_nofollow_link_counts_for_nothing(site):
    site.put({"/a": filler(1), "/b": link("/a", "heron", rel="nofollow")})
    assert site.find("heron") == ["/b"]


def test_near_copies_are_one_result_but_a_word_of_their_own_finds_them(site):
    text = f"heron {filler(1, 300)}"
    site.put({"/a/print": html(f"{text} printable", "Birds"), "/a": html(text, "Birds"), "/b": "heron"})
    results = site.search("heron")
    assert results.total == 2
    assert {hit.url: hit.folded for hit in results.hits} == {"http://a.test/a": 1, "http://a.test/b": 0}
    assert set(site.find("heron", fold=False)) == {"/a", "/a/print", "/b"}
    assert site.find("printable") == ["/a/print"]
    assert site.searcher.related(site.id_of("/a"))[0].url == "http://a.test/b"


def test_an_exact_copy_lends_its_anchors_to_the_original(site):
    site.put({"/a": filler(1), "/a/copy": filler(1), "/b": link("/a/copy", "heron")})
    assert site.find("inanchor:heron") == ["/a"]


@pytest.mark.parametrize("query", ["grey heron", '"grey heron" OR mar*', "heron zebra", "grey.heron -zebra"])
def test_the_explanation_adds_up_to_the_score(site, query):
    site.put(
        {
            "/a": html("<h1>Grey heron</h1>a grey heron", "Grey heron"),
            "/b": link("/a", "grey heron") + "marsh",
        }
    )
    hits = site.search(query, explain=True).hits
    assert len(hits) == 2
    for hit in hits:
        assert sum(hit.explanation.values()) == pytest.approx(hit.score, abs=0.01)
