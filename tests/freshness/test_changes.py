import pytest

from tests.corpora import ended, fetched, take
from webmine.corpus import Corpus
from webmine.corpus.changes import changes_since, read_since, text_diff
from webmine.errors import WebmineError
from webmine.folder import Folder
from webmine.records import RESCHEDULED

URL = "http://site.example/"


@pytest.fixture
def corpus(tmp_path):
    with Corpus(Folder(tmp_path)) as opened:
        yield opened


def summary(corpus, since):
    return [(change.kind, change.diff) for change in changes_since(corpus, since)]


def test_several_changes_in_the_period_show_as_one_from_the_text_that_it_began_with(corpus):
    take(corpus, [fetched(URL, f"<p>Price: {at}</p>", at=at) for at in (10, 20, 30)])
    assert summary(corpus, 15) == [("changed", ["-Price: 10", "+Price: 30"])]
    assert summary(corpus, 25) == [("changed", ["-Price: 20", "+Price: 30"])]
    assert summary(corpus, 35) == []
    assert summary(corpus, 5)[0][0] == "new"


def test_text_that_a_site_or_the_user_withdrew_is_never_shown(corpus):
    take(corpus, [fetched(URL, f"<p>Secret {at}</p>", at=at) for at in (10, 20)])
    take(corpus, [fetched(URL, '<meta name="robots" content="noarchive"><p>Secret</p>', at=30)])
    assert summary(corpus, 15) == [("changed", [])]
    take(corpus, [ended(URL, "excluded", 40, cause="forgotten")])
    assert summary(corpus, 0) == []


def test_a_moved_due_time_reaches_the_corpus_and_counts_as_no_visit(corpus):
    take(
        corpus,
        [
            fetched(URL, "<p>Text</p>", at=10),
            ended(URL, "unchanged", 11, cause=RESCHEDULED, next_fetch_at=99),
        ],
    )
    page = corpus.find(URL)
    assert (page["next_fetch_at"], page["cause"], corpus.value("SELECT count(*) FROM visits")) == (99, "", 1)


def test_a_diff_shows_each_passage_with_a_line_around_it():
    old = "\n".join("abcdefghij")
    new = old.replace("c", "C").replace("h\n", "")
    assert text_diff(old, new) == [" b", "-c", "+C", " d", "@@", " g", "-h", " i"]
    assert text_diff(old, old) == []


def test_a_huge_page_gets_a_plain_list_of_the_lines_that_came_and_went():
    old = "\n".join(map(str, range(100_000)))
    assert text_diff(f"first\n{old}\nend", f"{old}\nlast") == ["-first", "-end", "+last"]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("1d", 86400),
        ("30s", 30),
        ("90 min", 5400),
        ("1.5H", 5400),
        ("2 weeks ago", 1209600),
        ("1970-01-11", 9136000),
    ],
)
def test_since_is_a_span_or_a_date(text, seconds):
    assert read_since(text, 10_000_000) == 10_000_000 - seconds


@pytest.mark.parametrize("text", ["", "3", "2000", "1 month", "01/02/2026", "-1d"])
def test_an_unclear_since_is_refused(text):
    with pytest.raises(WebmineError, match="Give a span"):
        read_since(text, 0)
