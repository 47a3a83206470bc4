"""The exports that are rows: pages, links, duplicates and items."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from webmine.exports.selection import LIVE, ORIGINAL, Selection
from webmine.packing import decompress
from webmine.urls import path_of

Row = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Table:
    columns: dict[str, type]  # str, int, float, bool, or list for a list of words; any value may be None
    rows: Iterable[Row]


def pages(selection: Selection) -> Table:
    found = selection.corpus.db.execute(
        f"SELECT pages.url, pages.title, text, {selection.pagerank(LIVE)}, original.url,"
        f" {iso_column('fetched_at')}, {iso_column('next_fetch_at')}, {iso_column('changed_at')},"
        " pages.filetype, nullif(pages.language, ''), pages.depth, pages.opt_out"
        " FROM pages CROSS JOIN contents USING (id)"
        " LEFT JOIN pages original ON original.id = pages.duplicate_of"
        f" WHERE {selection.where(LIVE)} ORDER BY pages.id"
    )
    columns = _texts("url title text") | {"pagerank": float}
    columns |= _texts("duplicate_of fetched_at next_fetch_at changed_at filetype language")
    return Table(
        columns | {"depth": int, "opt_out": list},
        (
            (url, title, decompress(text).decode(), *rest, _words(opt_out))
            for url, title, text, *rest, opt_out in found
        ),
    )


def links(selection: Selection) -> Table:
    columns = _texts("source target text context before after") | {"nofollow": bool, "opt_out": list}
    return Table(columns, _link_rows(selection))


def _link_rows(selection: Selection) -> Iterator[Row]:
    corpus = selection.corpus
    sources = corpus.db.execute(f"SELECT id, url, opt_out FROM pages WHERE {selection.where(LIVE)}")
    for page_id, url, opt_out in sources:
        reserved = _words(opt_out)
        for it in corpus.anchors(page_id):
            if selection.template_links or it.context == "body":
                yield url, it.target, it.text, it.context, it.before, it.after, it.nofollow, reserved


def duplicates(selection: Selection) -> Table:
    found = selection.corpus.db.execute(
        "SELECT pages.url, original.url, iif(pages.exact_copy, 'exact', 'near'), pages.opt_out"
        " FROM pages CROSS JOIN pages original ON original.id = pages.duplicate_of"
        f" WHERE {selection.where(LIVE)} ORDER BY pages.duplicate_of"
    )
    return Table(
        _texts("url duplicate_of kind") | {"opt_out": list},
        ((*rest, _words(opt_out)) for *rest, opt_out in found),
    )


def items(selection: Selection) -> Table:
    """What `recommender train --items` reads. Copies are left out, as `usage` credits their originals."""
    found = selection.corpus.db.execute(
        "SELECT url, title, text, opt_out FROM pages CROSS JOIN contents USING (id)"
        f" WHERE {selection.where(ORIGINAL)} ORDER BY id"
    )
    return Table(
        _texts("item title section text") | {"opt_out": list},
        (
            (url, title, _section(url), decompress(text).decode().replace("\n", " "), _words(opt_out))
            for url, title, text, opt_out in found
        ),
    )


def _section(url: str) -> str:
    return path_of(url).partition("?")[0].rpartition("/")[0].strip("/").partition("/")[0]


def _texts(names: str) -> dict[str, type]:
    return dict.fromkeys(names.split(), str)


def iso_column(column: str) -> str:
    return f"strftime('%Y-%m-%dT%H:%M:%SZ', pages.{column}, 'unixepoch')"


def _words(listed: str) -> list[str]:
    return listed.split(",") if listed else []
