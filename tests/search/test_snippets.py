import pytest

from tests.search.sites import filler, html
from webmine.search.passages import LENGTH


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


def test_the_snippet_is_the_passage_where_the_words_come_together(site):
    site.put(
        {"/a": f"<p>heron {filler(1, 99)} grey {filler(2, 99)}. The Grey Herons wade. {filler(3, 99)}</p>"}
    )
    hit = site.search("grey heron").hits[0]
    assert hit.snippet.startswith("The Grey Herons wade.")
    assert len(hit.snippet) <= LENGTH + 4
    assert marked(hit) == ["Grey", "Herons"]


@pytest.mark.parametrize(
    ("written", "query"),
    [
        ("Éléphant", "elephant"),
        ("МОСКВА", "москва"),
        ("getElementById", "element"),
        ("herons", "her*"),
        ("went", "went"),
    ],
)
def test_a_word_deep_in_a_page_is_shown(site, written, query):
    site.put({"/a": f"<p>Ünder twenty other {filler(1, 500)} {written} {filler(2, 99)}</p>"})
    assert marked(site.search(query).hits[0]) == [written]


def test_a_phrase_of_common_words_is_shown_where_it_stands(site):
    site.put({"/a": "".join(f"<p>to {filler(n, 12)} be</p>" for n in range(80)) + "<p>to be</p>"})
    assert "to be" in site.search('"to be"').hits[0].snippet


def test_a_page_found_by_its_title_shows_how_it_begins(site):
    site.put({"/a": html("It wades in marshes.", "Heron")})
    assert site.search("heron").hits[0].snippet == "It wades in marshes."


PROSE = "A heron stands still in the shallows until a fish comes by."
CONTENTS = "".join(f"<li>{n}. Heron {kind}</li>" for n, kind in enumerate(["nests", "eggs", "food"], 1))


@pytest.mark.parametrize(
    ("body", "opening"),
    [
        (f"<h1>Heron</h1><p>{PROSE}</p>", PROSE),
        (f"<h1>Heron</h1><ul>{CONTENTS}</ul><h2>Habits</h2><p>{PROSE}</p>", PROSE),
        ("<h1>Heron</h1><p>Plate 4</p><p>It wades in marshes all year round.</p>", "It wades in marshes"),
        (f"<h1>Heron Manual</h1><h2>Name</h2><p>heron - wade and wait</p><p>{PROSE}</p>", "heron - wade and"),
        (f"<h1>Heron</h1><ul>{CONTENTS}</ul>", "1. Heron nests · 2. Heron eggs · 3. Heron food"),
        (f'<h1>Heron</h1><pre>print(heron(marsh, "in the reeds"))</pre><p>See</p><p>{PROSE}</p>', PROSE),
        ("<h1>Heron</h1>", "Heron"),
    ],
)
def test_a_snippet_prefers_running_text_to_the_title_and_the_contents(site, body, opening):
    site.put({"/a": html(body, "Heron")})
    assert site.search("heron").hits[0].snippet.startswith(opening)


def test_a_snippet_ends_with_a_sentence_if_one_ends_near_its_limit(site):
    site.put({"/a": f"<p>The heron {'waits and ' * 18}strikes. Then it {'rests and ' * 9}flies.</p>"})
    assert site.search("heron").hits[0].snippet.endswith("strikes.")


def test_a_passage_is_given_for_any_page_and_query(site):
    site.put({"/a": f"<p>{filler(1, 99)}</p><p>Acme is splendid.</p>"})
    assert site.searcher.passage(site.id_of("/a"), "acme").endswith("Acme is splendid.")


def test_the_words_of_a_phrase_or_an_identifier_are_marked_only_together(site):
    site.put({"/a": "to go into bed, To  Bé; pg_locks and my_pg_stat"})
    assert marked(site.search('"to be" pg_stat').hits[0]) == ["To Bé", "pg_stat"]
