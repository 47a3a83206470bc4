import csv
import gzip
import io
import json
import random
from pathlib import Path

import networkx as nx
import polars as pl
import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.corpora import ended, fetched
from tests.mining.commands import SITE, page
from webmine.corpus import Corpus
from webmine.exports.destination import replacing
from webmine.exports.selection import snapshot
from webmine.exports.tables import pages

ESSAY = " ".join(f"word{number}" for number in range(200))
HOME = (
    "<title>Home</title><nav><a href=/reserved>Menu</a></nav><main><p>Read the <a href=/essay>essay</a>"
    " today, or <a href=/old rel=nofollow>the moved one</a>, <a href=/essay/copy>its copy</a>"
    " and <a href=https://elsewhere.example/>another site</a>.</p></main>"
)


@pytest.fixture(autouse=True)
def crawl(webmine):
    webmine.take(
        fetched(f"{SITE}/", HOME, at=86400, next_fetch_at=2 * 86400),
        page("/essay", ESSAY, "Essay"),
        page("/essay/copy", ESSAY, "Essay"),
        page("/reserved", "Not for mining", head="<meta name=robots content=noai>", links="<a href=/>Up</a>"),
        page("/private", "Not for archives", head="<meta name=robots content=noarchive>"),
        ended(f"{SITE}/old", "redirected", redirect_to=f"{SITE}/private"),
        ended(f"{SITE}/lost", "gone"),
    )


def by_path(rows, field="url"):
    return {row[field].removeprefix(SITE): row for row in rows}


def test_pages_are_the_indexed_ones_and_their_duplicates(webmine):
    found = by_path(webmine.lines("export", "pages"))
    assert set(found) == {"/", "/essay", "/essay/copy", "/reserved", "/private"}
    assert found["/essay/copy"]["duplicate_of"] == f"{SITE}/essay"
    assert (found["/essay"]["text"], found["/essay"]["duplicate_of"]) == (ESSAY, None)
    assert (found["/"]["fetched_at"], found["/"]["next_fetch_at"]) == (
        "1970-01-02T00:00:00Z",
        "1970-01-03T00:00:00Z",
    )
    assert (found["/reserved"]["opt_out"], found["/"]["opt_out"]) == (["noai"], [])


@pytest.mark.parametrize("options", [(), ("--skip-opted-out",)])
def test_pagerank_has_a_mean_of_one_over_what_is_exported(webmine, options):
    with Corpus(webmine.folder) as corpus:
        for path, rank in (("/", 2.0), ("/essay", 0.5), ("/reserved", 7.0)):
            corpus.db.execute("INSERT INTO ranks VALUES (?, ?)", (corpus.find(SITE + path)["id"], rank))
    found = by_path(webmine.lines("export", "pages", *options))
    assert sum(row["pagerank"] for row in found.values()) == pytest.approx(len(found))
    assert found["/"]["pagerank"] == pytest.approx(4 * found["/essay"]["pagerank"])


def test_every_anchor_is_a_link_with_its_context(webmine):
    found = by_path(webmine.lines("export", "links"), "target")
    assert found["/essay"]["source"] == f"{SITE}/"
    assert (found["/essay"]["text"], found["/essay"]["before"]) == ("essay", "Read the")
    assert (found["/reserved"]["context"], found["/old"]["nofollow"]) == ("nav", True)
    assert "https://elsewhere.example/" in found
    assert "/reserved" not in by_path(webmine.lines("export", "links", "--no-template-links"), "target")


def test_duplicates_name_their_original_and_are_no_items(webmine):
    assert webmine.lines("export", "duplicates") == [
        {"url": f"{SITE}/essay/copy", "duplicate_of": f"{SITE}/essay", "kind": "exact", "opt_out": []}
    ]
    assert set(by_path(webmine.lines("export", "items"), "item")) == {"/", "/essay", "/reserved", "/private"}


@pytest.mark.parametrize("subject", ["pages", "links", "duplicates", "items", "graph"])
def test_each_table_reads_back_the_same_from_every_format(webmine, tmp_path, subject):
    for name in ("it.jsonl.gz", "it.CSV", "it.parquet"):
        webmine("export", subject, "--out", tmp_path / name)
    rows = [
        json.loads(line) for line in gzip.decompress((tmp_path / "it.jsonl.gz").read_bytes()).splitlines()
    ]
    assert rows and pl.read_parquet(tmp_path / "it.parquet").to_dicts() == rows
    flat = [row | {"opt_out": ",".join(row["opt_out"])} if "opt_out" in row else row for row in rows]
    assert pl.read_csv(tmp_path / "it.CSV").to_dicts() == flat


def test_an_empty_table_still_has_its_columns(webmine, tmp_path):
    webmine.take(ended(f"{SITE}/essay/copy", "gone"))
    webmine("export", "duplicates", "--out", tmp_path / "it.parquet")
    assert pl.read_parquet(tmp_path / "it.parquet").shape == (0, 4)
    assert webmine("export", "duplicates", "--format", "csv") == "url,duplicate_of,kind,opt_out\n"


@pytest.mark.parametrize(
    ("subject", "name"), [("pages", "a.csv"), ("items", "a"), ("graph", "a"), ("warc", "a")]
)
def test_opted_out_pages_can_be_left_out(webmine, tmp_path, subject, name):
    webmine("export", subject, "--out", tmp_path / name)
    assert "/reserved" in (tmp_path / name).read_text()
    webmine("export", subject, "--out", tmp_path / name, "--skip-opted-out")
    assert f"{SITE}/reserved" not in (tmp_path / name).read_text()


@pytest.mark.parametrize("title", ["=1+1", "+1", "-1", "@SUM(A1)"])
def test_a_formula_stays_text_in_a_spreadsheet(webmine, title):
    webmine.take(page("/sum", "Sums", title))
    rows = csv.DictReader(io.StringIO(webmine("export", "pages", "--format", "csv")))
    assert by_path(rows)["/sum"]["title"] == f"'{title}"


def test_the_graph_opens_in_networkx_with_redirects_and_copies_folded(webmine):
    webmine.take(page("/odd?a=1&b=2", "Odd", "&lt;/data&gt; {0} &amp; \x01\uffff]]&gt;"))
    graph = nx.parse_graphml(webmine("export", "links", "--format", "graphml"))
    assert set(graph[f"{SITE}/"]) == {f"{SITE}/essay", f"{SITE}/private", f"{SITE}/reserved"}
    assert graph[f"{SITE}/"][f"{SITE}/private"]["nofollow"] is True
    assert graph.nodes[f"{SITE}/odd?a=1&b=2"]["title"] == "</data> {0} & ]]>"
    assert f"{SITE}/essay/copy" not in graph
    content = nx.parse_graphml(webmine("export", "graph", "--no-template-links"))
    assert set(graph.edges) - set(content.edges) == {(f"{SITE}/", f"{SITE}/reserved")}


@pytest.mark.parametrize("name", ["site.warc", "site.warc.gz"])
def test_the_archive_gives_back_each_body_but_for_noarchive_pages(webmine, tmp_path, name):
    zipped = page("/zipped", "Came compressed")
    zipped.headers += [("Content-Encoding", "gzip"), ("Content-Length", "3"), ("X-Name", "é\r\nX-More: 1")]
    webmine.take(zipped)
    webmine("export", "pages", "--out", tmp_path / name)
    with (tmp_path / name).open("rb") as archive:
        found = {
            record.rec_headers["WARC-Target-URI"]: (record.http_headers, record.content_stream().read())
            for record in ArchiveIterator(archive, check_digests="raise")
            if record.rec_type == "response"
        }
    assert found[f"{SITE}/"][1] == HOME.encode()
    headers, body = found[f"{SITE}/zipped"]
    assert b"Came compressed" in body and headers["Content-Length"] == str(len(body))
    assert "X-More" not in headers and f"{SITE}/private" not in found


def test_an_export_does_not_see_what_the_crawl_writes_meanwhile(webmine):
    with snapshot(webmine.folder, skip_opted_out=False, template_links=True) as selection:
        webmine.take(page("/late", "Late"))
        assert len(list(pages(selection).rows)) == 5


def test_a_failed_export_leaves_the_old_file(tmp_path):
    (tmp_path / "out").mkdir()
    old = tmp_path / "out" / "pages.csv"
    old.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(old) as out:
        out.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


def test_what_cannot_be_written_is_refused_with_the_choices(webmine, tmp_path):
    assert "duplicates" in webmine.refusal("export", "page")
    assert "csv" in webmine.refusal("export", "pages", "--out", tmp_path / "pages.xlsx")
    assert "parquet" in webmine.refusal("export", "items", "--format", "warc")
    assert "is a folder" in webmine.refusal("export", "pages", "--out", tmp_path)
    assert "Cannot write" in webmine.refusal("export", "pages", "--out", tmp_path / "no" / "pages.csv")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet", "warc"])
def test_a_full_disk_is_one_line_of_error(webmine, format):
    webmine.take(page("/long", random.Random(0).randbytes(50_000).hex(" ", 4)))
    assert "No space" in webmine.refusal("export", "pages", "--format", format, "--out", "/dev/full")
