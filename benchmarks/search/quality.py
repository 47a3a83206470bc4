"""Does the right page come first? The judges are the manuals' own back-of-book indexes, and their titles."""

import random
import runpy
import zlib
from pathlib import Path
from statistics import fmean

from benchmarks.manuals import MANUALS
from benchmarks.search.corpora import corpus_from, files_of
from benchmarks.search.peers import PEERS, documents_of
from webmine.corpus import Corpus
from webmine.search import Searcher
from webmine.search.evaluation import measure
from webmine.search.indexing import update_index

JUDGED = ("python", "postgresql", "django")
MOST_QUERIES = 1500
_BOOK_INDEX = Path(__file__).resolve().parents[3] / "shared" / "bookindex.py"


def is_held_out(query: str) -> bool:
    """The weights were tuned on the other half."""
    return zlib.crc32(query.encode()) % 2 == 1


def mean_reciprocal_ranks(manual: str, scratch: Path, peers: dict) -> tuple[dict[str, float], float]:
    """Each engine's MRR@10, and the share of pages that webmine puts in the top 3 for their title."""
    book, home = runpy.run_path(str(_BOOK_INDEX)), f"http://{manual}.test/"
    answers = book["index_pages"](MANUALS[manual])
    files = [(url, path) for url, path in files_of(manual).items() if url.removeprefix(home) not in answers]
    with corpus_from(scratch / "crawl", files) as corpus, Searcher(corpus.folder) as searcher:
        update_index(corpus, final=True)
        held_out = sorted(item for item in book["judgments"](MANUALS[manual]).items() if is_held_out(item[0]))
        judged = {
            query: {corpus.credited(page["id"]): 1 for path in paths if (page := corpus.find(home + path))}
            for query, paths in random.Random(0).sample(held_out, min(len(held_out), MOST_QUERIES))
        }
        documents = documents_of(corpus)
        engines = {"webmine": searcher.ranked} | {
            name: make(documents, scratch / name) for name, make in peers.items()
        }
        scores = {
            name: fmean(measure(ranked(query), pages, 10)["mrr"] for query, pages in judged.items() if pages)
            for name, ranked in engines.items()
        }
        return scores, _found_by_title(corpus, searcher)


def _found_by_title(corpus: Corpus, searcher: Searcher) -> float:
    pages = corpus.db.execute("SELECT id, title FROM pages WHERE state = 'indexed'").fetchall()
    return fmean(page in searcher.ranked(title, 3) for page, title in pages)


def main(scratch: Path) -> None:
    if not _BOOK_INDEX.exists():
        raise SystemExit(f"The reader of back-of-book indexes is missing: {_BOOK_INDEX}")
    scores, titles = {}, {}
    for manual in (*JUDGED, "sqlite"):
        scores[manual], titles[manual] = mean_reciprocal_ranks(manual, scratch / manual, PEERS)
    print(f"{'MRR@10, held-out half':24}" + "".join(f"{name:>12}" for name in (*JUDGED, "mean", "sqlite")))
    for engine in ("webmine", *PEERS):
        row = [scores[manual][engine] for manual in JUDGED]
        print(
            f"{engine:24}" + "".join(f"{each:12.3f}" for each in (*row, fmean(row), scores["sqlite"][engine]))
        )
    print("Target: a mean of .84. SQLite makes its links from its keywords, so it is kept out of the mean.")
    print(
        "In the top 3 for their title (target 95%): " + ", ".join(f"{m} {s:.1%}" for m, s in titles.items())
    )
