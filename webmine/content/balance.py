"""Measuring, in arrays, markup in which every element is closed in its turn.

Most long pages are like that, and their depth is a running count. Markup that leaves any doubt is not
measured here: `nesting.py` follows it tag by tag.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from webmine.content import tags

Places = NDArray[np.intp]
Flags = NDArray[np.bool_]

_UNPARSED = re.compile(
    rf"<(?:{tags.RAW_TEXT_START}(?:>{tags.RAW_TEXT_CONTENT}(?:</(?P=raw)>)?)?"
    r"|!--(?:-?>|.*?(?:--!?>|\Z))|(?:!|\?)[^<>]*+>)".encode(),
    re.DOTALL,
)
_TAG = re.compile(rf"</?([^\s/>]++){tags.ATTRIBUTES}>".encode())
_LONGEST_PLAIN_TAG = 2 * tags.MAX_ATTRIBUTES  # too short to hold more than the limit
_OPEN, _CLOSE, _SLASH, _SPACE, _QUOTE, _APOSTROPHE, _EQUALS = b"<>/ \"'="
_ENDS_A_NAME = np.isin(np.arange(256), list(b" \t\n\f\r/>"))
_KEY_BYTES = 8  # a shorter name is its own key


def _keys_of(names: Iterable[str]) -> NDArray[np.uint64]:
    return np.array([name for name in names if len(name) < _KEY_BYTES], f"S{_KEY_BYTES}").view("<u8")


_VOID, _FORMATTING, _ROOTS, _SHAPES = map(_keys_of, (tags.VOID, tags.FORMATTING, tags.ROOTS, tags.SVG_SHAPES))
_FOREIGN, _VOID_ONLY_IN_HTML = _keys_of(tags.FOREIGN), _keys_of(tags.VOID - tags.LEAVES_FOREIGN)


class Balance(NamedTuple):
    """Upper bounds for what a parser will have to keep up."""

    depth: int
    reopening: int  # the cost, in tags, if each tag made it open all formatting again


def balance_of(markup: str) -> Balance | None:
    text = (
        _UNPARSED.sub(_stand_in, markup.encode(errors="surrogatepass").lower()) + b"<br>" + b" " * _KEY_BYTES
    )
    codes = np.frombuffer(text, np.uint8)
    starts, brackets = np.flatnonzero(codes == _OPEN), np.flatnonzero(codes == _CLOSE)
    ends = brackets if len(brackets) == len(starts) else brackets[brackets.searchsorted(starts)]
    if (ends < starts).any() or (starts[1:] < ends[:-1]).any():
        return None
    closes = codes[starts + 1] == _SLASH
    keys, lengths = _names_at(text, starts + 1 + closes)
    for tag in np.flatnonzero(
        (lengths == _KEY_BYTES) | _may_end_later(codes, starts, ends, closes + lengths)
    ):
        if not (exact := _TAG.match(text, starts[tag])) or exact.end() != ends[tag] + 1:
            return None
        if len(exact[1]) >= _KEY_BYTES:
            keys[tag] = hash(exact[1]) % 2**64
    is_shape = (codes[ends - 1] == _SLASH) & _is_among(keys, _SHAPES)  # in HTML they stay open
    steps = np.where(_is_among(keys, _VOID) | is_shape, 0, np.where(closes, -1, 1))
    if (
        not _all_match(keys[steps != 0], steps[steps != 0])
        or _is_among(keys[(steps * _is_among(keys, _FOREIGN)).cumsum() > 0], _VOID_ONLY_IN_HTML).any()
        or _is_among(keys, _ROOTS).sum() > 2 * len(_ROOTS)
    ):
        return None
    is_formatting = _is_among(keys, _FORMATTING)
    dearest = tags.copying_cost((ends - starts)[is_formatting].max(initial=0))
    return Balance(
        depth=int(steps.cumsum().max() + is_shape.sum()),
        reopening=int(steps[is_formatting].cumsum().max(initial=0) * dearest * len(starts)),
    )


def _stand_in(unparsed: re.Match[bytes]) -> bytes:
    """A void tag for a script or a comment, so that one inside another tag, or in SVG, is still noticed."""
    if unparsed["raw"] and unparsed["content"] is None:
        return b"<"  # its start tag has no end, and neither has this one
    return b"<keygen>" if b"<" in (unparsed["content"] or b"") else b"<br>"


def _names_at(text: bytes, places: Places) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
    """The first eight bytes of each name, as one number, and how many of them it has."""
    words = np.ndarray(len(text) - _KEY_BYTES, "<u8", text, strides=1)[places]
    enders = _ENDS_A_NAME.take(words.view(np.uint8)).view("<u8")
    masks = (enders & -enders) - 1  # the bits below the first ender
    return words & masks, np.bitwise_count(masks) // 8


def _may_end_later(
    codes: NDArray[np.uint8], starts: Places, ends: Places, lengths: NDArray[np.uint8]
) -> Flags:
    """False only for a bare name, or a short tag whose first `>` follows a closing double quote."""
    last = ends - 1
    last -= codes[last] == _SLASH
    last -= codes[last] == _SPACE
    before = codes[last - 1]
    is_plain = (codes[last] == _QUOTE) & (before != _EQUALS) & (before > _SPACE)
    is_plain &= ends - starts <= _LONGEST_PLAIN_TAG
    apostrophes = np.flatnonzero(codes == _APOSTROPHE)
    holders = ends.searchsorted(apostrophes)
    is_plain[holders[starts[holders] < apostrophes]] = False
    return ~is_plain & (last > starts + lengths)


def _is_among(keys: NDArray[np.uint64], few: NDArray[np.uint64]) -> Flags:
    return (few[:, None] == keys).any(axis=0)


def _all_match(keys: NDArray[np.uint64], steps: Places) -> bool:
    """Ordered by their depth, start tags and their end tags stand side by side."""
    depths = steps.cumsum()
    if depths[-1:].any() or not 0 <= depths.min(initial=0) <= depths.max(initial=0) < 255:
        return False
    ordered = keys[(depths + (steps < 0)).astype(np.uint8).argsort(kind="stable")]
    return np.array_equal(ordered[::2], ordered[1::2])
