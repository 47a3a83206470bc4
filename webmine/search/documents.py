"""A page of the corpus as the document that is indexed."""

import re
from urllib.parse import unquote

from webmine.corpus import Corpus
from webmine.packing import decompress
from webmine.search.analysis import language_of, name_of
from webmine.search.schema import Document

LONGEST_TEXT = 10_000_000  # characters

_TITLE_DIVIDER = re.compile(r"\s[-–—|·•»/:]+\s|:\s")
_ENTRY = re.compile(r"\n([^\n(:=–—]{1,80}+)(?=[\n(:=–—])")
_NUMBERING = re.compile(r"^(?:(?:chapter|part|appendix|section)\s+)?(?:(?:\d+|[A-Z]|[IVX]+)\.)+\d*\s+", re.I)


def page_document(corpus: Corpus, page_id: int) -> Document | None:
    """None for a page that is not searchable."""
    page = corpus.rows(
        "SELECT url, site, title, filetype, language, duplicate_of, headings, text,"
        " coalesce(modified_at, changed_at) AS date"
        " FROM pages JOIN contents USING (id) WHERE id = ? AND searchable",
        page_id,
    ).fetchone()
    if page is None:
        return None
    headings = page["headings"].splitlines()
    text = decompress(page["text"]).decode()[:LONGEST_TEXT]
    mentions = [
        anchor.text
        for anchor in corpus.anchors(page_id)
        if anchor.context == "body" and anchor.target != page["url"]
    ]
    values = {
        "title": [page["title"]],
        "headings": headings,
        "body": [text],
        "entries": _entries(text, mentions),
        "mentions": mentions,
        "url": [unquote(page["url"].partition("://")[2])],
        "names": _names(page["title"], headings),
        "sections": [unnumbered_name(heading) for heading in headings],
        "site": [page["site"]],
        "filetype": [page["filetype"]],
    }
    stored = {"url": page["url"], "title": page["title"]}
    original = page["duplicate_of"] or page_id
    return Document(page_id, language_of(page["language"]), values, stored, original, page["date"])


def unnumbered_name(text: str) -> str:
    return name_of(_NUMBERING.sub("", text))


def _entries(text: str, mentions: list[str]) -> list[str]:
    """What a glossary or reference defines: short lines, and what stands before a bracket or colon."""
    linked = {mention.partition("(")[0].strip() for mention in mentions}
    return [
        entry
        for entry in map(str.strip, _ENTRY.findall(text))
        if entry not in linked and entry.count(" ") < 4
    ]


def _names(title: str, headings: list[str]) -> list[str]:
    """What people call a page: its title (counted twice), a piece of that, or its first heading."""
    ends = [divider.start() for divider in _TITLE_DIVIDER.finditer(title)][:8]
    pieces = {title, *(title[:end] for end in ends), *_TITLE_DIVIDER.split(title, 8), *headings[:1]}
    pieces.add(title.partition("(")[0])  # as in git-commit(1)
    pieces |= {_NUMBERING.sub("", piece) for piece in pieces}
    return [name_of(title), *sorted(set(map(name_of, pieces)))]
