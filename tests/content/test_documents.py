import io

import pypdfium2
import pytest

from webmine.content import is_readable, read_document
from webmine.errors import UnreadableError

URL = "http://site.test/docs/page.html"
PROSE = "Tides rise and fall twice a day because the moon pulls on the oceans as the earth turns. " * 3
MENU = '<a href="/a">Home</a><br><a href="/b">Products</a><br><a href="/c">About us</a>'


def read(body, content_type="text/html", **headers):
    headers = {name.replace("_", "-"): [value] for name, value in headers.items()}
    body = body.encode() if isinstance(body, str) else body
    return read_document(URL, body, {"content-type": [content_type], **headers})


def test_inline_markup_splits_no_word_and_blocks_glue_none():
    page = read("<h1>A<a href=#a>¶</a></h1><span>os.path.</span><b>join</b><p>b<br>c</p>d<script>x</script>")
    assert (page.text, page.headings, page.title) == ("A\nos.path.join\nb\nc\nd", ["A"], "A")


def test_an_anchor_has_its_words_and_those_around_it():
    (anchor,) = read(
        '<p>no<p>1 2 3 4 5 6 <a href="x#y" rel="UGC">the link</a> after<a href="#top"></a>'
    ).anchors
    assert (anchor.target, anchor.text) == ("http://site.test/docs/x", "the link")
    assert (anchor.before, anchor.after, anchor.nofollow) == ("2 3 4 5 6", "after", True)


def test_images_areas_and_frames_are_links_under_the_base():
    page = read('<a href=a><img alt=Cat></a><base href=/b/><area href="?q" alt=Map><iframe src=f></iframe>')
    assert [(each.target[16:], each.text) for each in page.anchors] == [
        ("/b/a", "Cat"),
        ("/b/?q", "Map"),
        ("/b/f", ""),
    ]
    assert read("<frameset><frame src=/f></frameset>").anchors[0].target == "http://site.test/f"


def test_an_undeclared_legacy_page_decodes_and_sends_its_queries_in_its_own_encoding():
    page = read('<p>Un café “naïve” <a href="/é?q=é">déjà</a>'.encode("cp1252"))
    assert (page.text, page.anchors[0].target) == ("Un café “naïve” déjà", "http://site.test/%C3%A9?q=%E9")


def test_an_empty_script_tag_does_not_swallow_an_xhtml_page():
    assert read('<script src="a"/><p>Text</p>', "application/xhtml+xml").text == "Text"


@pytest.mark.parametrize(
    "layout",
    [
        "<nav>{menu}</nav><p>{prose}</p><footer>Acme</footer>",
        "<div>{menu} Sale!</div><main>{prose}</main><div>12 online</div>",
        '<div id="leftNav">{menu}</div><div class="has-sidebar">{prose}</div><div class="ad">Buy</div>',
        "<table><tr><td>{prose}</td><td>{menu}</td></tr></table><p>Last updated 3 May 2001",
        "{menu}<hr><p>{prose}<p>Page generated at 12:00:01<p>© Acme",
        '<div class="sidebar"><nav>{menu}</nav><p>{prose}',
    ],
)
def test_the_template_is_left_out_of_the_text(layout):
    page = read(layout.format(menu=MENU, prose=PROSE))
    assert page.text == PROSE.strip()
    assert [anchor.context for anchor in page.anchors] == ["nav"] * 3


@pytest.mark.parametrize(
    "layout",
    ["<h1>Guide</h1><p>{prose}</p>{menu}", '<main>{prose}<nav class="toc">{menu}</nav></main>', "{menu}"],
)
def test_a_table_of_contents_is_content(layout):
    page = read(layout.format(menu=MENU, prose=PROSE))
    assert [anchor.context for anchor in page.anchors] == ["body"] * 3


def test_a_page_that_is_all_template_keeps_its_text():
    assert read("<footer>Only this</footer>").text == "Only this"


@pytest.mark.parametrize(
    ("rules", "noindex", "nofollow"),
    [
        ("NONE", True, True),
        ("max-image-preview: none", False, False),
        ("otherbot: noindex, nofollow", False, False),
        ("otherbot: noindex, webmine: nofollow", False, True),
        ("unavailable_after: Fri, 25 Jun 2010 15:00:00 PST", True, False),
        ("unavailable_after: 2999-01-01, nofollow", False, True),
    ],
)
def test_robots_rules_are_obeyed(rules, noindex, nofollow):
    page = read("<link rel=alternate type=application/rss+xml href=/f><a href=/a>a</a>", x_robots_tag=rules)
    assert (page.noindex, page.anchors[0].nofollow, not page.feeds) == (noindex, nofollow, nofollow)


def test_declarations_come_from_tags_and_headers():
    page = read(
        '<html lang="DE-at"><meta name=WebMine content="noarchive noai"><meta name=otherbot content=noindex>',
        link='</next>; rel=next, </real>; rel="canonical"',
        tdm_reservation="1",
        content_signal="search=yes, ai-train=no",
    )
    assert (page.language, page.noarchive, page.noindex) == ("de", True, False)
    assert page.canonical == "http://site.test/real"
    assert page.opt_out == ["tdm-reservation", "noai", "ai-train=no"]


@pytest.mark.parametrize(
    ("value", "path"),
    [
        ("0; URL='/n' x", "/n"),
        ("1.5,/n", "/n"),
        ("600;url=/n", ""),
        ("0;url=page.html", ""),
        ("x;url=/n", ""),
    ],
)
def test_only_a_prompt_refresh_to_another_url_counts(value, path):
    assert read(f'<meta http-equiv=Refresh content="{value}">').refresh[16:] == path
    assert read("", refresh=value).refresh[16:] == path


def test_an_empty_shell_needs_javascript():
    assert read("<div id=app></div><noscript>Turn it on</noscript><script src=a></script>").needs_javascript
    assert read("<p>Please enable JavaScript to continue.<script src=a></script>").needs_javascript
    assert read("<div id=app>Loading…</div><script src=a></script>").needs_javascript


@pytest.mark.parametrize(
    "body", [PROSE, "Lesson one", "JavaScript basics", '<a href="/next"><img src=a></a>']
)
def test_a_short_page_with_a_script_is_still_a_page(body):
    assert not read(f"<p>{body}<script src=a></script>").needs_javascript


def test_the_type_decides_and_without_one_the_body():
    assert [is_readable(each) for each in ("", "Text/HTML; charset=x", "image/png")] == [True, True, False]
    assert (read("<p>a", "").filetype, read("Notes\n\n a  b", "").text) == ("html", "Notes\na b")
    with pytest.raises(UnreadableError, match="binary"):
        read(b"\x89PNG\0\0", "")


PDF = b"""%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 99]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>
/Annots[<</Subtype/Link/Rect[0 0 200 99]/A<</S/URI/URI(/tides)>>>>]>>endobj
4 0 obj<</Length 40>>stream
BT /F 12 Tf 10 50 Td (Tide tables) Tj ET
endstream endobj
trailer<</Root 1 0 R>>"""


def test_a_pdf_gives_its_text_and_links():
    page = read(PDF, "application/pdf")
    assert (page.filetype, page.title, page.text) == ("pdf", "Tide tables", "Tide tables")
    assert [(each.target, each.text) for each in page.anchors] == [("http://site.test/tides", "Tide tables")]


def test_a_damaged_or_endless_pdf_is_refused():
    with pytest.raises(UnreadableError, match="damaged"):
        read(b"%PDF-1.4 nothing", "application/pdf")
    document, saved = pypdfium2.PdfDocument.new(), io.BytesIO()
    for _ in range(2001):
        document.new_page(9, 9).close()
    document.save(saved)
    document.close()
    with pytest.raises(UnreadableError, match="2,001 pages"):
        read(saved.getvalue(), "application/pdf")


BOLDS = "".join(f"<b id={n}>" for n in range(100))
HOSTILE = {
    "deep": "<div>" * 50_000,
    "wrong end tags": "<div></span>" * 5000,
    "end tags in comments": "<div><!--</div>-->" * 5000,
    "end tags in attributes": '<div title="</div>">' * 5000,
    "end tags that are ignored": "<span><div></span>" * 5000,
    "reopened formatting": "<p>" + "".join(f"<b id={n}>" for n in range(1000)) + "<p>x</p><p>" * 5000,
    "formatting that a block cuts off": "<p>" + BOLDS + "<div>x</div>" * 30_000 + "</b>" * 100 + "</p>",
    "formatting that a row cuts off": "<table>" + BOLDS + "<tr>x</tr>" * 30_000,
    "end tags after a bracket in a value": '<div title="></div><br a=">' * 5000,
    "end tags in single quotes": """<div title='a"></div><br a="'>""" * 5000,
    "end tags of longer names": "<abcdefgh1></abcdefgh2>" * 5000,
    "a vertical tab in a name": "<div\v></div>" * 5000,
    "attributes": "<p " + " ".join(f"a{n}" for n in range(50_000)) + ">",
    "attributes of a script": "<script " + " ".join(f"a{n}" for n in range(50_000)) + "></script>",
    "tags in the title of a drawing": "<svg><title><div></title></svg>" * 5000,
    "void tags in a drawing": "<svg>" + "<link>" * 5000 + "</svg>",
    "cells in a formula": "<math>" + "<td>" * 5000,
    "a slash that ends a value": "<svg>" + "<g a=b/>" * 5000,
    "a slash in a drawing's HTML": "<svg><foreignObject>" + "<g/>" * 5000,
    "script tags with no end": "<script " * 200_000,
    "merged attributes": "".join(f"<body a{n}>" for n in range(5000)),
    "names": "".join(f"<br a{n}>" for n in range(60_000)),
    "links": "<a href=/a>x</a>" * 100_001,
    "tags": "<br>" * 1_000_001,
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_page_past_a_limit_is_refused(kind):
    with pytest.raises(UnreadableError, match="limit"):
        read(HOSTILE[kind])


@pytest.mark.parametrize(
    "row",
    ["<p><font size=2>x", "<li><b>x", "<tr><td><font>x<td>", "<dt>x<dd>", "<td><svg/>x", "<a name=n>x "],
)
def test_a_long_sloppy_page_is_not_deep(row):
    assert read("<table><tr><td>" + row * 3000).text.count("x") == 3000


@pytest.mark.parametrize("row", ["<tr><td><font color={}>x", "<li><a href=/{}>x", "<p><i class={}>x<br></i>"])
def test_formatting_that_differs_in_each_row_does_not_add_up(row):
    assert read("<table><tr><td>" + "".join(map(row.format, range(3000)))).text.count("x") == 3000


@pytest.mark.parametrize("shape", ['<circle r="1"/>', "<image x=1 />", "<g/>", "<a><path d='M0 0'/></a>"])
@pytest.mark.parametrize("legend", ["", "<title>A</title><foreignObject><p>B<br><input></p></foreignObject>"])
def test_a_large_drawing_is_not_deep(shape, legend):
    assert "Chart" in read(f"<p>Chart<div><svg>{legend}{shape * 5000}</svg></div>").text
