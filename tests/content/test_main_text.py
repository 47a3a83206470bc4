"""Content that looks like template, on blogs, shops and forums."""

import pytest

from tests.content.test_documents import MENU, PROSE, read

SITE = f"<h1>My blog</h1><nav>{MENU}</nav>"
FOOTER = f"<footer>{PROSE.upper()}</footer>"


@pytest.mark.parametrize(
    "html",
    [
        f'{SITE}<div id=content class="site-content right-sidebar"><h2>Kumquat</h2>{PROSE}</div>{FOOTER}',
        f"{SITE}<article><header><h2>Kumquat</h2></header>{PROSE}</article><h1>Comments</h1>",
        "<main><h1>For sale</h1><div class=ad>Kumquat tree, three years old, in a pot</div></main>",
        f"<main><table><tr><td class=thead>Kumquat<tr><td>{PROSE}</table></main>",
        f'<main>{PROSE}<ul class="bg-navy type-post tag-social-media"><li><a href=/k>Kumquat</a></ul></main>',
        f"<main>{PROSE}<p>Kumquat 2:41:07<p>Quince 2:43:55<p>Medlar 2:50:01</main>",
        f"<main>{PROSE}<p>Powered by one Kumquat</main>",
        f"<main>{PROSE}<p>Kumquat in fog © A. Grower</main>",
        f"<main>{PROSE}</main><div id=comments>Kumquat is better if you cook it in sugar</div>{FOOTER}",
        f"<nav>{MENU}</nav><section><h1>Kumquat</h1>{PROSE}</section><main>{PROSE}</main>",
        "<p><a href=/a>Kumquat</a><a href=/b>Quince</a>",
        "<p>Kumquat<sup><a href=#note>1</a></sup>",
        "<h2>Kumquat<a href=#k><span>#</span></a></h2>",
    ],
)
def test_content_is_kept_and_its_words_stand_alone(html):
    words = read(html).text.split()
    assert "Kumquat" in words and not {"Products", "TIDES"} & set(words)


@pytest.mark.parametrize(
    "line", ["© Acme", "Acme © 2024", "Powered by vBulletin 3", "Last updated 10:11:12<p>12:00:01 UTC"]
)
def test_small_print_and_a_clock_are_still_template(line):
    assert read(f"<p>{PROSE}<p>{line}").text == PROSE.strip()


def test_readings_and_endings_above_the_line_split_no_word():
    assert (
        read("<ruby>東<rt>とう</rt></ruby><ruby>京<rt>きょう</rt></ruby> 1<sup>st</sup>").text == "東京 1st"
    )


@pytest.mark.parametrize(
    "html",
    [
        f"<main>{PROSE}</main><p>Sale</p><div id=comments>{PROSE}</div>",
        f"<main>{PROSE}</main><div class=comments>Sale 12</div>",
        f"<main>{MENU * 9}<div class=ad>Sale of kettles and pots, all this week</div></main>",
        f"<article><div class=banner>Sale</div>{PROSE}</article>",
        f"<div class=category-sidebar><a href=/s>Sale</a></div>{PROSE}",
        f'<div class="sidebar content">Sale</div>{PROSE}',
        f"<h1>My blog</h1><p>Sale {PROSE}</p><main><h2>Tides</h2>{PROSE}</main>",
    ],
)
def test_an_advert_beside_such_content_stays_out(html):
    assert "Sale" not in read(html).text
