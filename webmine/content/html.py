"""An HTML page's title, headings, main text and anchors, from one parse."""

import re
from bisect import bisect_right

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from webmine.content.declarations import Declarations
from webmine.content.flow import LONGEST_LABEL, Flow
from webmine.content.nesting import check_markup
from webmine.content.spaces import one_line
from webmine.content.tags import VOID
from webmine.content.targets import Targets
from webmine.content.template import Stretch, divide
from webmine.records import Anchor, Page

CONTEXT_WORDS = 5
_CONTEXT_CHARACTERS = 80
_LONGEST_TITLE = 1000
_PLACEHOLDER_LENGTH = 200
_EMPTY_TAG = re.compile(r"<([a-zA-Z][\w:-]*+)([^<>]*+)(?<=/)>")
_PLACEHOLDER = re.compile(
    r"\b(enable|requires?|needs?|turn on|without)\b.*javascript|javascript.*(required|[ns]abled)"
    r"|\Aloading\W*\Z",
    re.IGNORECASE,
)


def close_empty_tags(xhtml: str) -> str:
    """In XHTML `<script/>` is complete. Read as HTML, it would swallow the page."""
    return _EMPTY_TAG.sub(
        lambda tag: tag[0] if tag[1] in VOID else f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", xhtml
    )


def read_html(markup: str, targets: Targets, declarations: Declarations) -> Page:
    check_markup(markup)
    root = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS).root
    assert root
    flow = Flow(root, targets, declarations)
    stretches = divide(flow)
    text = _lines("\n".join([flow.text[start:end] for start, end, context in stretches if context == "body"]))
    headings = _headings(flow, stretches)
    whole = text or _lines(flow.text)
    # A shell is left out of the index, so a page with a word or a link of its own is not one.
    is_shell = not flow.links and (
        not text or (len(text) < _PLACEHOLDER_LENGTH and _PLACEHOLDER.search(text))
    )
    return Page(
        title=(flow.title or (headings[0] if headings else ""))[:_LONGEST_TITLE],
        headings=headings,
        text=whole,
        anchors=_anchors(flow, stretches),
        needs_javascript=flow.has_scripts and bool(is_shell),
    )


def _lines(text: str) -> str:
    while "  " in text:  # where a mark stood between two spaces
        text = text.replace("  ", " ")
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def _headings(flow: Flow, stretches: list[Stretch]) -> list[str]:
    starts = [start for start, _, _ in stretches]
    headings, position = [], 0
    for region in flow.regions:
        if region.role in ("h1", "heading") and region.start >= position:
            position = region.end
            if stretches[bisect_right(starts, region.start) - 1][2] == "body":
                headings.append(one_line(flow.text[region.start : region.end])[:LONGEST_LABEL])
    return list(filter(None, headings))


def _anchors(flow: Flow, stretches: list[Stretch]) -> list[Anchor]:
    text, anchors = flow.text, []
    ahead = iter(stretches[1:])
    _, stretch_end, context = stretches[0]
    for link in flow.links:
        start, end = link.start, link.end
        while start >= stretch_end:
            _, stretch_end, context = next(ahead, (0, len(text) + 1, context))
        words = text[start : end if end - start < LONGEST_LABEL else start + LONGEST_LABEL]
        if link.alt and link.alt not in words:
            words = f"{link.alt} {words}"
        words = " ".join(words.split()) or one_line(link.label[:LONGEST_LABEL])
        before = after = ""
        if context == "body":
            if start and text[start - 1] != "\n":
                line = text[max(start - _CONTEXT_CHARACTERS, 0) : start].rpartition("\n")[2]
                before = " ".join(line.rsplit(None, CONTEXT_WORDS)[-CONTEXT_WORDS:])
            if line := text[end : end + _CONTEXT_CHARACTERS].partition("\n")[0]:
                after = " ".join(line.split(None, CONTEXT_WORDS)[:CONTEXT_WORDS])
        anchors.append(Anchor(link.target, words, context, before, after, link.nofollow))
    return anchors
