import pytest

from tests.corpora import ended, fetched
from tests.mining.commands import SITE, page
from webmine.corpus import Corpus
from webmine.mining.alerts import checked
from webmine.search.indexing import update_index

DAY = 86400
FILLER = "The meeting was held on a Tuesday in the hall. " * 30


@pytest.fixture
def publish(webmine):
    def run(*outcomes):
        webmine.take(*outcomes)
        with Corpus(webmine.folder) as corpus:
            update_index(corpus, final=True)

    run(
        page("/praise", f"{FILLER} I love the wonderful Acme kettle. {FILLER}", at=DAY),
        page("/tea", "A kettle"),
    )
    webmine("alerts", "--add", "acme  kettle")
    return run


def news(webmine):
    (alert,) = webmine.json("alerts")["alerts"]
    return [(it["url"].removeprefix(SITE), it["kind"], it["tone"]) for it in alert["mentions"]]


def test_a_matching_page_is_reported_once_with_its_passage(webmine, publish):
    text = webmine("alerts")
    assert "I love the wonderful Acme kettle." in text and "positive" in text and "/tea" not in text
    assert webmine("alerts") == ""


def test_a_change_is_reported_and_mentions_are_counted_by_day(webmine, publish):
    news(webmine)
    publish(
        page("/praise", "I hate the awful Acme kettle now.", at=3 * DAY),
        page("/fact", "The Acme kettle holds a litre.", at=3 * DAY),
    )
    assert news(webmine) == [("/praise", "changed", "negative"), ("/fact", "new", "neutral")]
    (alert,) = webmine.json("alerts", "--list")["alerts"]
    first, second = alert["history"]
    assert [(it["date"], it["mentions"]) for it in (first, second)] == [("1970-01-02", 1), ("1970-01-04", 2)]
    assert first["sentiment"] > 0 > second["sentiment"]


def test_the_same_text_fetched_again_or_moved_is_no_news(webmine, publish):
    text = f"{FILLER} I love the wonderful Acme kettle. {FILLER}"
    news(webmine)
    publish(page("/praise", text, at=2 * DAY))
    assert news(webmine) == []
    publish(page("/p", text), ended(f"{SITE}/praise", "gone"))
    assert news(webmine) == []
    assert [day["mentions"] for day in webmine.json("alerts")["alerts"][0]["history"]] == [1]


def test_a_copy_of_an_old_version_is_no_news_when_its_original_changes(webmine, publish):
    publish(page("/praise/print", f"{FILLER} I love the wonderful Acme kettle. {FILLER}", title="/praise"))
    news(webmine)
    publish(page("/praise", "The Acme kettle holds a litre.", at=3 * DAY))
    assert (news(webmine), news(webmine)) == ([("/praise", "changed", "neutral")], [])


def test_a_page_waits_until_the_index_has_its_latest_text(webmine, publish):
    webmine.take(page("/praise", "Withdrawn."))
    assert news(webmine) == []
    publish()
    assert news(webmine) == []


def test_a_forgotten_page_leaves_the_history(webmine, publish):
    news(webmine)
    publish(ended(f"{SITE}/praise", "excluded", cause="forgotten"))
    assert webmine.json("alerts")["alerts"][0]["history"] == []


def test_news_that_could_not_be_shown_comes_again(webmine, publish):
    with pytest.raises(BrokenPipeError), checked(webmine.folder, look=True):
        raise BrokenPipeError
    assert news(webmine) == [("/praise", "new", "positive")]


def test_the_english_lexicon_does_not_judge_other_languages(webmine, publish):
    publish(fetched(f"{SITE}/de", "<html lang=de><p>Die Acme kettle war die beste.</p>"))
    assert ("/de", "new", None) in news(webmine)


def test_queries_are_saved_once_and_can_be_removed(webmine, publish):
    news(webmine)
    webmine("alerts", "--add", "acme kettle")
    assert news(webmine) == []
    assert "no word" in webmine.refusal("alerts", "--add", " ")
    assert "--list" in webmine.refusal("alerts", "--remove", "teapot")
    assert webmine.json("alerts", "--remove", "acme kettle") == {"alerts": []}
