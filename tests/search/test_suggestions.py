import pytest

from tests.search.sites import filler
from webmine.search.lexicon import sound_of


def test_robert_and_rupert_sound_alike():
    assert sound_of(b"robert") == sound_of(b"rupert") == b"R163"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("databse", "database"),
        ("Dtaabase Index", "database Index"),
        ("xatabase", "database"),
        (
            'intitle:"databse indx" -databse site:databse.test',
            'intitle:"database index" -databse site:databse.test',
        ),
        ("snake_caes", "snake_case"),
        ("shwarzenager", "schwarzenegger"),
        ("sittin", "sitting"),
        ("kitten", None),  # three edits from sitting
        ("database", None),
        ("databases", None),
        ("2024", None),
    ],
)
def test_an_unknown_word_is_corrected_from_the_corpus(site, typed, meant):
    site.put({"/a": "database index sitting snake_case Schwarzenegger 2025"})
    assert site.search(typed).did_you_mean == meant


def test_of_equally_near_words_the_one_that_sounds_the_same_wins(site):
    site.put({"/a": "robert", "/b": "expert"})
    assert site.search("rupert").did_you_mean == "robert"


def test_of_equally_near_words_the_commoner_wins_unless_the_other_fits_the_query(site):
    site.put({f"/{n}": f"batch {filler(n)}" for n in range(5)} | {"/fire": "match fire"})
    assert site.search("zatch").did_you_mean == "batch"
    assert site.search("fire zatch").did_you_mean == "fire match"


def test_completions_are_the_commonest_words_that_go_with_the_earlier_ones(site):
    site.put({"/a": "heron marsh", "/b": "heron herd", "/c": "heron hermit crab", "/d": "herd my_herbs"})
    assert site.searcher.complete("Her") == ["heron", "herd", "hermit"]
    assert site.searcher.complete("her", limit=1) == ["heron"]
    assert site.searcher.complete("crab her") == ["crab hermit", "crab heron"]
    assert site.searcher.complete("zebra her") == site.searcher.complete("") == []


def test_the_words_of_a_page_that_has_left_are_not_offered(site):
    site.put({"/a": "zeppelin", **{f"/{n}": filler(n) for n in range(9)}})
    assert site.search("zepelin").did_you_mean == "zeppelin"
    site.end("/a", final=False)
    assert site.search("zepelin").did_you_mean is None
    assert site.searcher.complete("zep") == []


def test_a_completion_keeps_the_accents_that_were_typed(site):
    assert site.put({"/a": "Bücher"}).searcher.complete("Bü") == ["bücher"]
