import random
from datetime import UTC, datetime

import pytest

from tests.corpora import ended, fetched
from tests.search.sites import Site, html, link
from webmine.errors import WebmineError
from webmine.search.query import LONGEST_QUERY

NOTES = "http://docs.b.test:8080/notes.txt"


def day(*date):
    return datetime(*date, 12, tzinfo=UTC).timestamp()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("crawl")) as site:
        site.put(
            {"/fruit/apple": html("red apple pie with cinnamon", "Baking")}, modified_at=day(2020, 2, 29)
        )
        site.put(
            {"/fruit/pear": html("green pear pie with cinnamon, red", "Apple")}, modified_at=day(2021, 12, 31)
        )
        site.put({"/": html(link("/old", "learn data science") + link("/fruit/pear", "data"), "Home")})
        site.put({"/private": html("hidden recipe", head='<meta name="robots" content="noarchive">')})
        site.take([fetched(NOTES, "apple notes", "text/plain")])
        yield site.take([ended("http://a.test/old", "redirected", redirect_to="http://a.test/fruit/apple")])


APPLE, PEAR = "/fruit/apple", "/fruit/pear"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("red pie", {APPLE, PEAR}),
        ("red AND green", {PEAR}),
        ('"red apple"', {APPLE}),
        ("“red apple”", {APPLE}),
        ('"apple red"', set()),
        ('"pies"', set()),
        ("green OR notes", {PEAR, NOTES}),
        ("pie green OR notes", {PEAR}),
        ("(red green) OR notes", {PEAR, NOTES}),
        ("pie -green", {APPLE}),
        ('pie -"red apple"', {PEAR}),
        ("apple -(green OR notes)", {APPLE}),
        ("apple-pie", {APPLE, PEAR}),
        ("pie --green", {PEAR}),
        ("cinna*", {APPLE, PEAR}),
        ("fruit", set()),
        ("apple site:b.test", {NOTES}),
        ("SITE:Docs.B.test:8080", {NOTES}),
        ("site:docs.b.test:81", set()),
        ("site:s.b.test", set()),
        ("site:http://a.test/fruit/", {APPLE, PEAR}),
        ("apple -site:a.test", {NOTES}),
        ("apple (site:b.test OR intitle:baking)", {NOTES, APPLE}),
        ("apple filetype:TXT", {NOTES}),
        ("apple filetype:pdf", set()),
        ("intitle:apple pie", {PEAR}),
        ("apple -intitle:apple site:a.test", {APPLE}),
        ("intext:apple pie", {APPLE}),
        ('intext:"pear pie"', {PEAR}),
        ("inurl:fruit", {APPLE, PEAR}),
        ("inurl:fruit/pear", {PEAR}),
        ("inanchor:science", {APPLE}),
        ("inanchor:data", {APPLE, PEAR}),
        ("inanchor:data red", {APPLE, PEAR}),
        ("allinanchor: data red", set()),
        ("allinanchor:data learn", {APPLE}),
        ("daterange:2020-02-29..2021-12-30", {APPLE}),
        ("daterange:2020-01-01-2021-12-31", {APPLE, PEAR}),
        ("daterange:2020-2021", {APPLE, PEAR}),
        ("daterange:20200229-20200301", {APPLE}),
        ("daterange:..2021-11", {APPLE}),
        ("daterange:2021", {PEAR}),
        ("pie daterange:2020-03..", {PEAR}),
        ("daterange:2458909-2458909", {APPLE}),
        ("daterange:2020-13-45", set()),
        ("link:a.test/fruit/apple", {"/"}),
        ("link:http://a.test/nowhere", set()),
        ("related:a.test/fruit/apple pie", {PEAR}),
        ("info:http://a.test/old", {APPLE}),
        ("cache:a.test/fruit/pear", {PEAR}),
        ("cache:a.test/private", set()),
        ("red:apple", {APPLE, PEAR}),
        ("", set()),
    ],
)
def test_a_query_matches_what_it_says(site, query, expected):
    assert site.matches(query) == expected


def test_cache_gives_the_whole_text_unless_the_page_forbids_it(site):
    assert site.search("cache:a.test/fruit/apple").hits[0].cached == "red apple pie with cinnamon"
    assert site.search("info:a.test/private").hits[0].cached is None


def test_if_no_page_has_all_the_words_those_with_most_come_first_and_the_result_says_so(site):
    results = site.search("green cinnamon notes site:a.test")
    assert results.partial and results.urls == ["http://a.test" + PEAR, "http://a.test" + APPLE]
    assert not site.search("green cinnamon").partial
    assert site.find('"pie red" cinnamon') == []


def test_pages_of_results_add_up_to_the_whole(site):
    pages = [site.find("apple", limit=1, offset=offset) for offset in range(4)]
    assert pages == [[path] for path in site.find("apple")] + [[]]
    assert site.search("apple", limit=0).total == 3


def test_results_are_counted_by_site_and_type(site):
    results = site.search("apple", limit=1, facets=True)
    assert (results.sites, results.types) == ({"a.test": 2, "docs.b.test:8080": 1}, {"html": 2, "txt": 1})


def test_a_query_past_the_limit_is_refused(site):
    with pytest.raises(WebmineError, match="1,000"):
        site.search("a" * (LONGEST_QUERY + 1))


def test_no_text_causes_an_error(site):
    operators = "site filetype intitle intext inurl inanchor allinanchor daterange link related info cache"
    pieces = [f"{name}:" for name in operators.split()] + [*'""(())--**  _+#:/\\[]~^.\0\n東é\ud800\u0301İſ']
    pieces += [
        " OR ",
        " AND ",
        "NOT",
        "apple",
        "pie",
        "aple",
        "http://",
        "a.test",
        "9999",
        "ſite:",
        "İntitle:",
    ]
    chance = random.Random(0)
    queries = ["".join(chance.choices(pieces, k=chance.randint(1, 9))) for _ in range(1200)]
    repeated = [
        (piece * 1000)[:LONGEST_QUERY] for piece in [*pieces, "a OR ", "-(", "a AND ", "a OR b AND ", "a "]
    ]
    for query in queries + repeated:
        results = site.search(query, explain=True, facets=True)
        assert len(results.hits) == min(results.total, 10), query
        assert isinstance(site.searcher.complete(query), list)
