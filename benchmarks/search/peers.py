"""Stock Whoosh, tantivy and SQLite's FTS5, each given the text that webmine extracted.

Run as `python -m benchmarks.search.peers INDEX QUERIES`, it is stock Whoosh as a search command.
"""

import json
import re
import sqlite3
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

warnings.filterwarnings("ignore", category=SyntaxWarning)

from whoosh import analysis, fields, index, qparser  # noqa: E402

if TYPE_CHECKING:
    from webmine.corpus import Corpus

WEIGHTS = {"title": 3.0, "headings": 2.0, "body": 1.0, "anchors": 2.0}

Documents = dict[int, dict[str, str]]
Ranker = Callable[[str], list[int]]  # the ten best pages with any of the words


def documents_of(corpus: "Corpus") -> Documents:
    anchors = "SELECT group_concat(text, char(10)) FROM links WHERE target = ? AND context = 'body'"
    pages = corpus.db.execute(
        "SELECT id, title, headings FROM pages JOIN contents USING (id) WHERE searchable"
    )
    return {
        page: {
            "title": title,
            "headings": headings,
            "body": corpus.text(page),
            "anchors": corpus.value(anchors, page) or "",
        }
        for page, title, headings in pages.fetchall()
    }


def _words(query: str) -> list[str]:
    return re.findall(r"\w+", query.lower())


def stock_whoosh(documents: Documents, path: Path) -> Ranker:
    """It ranks by the body alone, which is its best: field boosts make it worse."""
    text = {
        name: fields.TEXT(analysis.StemmingAnalyzer(), stored=name in ("title", "body")) for name in WEIGHTS
    }
    path.mkdir()
    opened = index.create_in(path, fields.Schema(page=fields.STORED(), **text))
    with opened.writer(limitmb=512) as writer:
        for page, document in documents.items():
            writer.add_document(page=page, **document)
    searcher, parser = opened.searcher(), qparser.QueryParser("body", opened.schema, group=qparser.OrGroup)
    pages = list(documents)
    return lambda query: [pages[hit.docnum] for hit in searcher.search(parser.parse(" ".join(_words(query))))]


def tantivy(documents: Documents, path: Path) -> Ranker:
    import tantivy

    schema = tantivy.SchemaBuilder()
    schema.add_integer_field("page", stored=True)
    for name in WEIGHTS:
        schema.add_text_field(name, tokenizer_name="en_stem")
    path.mkdir()
    opened = tantivy.Index(schema.build(), str(path))
    writer = opened.writer(num_threads=1)
    for page, document in documents.items():
        writer.add_document(tantivy.Document(page=page, **document))
    writer.commit()
    writer.wait_merging_threads()
    opened.reload()
    searcher = opened.searcher()

    def ranked(query: str) -> list[int]:
        parsed, _ = opened.parse_query_lenient(" ".join(_words(query)), list(WEIGHTS))
        return [searcher.doc(address)["page"][0] for _, address in searcher.search(parsed, 10).hits]

    return ranked


def fts5(documents: Documents, path: Path) -> Ranker:
    db = sqlite3.connect(path)
    with db:
        db.execute(f"CREATE VIRTUAL TABLE pages USING fts5({', '.join(WEIGHTS)}, tokenize = porter)")
        rows = ((page, *document.values()) for page, document in documents.items())
        db.executemany(f"INSERT INTO pages (rowid, {', '.join(WEIGHTS)}) VALUES (?, ?, ?, ?, ?)", rows)
    sql = "SELECT rowid FROM pages WHERE pages MATCH ? ORDER BY bm25(pages, ?, ?, ?, ?) LIMIT 10"

    def ranked(query: str) -> list[int]:
        expression = " OR ".join(f'"{word}"' for word in _words(query)) or '""'
        return [page for (page,) in db.execute(sql, (expression, *WEIGHTS.values()))]

    return ranked


PEERS = {"stock Whoosh": stock_whoosh, "tantivy": tantivy, "FTS5": fts5}


def _search_with_snippets(path: str, queries: str) -> None:
    opened = index.open_dir(path)
    parser = qparser.MultifieldParser(list(WEIGHTS), opened.schema, WEIGHTS)
    with opened.searcher() as searcher:
        for query in Path(queries).read_text().splitlines():
            results = searcher.search(parser.parse(query.replace(" -", " NOT ")))
            print(json.dumps([len(results), [(hit["title"], hit.highlights("body")) for hit in results]]))


if __name__ == "__main__":
    _search_with_snippets(*sys.argv[1:])
