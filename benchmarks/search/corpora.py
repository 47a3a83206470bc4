"""Corpora and queries for the search benchmarks. Pages go through the real parser, with no crawl."""

import random
from collections.abc import Iterable
from pathlib import Path

from benchmarks.manuals import INSTALL, MANUALS
from tests.corpora import fetched, take
from webmine.corpus import Corpus
from webmine.folder import Folder
from webmine.search.analysis import words


def files_of(manual: str) -> dict[str, Path]:
    """A manual's pages by URL."""
    root = MANUALS[manual]
    if not root.exists():
        raise SystemExit(f"The manuals are missing: {INSTALL}")
    return {f"http://{manual}.test/{path.relative_to(root)}": path for path in sorted(root.rglob("*.html"))}


def corpus_from(path: Path, files: Iterable[tuple[str, Path]]) -> Corpus:
    """Not yet indexed."""
    corpus = Corpus(Folder(path))
    take(corpus, (fetched(url, file.read_bytes()) for url, file in files))
    return corpus


def varied_queries(corpus: Corpus, count: int) -> list[str]:
    """One to five words from running text, titles, phrases, OR, exclusions, prefixes and typing errors."""
    chance = random.Random(0)
    pages = corpus.db.execute("SELECT id, title FROM pages WHERE searchable").fetchall()
    queries: dict[str, None] = {}
    while len(queries) < count:
        page_id, title = chance.choice(pages)
        text = [word for word in words(corpus.text(page_id)[:20_000]) if word.isalnum()]
        long = [word for word in text if len(word) > 4]
        if len(long) < 10:
            continue
        at, (a, b, c) = chance.randrange(len(text) - 5), chance.sample(long, 3)
        shapes = [
            *(a, f"{a} {b}", f"{a} {b} {c}"),
            " ".join(text[at : at + chance.randint(2, 5)]),
            " ".join(words(title)[:6]) or a,
            '"{}"'.format(" ".join(text[at : at + chance.randint(2, 3)])),
            f"{a} OR {b}",
            f"{a} -{b}",
            f"{a} {b[:4]}*",
            f"{a} {b[:2]}{b[3]}{b[2]}{b[4:]}",
        ]
        queries[shapes[len(queries) % len(shapes)]] = None
    return list(queries)
