"""A page as OpenSearch holds it: the fields of our own index, with the same votes for anchor text."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from msgspec import msgpack
from xxhash import xxh3_128_digest

from webmine.corpus import Corpus
from webmine.records import iso_time
from webmine.search.anchors import InLinks
from webmine.search.documents import page_document
from webmine.search.weights import Weights

FORMAT = 1
_CHUNK = 200
_FACTS = (
    "SELECT id, key, ifnull(pagerank, 1) AS pagerank, url, title, language, filetype, opt_out,"
    " headings, text, coalesce(modified_at, changed_at) AS date,"
    " ifnull((SELECT url FROM pages AS other WHERE other.id = pages.duplicate_of), url) AS original"
    " FROM pages JOIN contents USING (id) LEFT JOIN ranks ON page = id"
    " WHERE id > ? AND searchable ORDER BY id LIMIT ?"
)
_WORDS = {"type": "text", "analyzer": "english_with_stop_words"}
_VALUE = {"type": "keyword"}
_NAME = {"type": "keyword", "normalizer": "name", "ignore_above": 256, "doc_values": False}


def index_definition(shards: int) -> dict[str, Any]:
    folded = ["lowercase", "asciifolding"]
    analysis = {
        "char_filter": {
            "spaces": {"type": "pattern_replace", "pattern": r"[^\p{L}\p{N}_+#]+", "replacement": " "}
        },
        "tokenizer": {"words": {"type": "pattern", "pattern": r"(?U)\w+(?:\+\+|#)?", "group": 0}},
        "filter": {"short": {"type": "truncate", "length": 100}},
        "analyzer": {
            "english_with_stop_words": {"tokenizer": "words", "filter": [*folded, "short", "snowball"]}
        },
        "normalizer": {"name": {"type": "custom", "char_filter": ["spaces"], "filter": [*folded, "trim"]}},
    }
    properties = {
        **dict.fromkeys(("title", "headings", "body", "entries", "url_words", "anchors", "menus"), _WORDS),
        **dict.fromkeys(("names", "sections", "labels"), _NAME),
        **dict.fromkeys(("url", "original", "site", "filetype", "language", "opt_out"), _VALUE),
        "date": {"type": "date"},
        "pagerank": {"type": "rank_feature"},
    }
    similarity = {"default": {"type": "BM25", "k1": Weights().k1, "b": Weights().b["body"]}}
    return {
        "settings": {"number_of_shards": shards, "analysis": analysis, "similarity": similarity},
        "mappings": {"_meta": {"webmine_format": FORMAT}, "dynamic": False, "properties": properties},
    }


@dataclass(frozen=True, slots=True)
class Version:
    """Enough of a page to tell whether it has changed, without unpacking its text."""

    page: int
    id: str  # a hash of the URL, by which OpenSearch also chooses the shard
    digest: bytes
    pagerank: float
    fields: dict[str, Any]


def versions(corpus: Corpus) -> Iterator[Version]:
    """Of every searchable page. No transaction stays open, so a crawl can go on meanwhile."""
    in_links, last = InLinks(corpus), 0
    while rows := corpus.rows(_FACTS, last, _CHUNK).fetchall():
        last = rows[-1]["id"]
        for row in rows:
            anchors = in_links.document(row["id"])
            fields = {name: row[name] for name in ("url", "original", "language")}
            fields |= {
                "opt_out": row["opt_out"].split(",") if row["opt_out"] else [],
                "date": iso_time(row["date"]),
            }
            fields |= anchors.values if anchors else {}
            digest = xxh3_128_digest(msgpack.encode([tuple(row)[3:], fields]))
            document_id = blake2b(row["key"].encode(), digest_size=16).hexdigest()
            yield Version(row["id"], document_id, digest, row["pagerank"], fields)


def source_of(corpus: Corpus, version: Version) -> dict[str, Any] | None:
    """None if the page has just gone."""
    document = page_document(corpus, version.page)
    if document is None:
        return None
    values = {name: value for name, value in document.values.items() if name != "mentions"}
    single = {name: values[name][0] for name in ("title", "body", "site", "filetype")}
    return {**values, **single, "url_words": values["url"][0], **version.fields, "pagerank": version.pagerank}
