"""Parsing, fingerprints and folding beside parsel and datasketch, in CPU time, on every sixth manual page."""

import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import numpy as np
from datasketch import MinHash
from parsel import Selector

from benchmarks.manuals import MANUALS
from webmine.content import read_document
from webmine.content.fingerprints import fingerprint_and_gist
from webmine.corpus import Corpus
from webmine.corpus.duplicates import Folding
from webmine.folder import Folder
from webmine.records import Fingerprint


def milliseconds_each(work: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    start = time.process_time()
    for each in inputs:
        work(each)
    return (time.process_time() - start) / len(inputs) * 1000


def parse(document: tuple[str, bytes]) -> str:
    return read_document(*document, {"content-type": ["text/html"]}).text


def parse_with_parsel(document: tuple[str, bytes]) -> object:
    """Title, text, and links with their words. It does not look for the template or for a link's context."""
    page = Selector(body=document[1], type="html")
    links = [(urljoin(document[0], a.attrib["href"]), a.xpath("string()").get()) for a in page.css("a[href]")]
    return page.css("title::text").get(), " ".join(page.css("body ::text").getall()), links


def minhash_with_datasketch(text: str) -> None:
    words = text.lower().split()
    MinHash(num_perm=200).update_batch([" ".join(words[at : at + 5]).encode() for at in range(len(words))])


def fold(count: int, changed_share: float) -> float:
    """Milliseconds a page, in batches of 500, for signatures that differ from one model by this share."""
    chance = np.random.default_rng(0)
    model = chance.integers(2**32, size=200, dtype="<u4")

    def take(batch: np.ndarray) -> None:
        with corpus.transaction():
            for page in batch.tolist():
                values = np.where(chance.random(200) < changed_share, chance.integers(2**32, size=200), model)
                url = f"http://site.test/{page}"
                corpus.db.execute(
                    "INSERT INTO pages (id, key, url, site, state) VALUES (?, ?, ?, '', 'indexed')",
                    (page, url, url),
                )
                folding.add(
                    page, Fingerprint(page if changed_share else 1, values.astype("<u4").tobytes(), 500)
                )
            folding.settle()

    with tempfile.TemporaryDirectory() as scratch, Corpus(Folder(Path(scratch))) as corpus:
        folding = Folding(corpus)
        return milliseconds_each(take, list(chance.permutation(count).reshape(-1, 500) + 1)) / 500


def main() -> None:
    files = [path for root in MANUALS.values() for path in sorted(root.rglob("*.html"))][::6]
    documents = [(f"http://manuals.test{path}", path.read_bytes()) for path in files]
    ours, peer = milliseconds_each(parse, documents), milliseconds_each(parse_with_parsel, documents)
    print(f"Parse and links: {ours:.2f} ms a page (target 1); parsel {peer:.2f}")
    texts = list(map(parse, documents))
    ours, peer = (milliseconds_each(work, texts) for work in (fingerprint_and_gist, minhash_with_datasketch))
    print(f"Fingerprint and gist: {ours:.2f} ms a page (target 0.4); datasketch {peer:.2f}")
    for name, share, count in (
        ("distinct pages", 1, 50_000),
        ("near copies", 0.03, 10_000),
        ("copies", 0, 10_000),
    ):
        small, large = fold(count // 10, share), fold(count, share)
        print(f"Folding {name}: {large:.2f} ms a page for {count:,} (target: flat); {small:.2f} for a tenth")


if __name__ == "__main__":
    main()
