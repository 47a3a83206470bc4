"""When two pages are the same page, and which of them is the original."""

import re
from collections.abc import Sequence

import numpy as np
import xxhash
from msgspec import Struct

from webmine.urls import site_of

LEAST_SHINGLES = 20  # a shorter text says too little to make two pages near copies
SAME_TITLE_RESEMBLANCE = 0.8
OTHER_TITLE_RESEMBLANCE = 0.95
BANDS, ROWS = 12, 7  # pages share a band 94% of the time at a resemblance of 0.8, and 99.96% at 0.9

# Claims to be the original, the strongest first.
NAMED_BY_A_COPY, NAMES_ITSELF, SILENT, NAMES_ANOTHER = range(4)

_WORD = re.compile(r"\w+")
_TITLE_JOINT = re.compile(r" [-–—|·»] |: ")
_NUMBER = re.compile(r"\d+")


class Signature(Struct, gc=False):
    page: int
    url: str
    title: str
    canonical: int | None
    exact: int
    shingles: int
    minhash: bytes
    identity: int
    bands: bytes | None
    claim: int
    vouches_for: int | None

    @property
    def rank(self) -> tuple[int, int, str]:
        """The least is the best original."""
        return self.claim, len(self.url), self.url

    @property
    def buckets(self) -> list[int]:
        return [self.identity, *np.frombuffer(self.bands or b"", "<i8").tolist()]

    @property
    def hashvalues(self) -> np.ndarray:
        """With `__len__`, this is all that datasketch asks of a MinHash."""
        return np.frombuffer(self.minhash, "<u4")

    def __len__(self) -> int:
        return len(self.minhash) // 4


def identity_of(exact: int, title: str) -> int:
    """An exact copy leaves the index, so it must not have a title of its own."""
    return int.from_bytes(xxhash.xxh3_64_digest(f"{exact} {title}".encode()), signed=True)


def are_alike(one: Signature, other: Signature) -> bool:
    if one.identity == other.identity:
        return True
    if min(one.shingles, other.shingles) < LEAST_SHINGLES:
        return False
    if one.exact == other.exact:
        return True
    resemblance = int(np.count_nonzero(one.hashvalues == other.hashvalues)) / len(one)
    return resemblance >= SAME_TITLE_RESEMBLANCE and resemblance >= _needed(one, other)


def _needed(one: Signature, other: Signature) -> float:
    """Release notes and a shop's products share most of their text. Their titles tell them apart."""
    title, other_title = one.title.lower(), other.title.lower()
    if _WORD.findall(title) == _WORD.findall(other_title):
        return SAME_TITLE_RESEMBLANCE
    is_akin = _echoes(title, other_title) or _echoes(other_title, title)
    is_sibling = site_of(one.url) == site_of(other.url) and not is_akin
    has_other_numbers = _NUMBER.findall(one.title) != _NUMBER.findall(other.title)
    return float("inf") if is_sibling or has_other_numbers else OTHER_TITLE_RESEMBLANCE


def _echoes(title: str, original: str) -> bool:
    """A copy's title adds words to the original's, or repeats its headline beside another section's name."""
    parts, (headline, *rest) = _TITLE_JOINT.split(title), _TITLE_JOINT.split(original)
    repeats_headline = headline in parts and all(len(headline) >= len(part) for part in rest)
    return repeats_headline or set(_WORD.findall(title)) > set(_WORD.findall(original))


def may_hold_near_copies(signatures: Sequence[Signature]) -> bool:
    """Quadratic, so only for a few pages."""
    values = np.array([each.hashvalues for each in {each.identity: each for each in signatures}.values()])
    return any(
        (values[:row] == values[row]).mean(axis=1).max() >= SAME_TITLE_RESEMBLANCE
        for row in range(1, len(values))
    )


def bands_of(signatures: Sequence[Signature]) -> list[bytes]:
    """The keys of each page's LSH buckets, eight bytes each."""
    from datasketch import MinHashLSH  # takes seconds to import

    lsh = MinHashLSH(num_perm=len(signatures[0]), params=(BANDS, ROWS), hashfunc=xxhash.xxh3_64_digest)
    for signature in signatures:
        lsh.insert(signature.page, signature)
    return [b"".join(lsh.keys[signature.page]) for signature in signatures]
