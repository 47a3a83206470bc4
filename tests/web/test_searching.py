import json
import shutil

import pytest

from tests.corpora import fetched, take
from tests.sites import page
from tests.web.garden import BEDS
from tests.web.visitors import serving
from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.search.indexing import update_index

TITLES = ".hit h2"


def test_the_api_answers_as_the_command_does(garden, visitor):
    printed = json.loads(garden.crawl.webmine("search", "roses pruning", "--json").stdout)
    assert printed["hits"]
    assert visitor.get("/api/search", q="roses pruning").json() == printed


def test_the_api_pages_counts_and_unfolds(garden, visitor):
    whole = visitor.get("/api/search", q="compost", limit=100, facets=True).json()
    assert whole["types"] == {"html": BEDS + 4, "txt": 1}
    assert visitor.get("/api/search", q="compost", limit=5, offset=10).json()["hits"] == whole["hits"][10:15]
    unfolded = visitor.get("/api/search", q="pruning", fold=False).json()
    assert garden.home.url("/roses/printed") in [hit["url"] for hit in unfolded["hits"]]


def test_the_api_says_why_and_how_the_crawl_stands(garden, visitor):
    assert visitor.get("/api/why", url=garden.home.url("/private")).json()["state"] == "excluded"
    assert visitor.get("/api/status").json() == json.loads(garden.crawl.webmine("status", "--json").stdout)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/api/search", "Parameter q"),
        ("/api/search?q=a&limit=1001", "1000"),
        ("/api/search?q=a&offset=-1", "Parameter offset"),
        ("/api/search?q=" + "a" * 1001, "Shorten it"),
        ("/api/why?url=ftp://x", "not a web address"),
        ("/?q=a&page=0", "Parameter page"),
        ("/?q=a&since=yesterday", "Parameter since"),
        ("/?q=a&site=a+OR+b", "Parameter site"),
        ("/pages?state=lost", "Parameter state"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_request_is_told_its_cause(visitor, path, cause):
    answer = visitor.get(path)
    assert answer.status == 400
    assert cause in (
        answer.json()["error"] if path.startswith("/api") else answer.one("main p:first-of-type")
    )


@pytest.mark.parametrize("query", ['"', "(((", ")", "-", "OR", "site:", "\x00", "%ff", "*", "{{7*7}}", "  "])
def test_no_query_causes_an_error(visitor, query):
    assert visitor.get("/", q=query).status == visitor.get("/", q=query, type="html").status == 200
    assert visitor.get("/api/complete", q=query).status == 200


def test_the_words_of_the_query_are_marked_in_their_forms(visitor):
    assert visitor.get("/", q="intitle:climbers prune").all(".hit mark") == ["pruning"]


@pytest.mark.parametrize("query", ["compost", "OR compost", "compost OR", 'compost "', "allintext: compost"])
def test_a_filter_holds_whatever_the_words_are(visitor, query):
    assert visitor.get("/", q=query, type="txt").all(TITLES) == ["Notes on compost"]


def test_dates_may_come_in_either_order_or_alone(visitor):
    for dates in ({"since": "2019-06-01", "until": "2019-01-01"}, {"since": "", "until": "2019-06-01"}):
        assert visitor.get("/", q="compost", **dates).all(TITLES) == ["Almanac"]
    assert visitor.get("/", q="compost", past="day").one("#total") == f"{BEDS + 4} results"


def test_did_you_mean_keeps_the_filters_out_of_the_box(visitor):
    answer = visitor.get("/", q="compsot", type="txt")
    assert answer.one(".spelling") == "Did you mean compost?"
    assert visitor.get(*answer.links(".spelling a")).all(TITLES) == ["Notes on compost"]


def test_a_partial_match_says_so(visitor):
    assert "pages with some" in visitor.get("/", q="hemlock zirconium").one(".notice")


def test_a_page_past_the_last_leads_to_the_last(visitor):
    assert visitor.get("/", q="compost", page=99).headers["Location"] == "/?q=compost&page=3"


def test_the_cache_operator_shows_the_text_unless_the_page_forbids_it(garden, visitor):
    assert "Sow in July." in visitor.get("/", q=f"cache:{garden.home.url('/diary')}").one(".cached")
    assert "zirconium" not in visitor.get("/", q=f"cache:{garden.home.url('/secret')}").text


def test_an_address_that_is_not_found_leads_to_the_reason(garden, visitor):
    [why] = visitor.get("/", q=f"info:{garden.home.url('/private')}").links(".nothing a")
    assert "robots.txt" in visitor.get(why).one("#verdict")


def test_a_damaged_index_is_explained_to_the_owner_alone(tmp_path):
    folder = Folder(tmp_path)
    with Corpus(folder) as corpus:
        take(corpus, [fetched("http://a.test/", page("Apples"))])
        update_index(corpus, final=True)
    for path in folder.index_dir.glob("*.toc"):
        path.write_bytes(b"rubbish")
    with serving(folder) as owner, serving(folder, search_only=True) as stranger:
        assert "Run `webmine index`" in owner.get("/api/search", q="apples").json()["error"]
        assert owner.get("/dashboard").status == 200
        answer = stranger.get("/", q="apples")
        assert answer.status == 503 and str(tmp_path) not in answer.text
        shutil.rmtree(folder.index_dir)
        assert owner.get("/", q="apples").one("h1") == "Nothing is searchable yet"
