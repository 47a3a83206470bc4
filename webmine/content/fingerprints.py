"""What a text is, and what it is like: a hash, a MinHash of its shingles, and a gist.

Words never become Python strings: they are found and hashed in arrays of code points. Every constant is
derived from a fixed hash, so all processes agree. Changing one changes the stored format.
"""

import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np
import xxhash
from numpy.typing import NDArray

from webmine.content.spaces import one_line_in_utf8
from webmine.records import Fingerprint

SHINGLE_WORDS = 5
PERMUTATIONS = 200
GIST_SIZE = 32
TABLE_NUMBERS = 100  # a page with more different numbers than this is about its numbers

Hashes = NDArray[np.uint32]

_CHUNK = 65536  # characters at a time, which bounds memory
_PRODUCTS_AT_ONCE = 2**20  # likewise
_RANGE_STARTS = (np.arange(PERMUTATIONS) * 2**32 // PERMUTATIONS).astype(np.uint32)
_BASE = 0x9E3779B1
_DIGIT, _LETTER, _IDEOGRAPH = 1, 2, 3
# Thai and Lao, kana, and Han are written without spaces, so each character counts as a word.
_UNSPACED = ((0x0E00, 0x0F00), (0x3040, 0x3100), (0x3400, 0xA000), (0xF900, 0xFB00), (0x20000, 0x32400))
_CALENDAR_WORDS = """
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
    monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun
    januar februar märz mai juni juli oktober dezember montag dienstag mittwoch donnerstag freitag samstag
    sonntag janvier février mars avril juin juillet août septembre octobre novembre décembre lundi mardi
    mercredi jeudi vendredi samedi dimanche enero febrero marzo abril mayo junio julio agosto septiembre
    octubre noviembre diciembre lunes martes miércoles jueves viernes sábado domingo
"""


def fingerprint(text: str) -> Fingerprint:
    return _fingerprint(text, _shingles(_words(text)[0]))


def gist(text: str) -> Hashes:
    """A sample of the shingles with numbers and dates masked, in which a calendar's pages are all alike."""
    return _gist(*_words(text))


def fingerprint_and_gist(text: str) -> tuple[Fingerprint, Hashes]:
    words, is_number = _words(text)
    return _fingerprint(text, _shingles(words)), _gist(words, is_number)


def _fingerprint(text: str, shingles: Hashes) -> Fingerprint:
    folded = one_line_in_utf8(text)
    exact = int.from_bytes(xxhash.xxh3_64_digest(folded), signed=True) if folded else 0
    return Fingerprint(exact, _minhash(shingles).astype("<u4").tobytes(), len(shingles))


def _minhash(shingles: Hashes) -> Hashes:
    """One-permutation hashing (Li, Owen and Zhang, 2012): the least shingle in each of 200 ranges of values.

    For an empty range it is the least under a permutation of that range's own, as in the usual MinHash.
    Multiplying by an odd number permutes 32-bit values, and these are well mixed already.
    """
    if not len(shingles):
        return np.zeros(PERMUTATIONS, np.uint32)
    firsts = np.append(shingles.searchsorted(_RANGE_STARTS), len(shingles))
    least = shingles.take(firsts[:-1], mode="clip")
    empty = np.flatnonzero(firsts[:-1] == firsts[1:])
    for start in range(0, len(empty), step := _PRODUCTS_AT_ONCE // len(shingles) + 1):
        some = empty[start : start + step]
        least[some] = (_multipliers()[some] * shingles).min(axis=1)
    return least


def _gist(words: Hashes, is_number: NDArray[np.bool_]) -> Hashes:
    calendar = _calendar_words()
    masked = calendar.take(words % len(calendar)) == words
    if len(_distinct(words[is_number])) <= TABLE_NUMBERS:
        masked |= is_number
    return _shingles(np.where(masked, np.uint32(1), words))[:GIST_SIZE].copy()


def _shingles(words: Hashes) -> Hashes:
    """Sorted and distinct. A text of under five words is one shingle."""
    width = min(SHINGLE_WORDS, len(words))
    count = len(words) - width + 1
    hashes = words[:count].copy()
    for offset in range(1, width):
        hashes *= np.uint32(_BASE)
        hashes += words[offset : offset + count]
    return _distinct(_mix(hashes))


def _distinct(values: Hashes) -> Hashes:
    values = np.sort(values)  # several times faster than np.unique on arrays of this size
    return np.concatenate((values[:1], values[1:][values[1:] != values[:-1]]))


def _words(text: str) -> tuple[Hashes, NDArray[np.bool_]]:
    """Each word's hash, whatever its case, and whether it is a number."""
    hashes, numbers = zip(*map(_words_of_chunk, _chunks(text)), strict=True)
    return np.concatenate(hashes), np.concatenate(numbers)


def _chunks(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _CHUNK:
        space = text.rfind(" ", start + _CHUNK // 2, start + _CHUNK)
        end = space if space > 0 else start + _CHUNK
        yield text[start:end]
        start = end
    yield text[start:]


def _words_of_chunk(text: str) -> tuple[Hashes, NDArray[np.bool_]]:
    """A word's hash is the sum of value(character) * BASE ** place, where a separator's value is 0."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    values = _character_values().take(codes, mode="clip")
    kinds = values.astype(np.uint8) & 3
    begins = kinds > 0
    begins[1:] &= (kinds[:-1] == 0) | (np.maximum(kinds[:-1], kinds[1:]) == _IDEOGRAPH)
    starts = np.flatnonzero(begins)
    is_number = kinds.take(starts) == _DIGIT
    letters_after_digits = np.flatnonzero((kinds[:-1] == _DIGIT) & (kinds[1:] == _LETTER))
    is_number[starts.searchsorted(letters_after_digits, "right") - 1] = False
    values *= _powers(_BASE)[: len(values)]
    sums = np.add.reduceat(values, starts, dtype=np.uint32)
    return _mix(sums * _powers(pow(_BASE, -1, 2**32)).take(starts)), is_number


def _mix(values: Hashes) -> Hashes:
    """MurmurHash3's finaliser, in place."""
    values ^= values >> 16
    values *= np.uint32(0x85EBCA6B)
    values ^= values >> 13
    values *= np.uint32(0xC2B2AE35)
    values ^= values >> 16
    return values


@cache
def _multipliers() -> Hashes:
    return _mix(np.arange(1, PERMUTATIONS + 1, dtype=np.uint32))[:, None] | np.uint32(1)


@cache
def _powers(base: int) -> Hashes:
    return np.cumprod(np.full(_CHUNK, base, np.uint32), dtype=np.uint32)


@cache
def _character_values() -> Hashes:
    """By code point: 0 for a separator, else a hash of its lower case with its kind in the last two bits."""
    kind_of_category = {"L": _LETTER, "M": _LETTER, "N": _DIGIT}
    codes = np.arange(_UNSPACED[-1][1] + 1, dtype=np.uint32)
    kinds = np.zeros_like(codes)
    for start, end in ((0, 0x3400), (0xA000, 0xAC00), (0xFB00, 0x10000)):
        characters = list(map(chr, range(start, end)))
        kinds[start:end] = [kind_of_category.get(unicodedata.category(each)[0], 0) for each in characters]
        codes[start:end] = [ord(each.upper().lower()[0]) for each in characters]
    kinds[0xAC00:0xD7A4] = kinds[0x10000:0x1F000] = _LETTER  # Hangul; rarer scripts, up to the emoji
    for start, end in _UNSPACED:
        kinds[start:end] = _IDEOGRAPH
    return np.where(kinds, _mix(codes) << 2 | kinds, 0).astype(np.uint32)


@cache
def _calendar_words() -> Hashes:
    """A table with no collisions, in which each word's hash stands at that hash modulo the length."""
    words = _distinct(_words(_CALENDAR_WORDS)[0])
    size = next(size for size in range(1000, 100_000) if len(_distinct(words % size)) == len(words))
    table = np.zeros(size, np.uint32)
    table[words % size] = words
    return table
