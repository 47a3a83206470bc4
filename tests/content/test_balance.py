import random

from selectolax.lexbor import LexborHTMLParser

from webmine.content.balance import balance_of

NAMES = [
    "div",
    "span",
    "b",
    "a",
    "p",
    "li",
    "dd",
    "svg",
    "blockquote",
    "blockquotes",
    "DIV",
    "title",
    "style",
]
ATTRIBUTES = ["", "", ' a="b"', " a='b'", ' a="b" /', " a=b", ' a="=" ', ' a="', " a='", ' a= "', " a='b\""]
NOISE = [
    "x",
    "x",
    ">",
    "<",
    '"',
    "'",
    "<br>",
    "<!--",
    "-->",
    "<!-->",
    "<?",
    "<path/>",
    "<link>",
    '<br a=">',
    "<br a='>",
]


def element(chance, depth):
    name = chance.choice(NAMES)
    inner = [
        element(chance, depth - 1) if depth and chance.random() < 0.7 else chance.choice(NOISE)
        for _ in range(chance.randrange(3))
    ]
    return f"<{name}{chance.choice(ATTRIBUTES)}>{''.join(inner)}</{name}>"


def depth_of(node):
    return 1 + max((depth_of(child) for child in node.iter() if child.is_element_node), default=0)


def test_markup_that_is_called_balanced_does_not_deepen_when_repeated():
    chance, measured = random.Random(0), 0
    for _ in range(3000):
        markup = element(chance, 2) * 40
        if balance := balance_of(markup):
            measured += 1
            # html, body, a void element, and the three copies of formatting that the parser may keep
            assert depth_of(LexborHTMLParser(markup).root) <= balance.depth + 6, markup[: len(markup) // 40]
    assert measured > 500


def test_a_usual_page_is_measured():
    head = "<!DOCTYPE html><html><head><script>if (a < b) c('<p>')</script><link rel=x></head>"
    body = "<body><!-- <div> --><P title='it' class=\"a \">1 > 0 <b>isn't<br />\"</b></p></body></html>"
    assert balance_of(head + body).depth == 4
    assert balance_of(head + body.replace("</b>", "")) is None
