"""Stock Whoosh is the judge of the files that we write."""

import json
import random
import subprocess
import sys

import pytest

from tests.search.sites import filler, html, link
from webmine.search.schema import PAGES, whoosh_schema
from webmine.search.stock import index, qparser

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")


def postings(opened, field):
    with opened.reader() as reader:
        found = {}
        for term in reader.lexicon(field):
            matcher = reader.postings(field, term)
            while matcher.is_active():
                url = reader.stored_fields(matcher.id())["url"]
                length = reader.doc_field_length(matcher.id(), field)
                found[term, url] = matcher.weight(), matcher.value_as("positions"), length
                matcher.next()
        return found


def test_stock_whoosh_reads_the_postings_that_it_would_have_written(site, tmp_path):
    chance = random.Random(0)
    texts = {f"/{n}": " ".join(chance.choices(filler(0).split(), k=8)) for n in range(300)}
    # Document gaps, counts and position gaps of one, two and four bytes.
    texts["/0"] = texts["/0"] + " rare"
    texts["/long"] = "rare " + "often " * 70_000 + "middle " * 300 + "rare"
    paths = list(texts)
    for start in range(0, len(paths), 35):
        site.put({path: texts[path] for path in paths[start : start + 35]}, final=False)
    site.end("/5")
    del texts["/5"]
    stock = index.create_in(tmp_path, whoosh_schema(PAGES))
    with stock.writer() as writer:
        for path, text in texts.items():
            writer.add_document(url=f"http://a.test{path}", body=text)
    assert postings(index.open_dir(site.folder.index_dir), "body") == postings(stock, "body")


def test_stock_whoosh_searches_the_index_without_webmine(site):
    site.put({"/a": html("the grey heron wades", "Birds"), "/b": link("/a", "heron that is grey")})
    script = (
        "import json, sys; sys.modules['webmine'] = None; from whoosh import index, qparser;"
        "opened = index.open_dir(sys.argv[1]);"
        "query = qparser.QueryParser('body', opened.schema).parse('\"Grey heron\" wad*');"
        "hits = opened.searcher().search(query);"
        "print(json.dumps([opened.doc_count(), [(hit['url'], hit['title']) for hit in hits]]))"
    )
    output = subprocess.check_output([sys.executable, "-Wignore", "-c", script, site.folder.index_dir])
    assert json.loads(output) == [2, [["http://a.test/a", "Birds"]]]
    anchors = index.open_dir(site.folder.index_dir, "ANCHORS")
    with anchors.searcher() as searcher:
        hits = searcher.search(qparser.QueryParser("anchors", anchors.schema).parse("heron"))
        assert [hit["page"] for hit in hits] == [site.id_of("/a")]
