"""The links among the crawled pages. A link to a redirect or an exact copy ends at the page it stands for."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape
from typing import IO

from webmine.exports.selection import Selection
from webmine.exports.tables import Row, Table

_NODE = "pages.searchable"
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_TYPES = {str: "string", int: "long", float: "double", bool: "boolean"}


def nodes(selection: Selection) -> Table:
    columns = {"url": str, "title": str, "pagerank": float, "depth": int, "opt_out": str}
    traffic = joined = ""
    if selection.has_traffic:
        columns |= {"views": int, "visitors": int}
        traffic, joined = ", coalesce(views, 0), coalesce(visitors, 0)", "LEFT JOIN traffic ON page = id"
    found = selection.corpus.db.execute(
        f"SELECT url, title, {selection.pagerank(_NODE)}, depth, opt_out {traffic}"
        f" FROM pages {joined} WHERE {selection.where(_NODE)}"
    )
    return Table(columns, found)


def edges(selection: Selection) -> Table:
    columns = {"source": str, "target": str, "text": str, "context": str, "nofollow": bool}
    return Table(columns | ({"clicks": int} if selection.has_traffic else {}), _edge_rows(selection))


def _edge_rows(selection: Selection) -> Iterator[Row]:
    corpus, is_node = selection.corpus, selection.where(_NODE)

    @lru_cache(maxsize=100_000)
    def end_of(target: int) -> tuple[int, str | None]:
        node = corpus.credited(target)
        return node, corpus.value(f"SELECT url FROM pages WHERE id = ? AND {is_node}", node)

    strongest_first = (
        "SELECT target, text, context, nofollow FROM links WHERE source = ? AND (? OR context = 'body')"
        " ORDER BY nofollow, context != 'body'"
    )
    for source, url in corpus.db.execute(f"SELECT id, url FROM pages WHERE {is_node}"):
        reached = {source}
        if selection.has_traffic:
            clicks = dict(corpus.db.execute("SELECT target, clicks FROM clicks WHERE source = ?", (source,)))
        for target, text, context, nofollow in corpus.db.execute(
            strongest_first, (source, selection.template_links)
        ):
            node, target_url = end_of(target)
            if target_url and node not in reached:
                reached.add(node)
                row = (url, target_url, text.partition("\n")[0], context, bool(nofollow))
                yield (*row, clicks.get(node, 0)) if selection.has_traffic else row


def write_graphml(selection: Selection, out: IO[bytes]) -> None:
    parts = [("node", ["id"], nodes(selection)), ("edge", ["source", "target"], edges(selection))]
    out.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    out.write(b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for tag, ends, table in parts:
        for name, kind in list(table.columns.items())[len(ends) :]:
            out.write(
                f'<key id="{name}" for="{tag}" attr.name="{name}" attr.type="{_TYPES[kind]}"/>\n'.encode()
            )
    out.write(b'<graph edgedefault="directed">\n')
    for tag, ends, table in parts:
        attributes = "".join(f' {end}="{{}}"' for end in ends)
        data = "".join(f'<data key="{name}">{{}}</data>' for name in list(table.columns)[len(ends) :])
        element = f"<{tag}{attributes}>{data}</{tag}>\n"
        for row in table.rows:
            out.write(element.format(*map(_xml, row)).encode())
    out.write(b"</graph>\n</graphml>\n")


@lru_cache(maxsize=10_000, typed=True)
def _xml(value: str | float) -> str:
    return escape(_NOT_XML.sub("", value)) if isinstance(value, str) else str(value).lower()
