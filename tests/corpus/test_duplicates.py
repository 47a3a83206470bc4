import random

import pytest

from tests.corpora import ended, fetched, take
from webmine.corpus import Corpus
from webmine.folder import Folder

SITE = "http://site.test"
WORDS = [f"word{number}" for number in range(300)]
TEXT = " ".join(WORDS)


@pytest.fixture
def corpus(tmp_path):
    with Corpus(Folder(tmp_path)) as corpus:
        yield corpus


def page(path, text=TEXT, title="Guide", canonical=""):
    return fetched(SITE + path, f'<title>{title}</title><link rel=canonical href="{canonical}"><p>{text}')


def copies(corpus):
    rows = corpus.db.execute(
        "SELECT copy.url, original.url, copy.exact_copy, copy.state, original.state"
        " FROM pages copy JOIN pages original ON original.id = copy.duplicate_of"
    ).fetchall()
    assert all(row[3:] == ("duplicate", "indexed") for row in rows)
    return {copy.removeprefix(SITE): (of.removeprefix(SITE), exact) for copy, of, exact, *_ in rows}


def test_copies_fold_into_the_shortest_url(corpus):
    take(corpus, [page("/long"), page("/near", TEXT + " more"), page("/a"), page("/a")])
    assert copies(corpus) == {"/long": ("/a", True), "/near": ("/a", False)}


def test_a_canonical_wins_only_if_the_content_bears_it_out(corpus):
    take(
        corpus, [page("/a"), page("/b", canonical="/real"), page("/real"), page("/c", "Else", canonical="/a")]
    )
    assert copies(corpus) == {"/a": ("/real", True), "/b": ("/real", True)}


@pytest.mark.parametrize("event", [page("/a", "New text"), ended(SITE + "/a", "gone")])
def test_a_copy_takes_over_when_the_original_changes_or_goes(corpus, event):
    take(corpus, [page("/a"), page("/bb"), page("/ccc")])
    corpus.db.execute("DELETE FROM marks")
    take(corpus, [event])
    assert copies(corpus) == {"/ccc": ("/bb", True)}
    assert corpus.value("SELECT content FROM marks WHERE page = ?", corpus.find(SITE + "/bb")["id"])


@pytest.mark.parametrize(("one", "other"), [("", ""), ("Coming soon",) * 2, (TEXT + " 1", TEXT + " 2")])
def test_titles_tell_short_pages_and_release_notes_apart(corpus, one, other):
    take(corpus, [page("/a", one, "Release 1.1"), page("/b", other, "Release 1.2")])
    assert copies(corpus) == {}


@pytest.mark.parametrize("seed", range(25))
def test_the_result_depends_only_on_the_pages_that_are_live(corpus, tmp_path, seed):
    chance = random.Random(seed)
    paths = [f"/{number**2}" for number in range(16)]

    def event():
        path, start = chance.choice(paths), chance.randrange(0, 64, 8)  # a chain of texts, each like the next
        if chance.random() < 0.15:
            return ended(SITE + path, "gone")
        return page(path, " ".join(WORDS[start : start + 200]), canonical=chance.choice(paths + [""] * 20))

    batches = [[event() for _ in range(chance.randint(1, 5))] for _ in range(25)]
    for batch in batches:
        take(corpus, batch)
    latest = list({outcome.url: outcome for batch in batches for outcome in batch}.values())
    chance.shuffle(latest)
    with Corpus(Folder(tmp_path / "fresh")) as fresh:
        take(fresh, latest)
        assert copies(corpus) == copies(fresh) != {}


@pytest.mark.parametrize(
    ("title", "other", "folds"),
    [
        ("Heron mug | Shop", "Otter mug | Shop", False),
        ("Shop | Heron mug", "Shop | Otter mug", False),
        ("Spring tides | News | Acme", "Spring tides | Science | Acme", True),
        ("London to Paris", "Paris to London", False),
        ("Heron mug", "Print: Heron mug", True),
    ],
)
def test_a_site_s_pages_that_share_their_small_print_are_told_apart_by_title(corpus, title, other, folds):
    take(corpus, [page("/a", f"{TEXT} one", title), page("/b", f"{TEXT} two", other)])
    assert bool(copies(corpus)) == folds
