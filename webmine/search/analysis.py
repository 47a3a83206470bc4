"""The one analyser, for pages and queries alike.

A term is a word with its case and accents folded. Nothing is dropped and nothing is stemmed on the way into
the index: a query's word is widened to the terms that share its stem (see `lexicon.py`).
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np
import Stemmer

PART = "~"  # ends a term that was only a part of an identifier: `case~` from `snake_case`
LONGEST_WORD = 100

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. Each character is a word; queries look for pairs of them.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff"
    "\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
)
_ACCENTS = "\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u200c\u200d"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are not \w
_SIGN = r"(?:(?:\+\+|#)(?![A-Za-z0-9_+#]))?"  # of C++ and C#
_ANY_WORD = rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]+|[{_ACCENTS}{_INDIC}]+)++{_SIGN}"
_ASCII_WORD = re.compile(rf"\w++{_SIGN}", re.ASCII)
# The breve of й is part of the letter, and the Russian stemmer needs it.
_ACCENT = re.compile(rf"(?!(?<=и)\u0306)[{_ACCENTS}]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})
_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

_compiled = cache(re.compile)  # these large classes take a tenth of a short command's time to compile

Terms = tuple[tuple[str, int], ...]


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", word).casefold())
    bare = _FOREIGN_DIGIT.sub(lambda digit: str(int(digit[0])), bare)
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def folded_in_place(text: str) -> str:
    """Case and accents folded one character for one, so that offsets hold."""
    if text.isascii():
        return text.lower()
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    folded = np.frombuffer(text.encode("ascii", "replace").lower(), np.uint8).astype("<u4")
    others = np.flatnonzero(codes > 127)
    table = np.bincount(codes[others])
    used = np.flatnonzero(table)
    table[used] = list(map(_folded_code, used.tolist()))
    folded[others] = table[codes[others]]
    return folded.tobytes().decode("utf-32-le")


@lru_cache(maxsize=1 << 15)
def _folded_code(code: int) -> int:
    return ord(fold(chr(code))[:1] or chr(code))


def split(text: str) -> list[str]:
    """The words of a text, as they are written."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return _compiled(_ANY_WORD).findall(_normalised(text))


def spaced(text: str) -> str:
    """The same words, with spaces between those that are written without."""
    return _compiled(f"[{_UNSPACED}]+").sub(lambda run: f" {' '.join(run[0])} ", _normalised(text))


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text.replace("™", " "))  # or it turns into letters


def find_words(text: str) -> Iterator[re.Match[str]]:
    """Where the words of a text are."""
    return (_ASCII_WORD if text.isascii() else _compiled(_ANY_WORD)).finditer(text)


def word_at(text: str, place: int) -> str:
    """The word that starts here, or the first one after."""
    word = next(find_words(text[place : place + 40]), None)
    return word[0] if word else ""


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(_compiled(f"[{_UNSPACED}]").match(word))


def words(text: str) -> list[str]:
    """The folded words of a text, one for each position: `snake_case` is two."""
    folded = split(text.lower()) if text.isascii() else map(fold, split(text))
    return " ".join(folded).replace("_", " ").split()


def name_of(text: str) -> str:
    """The form in which a title, a heading or a link's text equals the query that names it."""
    return " ".join(words(text))


@lru_cache(maxsize=1 << 17)
def terms(text: str) -> tuple[Terms, int]:
    """The terms of a short text, each with its position, and how many positions the text takes.

    The humps of `PostgreSQL` share one position, so that a phrase matches however its case is typed.
    """
    found = []
    position = 0
    for word in split(text):
        whole, start = fold(word)[:LONGEST_WORD], position
        for piece in word.split("_"):
            if not (folded := fold(piece)):
                continue
            humps = () if piece.islower() else map(fold, _HUMP.split(piece))
            unsigned = bare if len(bare := folded.rstrip("+#")) > 1 else ""  # of Notepad++, not of C++
            for part in dict.fromkeys([part[:LONGEST_WORD] for part in (folded, unsigned, *humps)]):
                if part and part != whole:
                    found.append((part + PART, position))
            position += 1
        if position > start:
            found.append((whole, start))
    return tuple(found), position


def language_of(declared: str) -> str:
    """The language whose stemmer a page gets: English if it declares none, and none if Snowball lacks it."""
    language = {"": "en", "nb": "no", "nn": "no"}.get(declared, declared)
    return language if len(language) == 2 and _has_stemmer(language) else ""


@lru_cache(maxsize=1024)
def _has_stemmer(language: str) -> bool:
    try:
        Stemmer.Stemmer(language)
    except (KeyError, UnicodeError):
        return False
    return True


def stems(forms: list[str], language: str) -> list[str]:
    if language == "pt":  # eleições and eleição, whose endings the stemmer knows only with their accents
        forms = [f"{form[:-3]}ao" if form.endswith("oes") else form for form in forms]
    # A stemmer is cheap to make, and not safe to share between threads.
    return Stemmer.Stemmer(language, 0).stemWords(forms) if language else forms
