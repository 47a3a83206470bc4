"""Indexing and searching 2,000 real pages, beside stock Whoosh, tantivy and FTS5."""

import random
from functools import partial
from pathlib import Path

import webmine.corpus.graph  # noqa: F401  (no engine is charged for its imports)
from benchmarks.manuals import MANUALS
from benchmarks.search.corpora import corpus_from, files_of, varied_queries
from benchmarks.search.costs import command, latencies, megabytes, one_search, timed
from benchmarks.search.peers import PEERS, documents_of
from webmine.search import Searcher
from webmine.search.indexing import update_index


def main(scratch: Path) -> None:
    files = random.Random(0).sample([item for manual in MANUALS for item in files_of(manual).items()], 2000)
    with corpus_from(scratch / "crawl", files) as corpus, Searcher(corpus.folder) as searcher:
        documents, queries = documents_of(corpus), varied_queries(corpus, 1000)
        ours, _ = timed(lambda: update_index(corpus, final=True))
        size = megabytes(corpus.folder.index_dir)
        print(f"Indexing 2,000 pages, with anchors and PageRank: {ours}, {size:.0f} MB")
        peers = {name: timed(partial(make, documents, scratch / name)) for name, make in PEERS.items()}
        for name, (cost, _) in peers.items():
            print(f"  {name}: {cost}, {megabytes(scratch / name):.0f} MB; our speed: {ours.against(cost)}")
        print("  Target: 4× stock Whoosh")

        print(f"A query with snippets (target: p95 15 ms): {latencies(searcher.search, queries)}")
        print("Three words, the top 10 without snippets:")
        with Searcher(corpus.folder) as fresh:
            for name, ranked in {
                "webmine": fresh.ranked,
                **{name: each[1] for name, each in peers.items()},
            }.items():
                print(f"  {name}: {latencies(ranked, queries[2::10])}")

    print(f"One `webmine search` (target: 0.5 s): {one_search(scratch / 'crawl', queries[2])}")
    (scratch / "queries").write_text("\n".join(queries))
    ours = command(
        "webmine", "search", "--queries", scratch / "queries", "--json", "--dir", scratch / "crawl"
    )
    stock = command("benchmarks.search.peers", scratch / "stock Whoosh", scratch / "queries")
    print(f"1,000 queries as one command: {ours}; stock Whoosh {stock}; {ours.against(stock)}, target 10×")
