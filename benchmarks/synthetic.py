"""A made-up crawl of any size, with its index: Zipfian words, topics, sites, links, copies and dead ends.

`corpus_of(100_000)` takes minutes the first time, and is then found under the system's temporary folder.
"""

import fcntl
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from webmine.content.fingerprints import fingerprint
from webmine.corpus.corpus import FORMAT, Corpus
from webmine.corpus.intake import Intake
from webmine.folder import Folder
from webmine.packing import compress
from webmine.records import Anchor, Outcome, Page
from webmine.search.indexing import update_index

TOPICS = 40
_VOCABULARY = 400_000
_PAGES_PER_SITE = 2000
_COMMONEST = "the of and to a in is for that with as on be by it this or are from not"
_SYLLABLES = [onset + vowel for onset in (*"bcdfghlmnprstvw", "st", "tr", "pl", "ch") for vowel in "aeiou"]
_ENDINGS = ["", "s", "ing", "ed"]


def corpus_of(pages: int) -> Path:
    """The folder of a crawl of this many pages. Treat it as read-only: other benchmarks share it."""
    path = Path(tempfile.gettempdir(), f"webmine-synthetic-{FORMAT}-{pages}")
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (path / "complete").exists():
            shutil.rmtree(path, ignore_errors=True)
            _fill(Folder(path), pages)
            (path / "complete").touch()
        with Corpus(Folder(path)) as corpus:
            update_index(corpus, final=True)
    return path


def _fill(folder: Folder, pages: int) -> None:
    outcomes = _Web(pages).outcomes()
    with Corpus(folder) as corpus:
        intake = Intake(corpus)
        while batch := list(islice(outcomes, 2000)):
            with corpus.transaction():
                intake.take(batch)


class _Web:
    def __init__(self, pages: int) -> None:
        self._random = random = np.random.default_rng(0)
        self._pages = pages
        self._sites = max(pages // _PAGES_PER_SITE, 2)
        self._words = np.array(_vocabulary(random), object)
        weights = 1 / (np.arange(len(self._words)) + 2.7) ** 1.15
        self._zipf = np.cumsum(weights / weights.sum())
        self._topic_words = random.integers(200, 30_000, (TOPICS, 400))
        self._topic_of = random.integers(TOPICS, size=pages)
        self._titles = [
            " ".join(self._draw(random.integers(2, 6), page, 0.5)).title() for page in range(pages)
        ]
        self._urls = [
            f"https://site{page % self._sites}.example/topic{self._topic_of[page]}/{page}.html"
            for page in range(pages)
        ]
        self._urls[: self._sites] = [f"https://site{site}.example/" for site in range(self._sites)]

    def outcomes(self) -> Iterator[Outcome]:
        started = time.time() - self._pages / 10
        earlier = Page()
        for number, url in enumerate(self._urls):
            page, at = self._page(number), started + number / 10
            if number % 100 == 99:  # an exact copy, or a near one
                page.title, page.text = earlier.title, earlier.text + "\nPrinted." * (number % 200 == 99)
            if number % 200 == 50:
                page.anchors += [Anchor(f"{url}.old", "earlier edition"), Anchor(f"{url}.lost", "notes")]
                yield Outcome(f"{url}.old", f"{url}.old", "redirected", at, status=301, redirect_to=url)
                yield Outcome(
                    f"{url}.lost", f"{url}.lost", "gone", at, "http", "The server answered 404.", 404
                )
            yield Outcome(
                *(url, url, "fetched", at),
                status=200,
                depth=len(str(number // self._sites)),
                next_fetch_at=at + 86400,
                modified_at=at - self._random.uniform(0, 1e8),
                page=page,
                fingerprint=fingerprint(page.text),
                headers=[("Content-Type", "text/html; charset=utf-8")],
                body=compress(f"<title>{page.title}</title><pre>{page.text}</pre>".encode()),
            )
            earlier = page

    def _page(self, number: int) -> Page:
        random, title, site = self._random, self._titles[number], number % self._sites
        words = self._draw(int(random.lognormal(5.9, 0.8)) + 20, number, 0.15)
        lines = [" ".join(words[at : at + 18]).capitalize() + "." for at in range(0, len(words), 18)]
        headings = [title, *(" ".join(self._draw(3, number, 0.5)) for _ in range(len(lines) // 8))]
        # A few pages get most of the links, and most links stay on their site.
        targets = (self._pages * random.random(random.integers(4, 20)) ** 3).astype(int)
        targets = np.where(
            random.random(len(targets)) < 0.85, targets - targets % self._sites + site, targets
        )
        menu = range(site, min(site + 8 * self._sites, self._pages), self._sites)
        anchors = [Anchor(self._urls[target], self._titles[target], "nav") for target in menu]
        for target in targets[targets < self._pages].tolist():
            text = self._titles[target] if random.random() < 0.7 else " ".join(self._draw(2, target, 0.6))
            anchors.append(Anchor(self._urls[target], text))
        return Page(title, headings, "\n".join([*headings, *lines]), anchors, language="en")

    def _draw(self, count: int, page: int, on_topic: float) -> list[str]:
        ranks = self._zipf.searchsorted(self._random.random(count)) % len(self._words)
        topical = self._topic_words[self._topic_of[page], (400 * self._random.random(count) ** 2).astype(int)]
        return self._words[np.where(self._random.random(count) < on_topic, topical, ranks)].tolist()


def _vocabulary(random: np.random.Generator) -> list[str]:
    """Commonest first. Rarer words are longer, and most stems come in several forms."""
    words = dict.fromkeys(_COMMONEST.split())
    while len(words) < _VOCABULARY:
        length = 2 + (len(words) > 2000) + (len(words) > 100_000)
        for syllables in random.integers(len(_SYLLABLES), size=(100, length)).tolist():
            stem = "".join(_SYLLABLES[syllable] for syllable in syllables) + "nrlmt"[syllables[0] % 5]
            words.update(dict.fromkeys(stem + ending for ending in _ENDINGS[: 1 + syllables[1] % 4]))
    return list(words)


if __name__ == "__main__":
    print(corpus_of(int(sys.argv[1])))
