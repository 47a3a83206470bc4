"""The text, outline and links of a PDF."""

import ctypes
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import pypdfium2 as pdfium
from pypdfium2 import raw

from webmine.content.spaces import one_line, tidy
from webmine.content.targets import Targets, check_link_count
from webmine.errors import UnreadableError
from webmine.records import Anchor, Page

MAX_PAGES = 2000
MAX_SECONDS = 10
_MOST_HEADINGS = 5000


def read_pdf(body: bytes, targets: Targets) -> Page:
    try:
        with closing(pdfium.PdfDocument(body)) as document:
            return _read(document, targets)
    except pdfium.PdfiumError as error:
        locked = error.err_code == raw.FPDF_ERR_PASSWORD
        raise UnreadableError("The PDF needs a password." if locked else "The PDF is damaged.") from error
    except UnicodeError as error:
        raise UnreadableError("The PDF's title or outline is damaged.") from error


def _read(document: pdfium.PdfDocument, targets: Targets) -> Page:
    if len(document) > MAX_PAGES:
        raise UnreadableError(f"The PDF has {len(document):,} pages, and the limit is {MAX_PAGES:,}.")
    deadline = time.thread_time() + MAX_SECONDS
    texts: list[str] = []
    anchors: list[Anchor] = []
    for number in range(len(document)):
        with closing(document[number]) as sheet, closing(sheet.get_textpage()) as text:
            texts.append(text.get_text_range())
            for href, box in _links(document, sheet):
                if (target := targets.resolve(href)) and target != targets.url:
                    words = text.get_text_bounded(box.left, box.bottom, box.right, box.top)
                    anchors.append(Anchor(target, one_line(words)))
                    check_link_count(len(anchors))
                    _check_time(deadline)
        _check_time(deadline)
    outline = (one_line(mark.get_title()) for mark in islice(document.get_toc(), _MOST_HEADINGS))
    return Page(
        title=one_line(document.get_metadata_value("Title")),
        headings=list(filter(None, outline)),
        text=tidy("\n".join(texts).replace("\ufffe", "")),  # PDFium's mark for a word broken across lines
        anchors=anchors,
        filetype="pdf",
    )


def _check_time(deadline: float) -> None:
    if time.thread_time() > deadline:
        raise UnreadableError(f"The PDF takes longer to read than the limit of {MAX_SECONDS} seconds.")


def _links(document: pdfium.PdfDocument, sheet: pdfium.PdfPage) -> Iterator[tuple[str, raw.FS_RECTF]]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(sheet, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and (size := raw.FPDFAction_GetURIPath(document, action, None, 0)):
            href, box = ctypes.create_string_buffer(size), raw.FS_RECTF()
            raw.FPDFAction_GetURIPath(document, action, href, size)
            raw.FPDFLink_GetAnnotRect(link, box)
            yield href.value.decode(errors="replace"), box
