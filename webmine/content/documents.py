"""Choosing the reader for a response."""

import re
from collections.abc import Mapping

from w3lib.encoding import html_to_unicode

from webmine.content.declarations import Declarations
from webmine.content.html import close_empty_tags, read_html
from webmine.content.spaces import tidy
from webmine.content.targets import Targets
from webmine.errors import UnreadableError
from webmine.records import Page

_XHTML = "application/xhtml+xml"
_FILETYPES = {
    "text/html": "html",
    _XHTML: "html",
    "text/plain": "txt",
    "text/markdown": "txt",
    "application/pdf": "pdf",
    "application/x-pdf": "pdf",
}
_UNKNOWN = ("", "unknown/unknown", "application/unknown", "*/*")
_MARKUP = re.compile(r"\s*<[!?a-zA-Z]")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_TITLE_LINE = re.compile(r"\w[^\n]{0,119}")


def is_readable(content_type: str) -> bool:
    """Whether a body of this type is worth downloading. Without a type, only the body can tell."""
    media_type = _media_type(content_type)
    return media_type in _FILETYPES or media_type in _UNKNOWN


def read_document(url: str, body: bytes, headers: Mapping[str, list[str]], agent: str = "webmine") -> Page:
    """Header names are in lower case. Raises `UnreadableError` if the body is broken or past a limit."""
    content_type = (headers.get("content-type") or [""])[-1]
    media_type = _media_type(content_type)
    if not is_readable(content_type):
        raise UnreadableError(f"Its type, {media_type[:80]}, is not HTML, PDF or plain text.")
    filetype = _FILETYPES.get(media_type)
    declarations = Declarations(headers, agent)
    if filetype == "pdf" or body.startswith(b"%PDF-"):
        from webmine.content.pdf import read_pdf

        targets = Targets(url)
        page = read_pdf(body, targets)
    else:
        encoding, text = html_to_unicode(content_type, body)
        targets = Targets(url, encoding)
        if filetype == "html" or (not filetype and _MARKUP.match(text)):
            page = read_html(close_empty_tags(text) if media_type == _XHTML else text, targets, declarations)
        else:
            page = _read_text(text)
    if page.filetype != "html" and not page.title and (line := _TITLE_LINE.search(page.text)):
        page.title = line[0].strip()
    declarations.apply(page, targets)
    return page


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def _read_text(text: str) -> Page:
    if _BINARY.search(text, 0, 1024):
        raise UnreadableError("It is binary data, not HTML, PDF or plain text.")
    return Page(text=tidy(text), filetype="txt")
