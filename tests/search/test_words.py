import random

import pytest

from tests.corpora import fetched
from tests.search.sites import html
from webmine.search import analysis
from webmine.search.inversion import invert_words


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Café", "cafe"),
        ("cafe", "CAFÉ"),
        ("cafe\u0301", "café"),
        ("Straße", "strasse"),
        ("Łódź", "lodz"),
        ("İstanbul", "istanbul"),
        ("ΟΔΌΣ", "οδος"),
        ("ﬁnal", "final"),
        ("ＡＢＣ", "abc"),
        ("hy\u00adphen", "hyphen"),
        ("Java™", "java"),
        ("हिन्दी", "हिन्दी"),
        ("Notepad++", "notepad"),
        ("۱۴۰۲", "1402"),
        ("running", "runs"),
        ("it’s John’s", "john's"),
    ],
)
def test_a_word_is_found_and_highlighted_however_it_is_spelled(site, written, typed):
    site.put({"/a": f"before {written} after", "/b": "before and after"})
    assert site.find(typed) == ["/a"]
    assert site.search(typed).hits[0].highlights


def test_languages_with_signs_for_names_are_told_apart(site):
    site.put({"/cpp": "We use C++.", "/cs": "We use C#, too", "/c": "We use C here", "/r": "We use R"})
    assert [site.find(query) for query in ("C++", "c#", "C", "R")] == [["/cpp"], ["/cs"], ["/c"], ["/r"]]


@pytest.mark.parametrize(
    ("name", "part"), [("os.path.join", "path"), ("snake_case", "snake"), ("getElementById", "element")]
)
def test_an_identifier_is_found_as_typed_and_by_its_parts(site, name, part):
    decoy = "join the path of an os, in case a snake gets an element by id"
    site.put({"/decoy": decoy, "/code": f"Call {name}(x) and then wait for a while to see what happens next"})
    assert site.find(name)[0] == site.find(name.lower())[0] == "/code"
    assert site.matches(part) == {"/code", "/decoy"}


def test_an_identifier_on_its_own_outranks_one_inside_another(site):
    site.put(
        {"/inside": "see my_snake_case here", "/alone": "see snake_case here", "/apart": "case of snake"}
    )
    assert site.find("snake_case") == ["/alone", "/inside"]


def test_a_phrase_matches_whatever_the_case_of_its_humps(site):
    site.put({"/a": "the PostgreSQL server starts"})
    assert site.find('"the postgresql server"') == site.find('"PostgreSQL Server"') == ["/a"]


def test_a_page_is_stemmed_in_its_own_language(site):
    site.put(
        {
            "/de": html("Die Häuser", lang="de"),
            "/en": html("Mr Hauser", lang="en"),
            "/fr": html("Les chevaux", lang="fr-CA"),
            "/ru": html("Красивый город", lang="ru"),
            "/unknown": html("Hauses", lang="xx"),
        }
    )
    assert [site.find(word) for word in ("Haus", "cheval", "красивая")] == [["/de"], ["/fr"], ["/ru"]]


def test_text_without_spaces_is_searched_by_its_words(site):
    site.put({"/ja": "東京の天気予報はPythonとC++で", "/kyoto": "京都の東", "/ko": "검색엔진을 만들다"})
    assert site.matches("東京") == site.matches("天気予報") == site.matches("python c++") == {"/ja"}
    assert site.matches("京") == {"/ja", "/kyoto"}
    assert site.matches("검색") == {"/ko"}
    hit = site.search("天気").hits[0]
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["天気"]


def test_stop_words_are_kept_for_phrases(site):
    site.put({"/hamlet": "To be, or not to be", "/other": "not to be or to be"})
    assert site.find('"to be or not to be"') == ["/hamlet"]


def test_plain_text_is_searchable_across_its_line_ends(site):
    site.take([fetched("http://a.test/notes.txt", "a hard wrapped\nsentence", "text/plain")])
    assert site.find('"wrapped sentence" filetype:txt') == ["/notes.txt"]


def test_a_word_of_any_length_is_found(site):
    site.put({"/a": f"x {'ab' * 400} y"})
    assert site.find("ab" * 400) == ["/a"]


def test_the_bulk_analyser_agrees_with_the_one_for_queries():
    pieces = [*"aBc1_+#.- \né東™\u0301\u00adßﬁ\x00½", "++", "get", "Id", "HTTP"]
    chance = random.Random(0)
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=12))
        postings, lengths = invert_words({"body": [[text]]})["body"]
        terms = [
            term for term, count in zip(postings.terms, postings.counts, strict=True) for _ in range(count)
        ]
        expected, width = analysis.terms(text)
        assert sorted(zip(terms, postings.positions.tolist(), strict=True)) == sorted(expected), repr(text)
        assert lengths[0] == width == len(analysis.words(text)), repr(text)


def test_a_portuguese_plural_is_found_by_its_singular(site):
    site.put({"/a": html("As informações sobre as eleições", lang="pt")})
    assert site.matches("informação eleição") == {"/a"}


@pytest.mark.parametrize(
    "query",
    ["site: a.test stand", "filetype: html site:a.test", 'stand 27" 24"', '"fits 24"', "http://a.test/a"],
)
def test_a_query_as_people_type_it_means_what_they_meant(site, query):
    site.put({"/a": "A stand that fits 24 or 27 inches", "http://b.test/": "Another stand"})
    assert site.matches(query) == {"/a"}
