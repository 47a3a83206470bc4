import pytest

from tests.corpora import fetched, take
from tests.sites import page
from tests.web.garden import BEDS
from tests.web.visitors import serving
from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.web import page_view
from webmine.web.rendering import readable


@pytest.fixture
def view(garden, visitor):
    return lambda path, **parameters: visitor.get("/page", url=garden.home.url(path), **parameters)


@pytest.mark.parametrize(
    ("path", "verdict"),
    [
        ("/roses", "indexed It was fetched"),
        ("/roses/again", "duplicate It has the same content as"),
        ("/hop/1", "redirected It redirects to"),
        ("/private", "robots.txt"),
        ("/nowhere", "failed The server answered 404"),
        ("/lost", "gone The server answered 410"),
        ("/never-heard-of", "unknown No seed"),
    ],
)
def test_it_says_why_a_url_is_or_is_not_indexed(view, path, verdict):
    assert verdict in view(path).one("#verdict")


def test_it_shows_the_cached_text_unless_the_page_forbids_it(view):
    assert view("/untitled").one(".cached h3") == "A heading is no title"
    assert "noarchive" in view("/secret").one("#text")
    assert "zirconium" not in view("/secret").text


def test_in_links_come_with_their_anchors_and_through_redirects_and_copies(garden, view):
    pages = [view("/roses", links=number) for number in (1, 2, 3)]
    rows = [row for it in pages for row in it.all("#in-links .rows > li")]
    assert pages[0].one("#in-links h2") == f"In-links {len(rows)}" == f"In-links {BEDS + 3}"
    assert "all about thorns 1" in pages[0].all(".chips li")
    ways = {row.rpartition("by way of ")[2] for row in rows if "by way of" in row}
    assert ways == {readable(garden.home.url(path)) for path in ("/hop/1", "/roses/again")}


def test_it_lists_duplicates_related_pages_and_the_next_visit(garden, view):
    answer, site = view("/roses"), readable(garden.home.url())
    assert sorted(answer.all("#duplicates li")) == [f"{site}roses/againexact", f"{site}roses/printednear"]
    assert answer.all("#related bdi")[0] == "Climbers"
    assert answer.all("#facts .facts > div")[0].startswith("Next visit")
    assert len(answer.all("#visits dd")) == 3


def test_each_change_shows_its_own_difference(visitor, view):
    latest = view("/diary")
    assert latest.all("#history .badge") == ["changed", "changed", "new"]
    assert (latest.one("del"), latest.one("ins")) == ("Sow in June.", "Sow in July.")
    earlier = visitor.get(latest.links("#history a")[0].partition("#")[0])
    assert (earlier.one("del"), earlier.one("ins")) == ("Sow in May.", "Sow in June.")


def test_a_page_that_turns_noarchive_hides_its_earlier_texts_too(tmp_path):
    with Corpus(Folder(tmp_path)) as corpus:
        for body in ("<p>first words", "<p>second words", '<meta name="robots" content="noarchive"><p>third'):
            take(corpus, [fetched("http://a.test/", f"<title>A</title>{body}")])
    with serving(Folder(tmp_path)) as visitor:
        answer = visitor.get("/page", url="http://a.test/")
    assert answer.all("#history .badge") == ["changed", "changed", "new"]
    assert "words" not in answer.text


def test_what_is_cut_short_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(page_view, "IN_LINKS_READ", 3)
    monkeypatch.setattr(page_view, "TEXT_SHOWN", 10)
    with Corpus(Folder(tmp_path)) as corpus:
        take(corpus, [fetched(f"http://a.test/{n}", page(f"Page {n}", "/0")) for n in range(6)])
    with serving(Folder(tmp_path)) as visitor:
        answer = visitor.get("/page", url="http://a.test/0")
    assert "In-links 5 These are from the first 3;" in answer.one("#in-links")
    assert "more characters" in answer.one(".cached .notice")


def test_an_address_is_decoded_for_reading_unless_that_would_deceive():
    assert readable("https://a.test/caf%C3%A9") == "a.test/café"
    assert readable("https://a.test/%E2%80%AEfdp.exe") == "a.test/%E2%80%AEfdp.exe"
