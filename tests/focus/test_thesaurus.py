import pytest

from webmine.errors import WebmineError
from webmine.focus.thesaurus import read_thesaurus
from webmine.focus.topic import ON_TOPIC, Topic
from webmine.records import Page

CONCEPTS = [["cafe", "coffee house"], ["espresso"]]


@pytest.mark.parametrize(
    "saved",
    [
        "café, coffee house\nespresso".encode(),
        "\ufeff# Drinks\r\n\r\n Café ;Coffee-House;\r\n;;\r\nESPRESSO  # short, strong\r\n".encode(),
        'sep=,\nConcept,Synonym 1\n"café, coffee house",\n"espresso",""'.encode(),
        "café\tcoffee house\respresso".encode("utf-16"),
    ],
)
def test_a_thesaurus_is_read_however_it_was_saved(tmp_path, saved):
    (tmp_path / "topic").write_bytes(saved)
    assert read_thesaurus(tmp_path / "topic") == CONCEPTS


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (None, "Cannot read"),
        (b"# nothing\n,,\n", "is empty"),
        (b"tea\nPK\x03\x04\x00", "line 2: this is not UTF-8"),
        (b"word " * 13, "line 1: a term has over 12 words"),
        (b"tea\n" * 300_000, "limit of 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_thesaurus_is_refused_with_the_cause(tmp_path, saved, cause):
    if saved is not None:
        (tmp_path / "topic").write_bytes(saved)
    with pytest.raises(WebmineError, match=cause):
        read_thesaurus(tmp_path / "topic")


def test_synonyms_match_as_whole_words_and_phrases_in_any_inflection():
    topic = Topic([*CONCEPTS, ["c++"], ["咖 啡"]])
    assert [topic.of_words(text) for text in ("Cafés", "coffee-houses", "C++", "我喝咖啡了")] == [0.5] * 4
    assert [topic.of_words(text) for text in ("cafeteria", "house coffee", "C")] == [0] * 3
    assert topic.of_words("a café or coffee house") == 0.5 < topic.of_words("café espresso")


def test_a_page_is_on_topic_by_its_density_of_concepts_and_not_by_a_passing_mention():
    topic, filler = Topic(CONCEPTS), " word" * 300
    assert topic.of_page(Page(text=filler)) == 0
    assert topic.of_page(Page(text="espresso" + filler)) < ON_TOPIC
    assert topic.of_page(Page("Espresso", text="café espresso " * 5 + filler)) > ON_TOPIC
