"""Folding white space."""

import numpy as np

_SPACES = [character for character in map(chr, range(0x3001)) if character.isspace()]
_WIDE_SPACES = [space for space in _SPACES if not space.isascii()]
_AS_PLAIN_SPACE = bytes(32 if code < 128 and chr(code) in _SPACES else code for code in range(256))


def one_line(text: str) -> str:
    return " ".join(text.split())


def one_line_in_utf8(text: str) -> bytes:
    """`one_line` for a whole page's text: several times quicker, as no word becomes a string."""
    if not text.isascii():
        for space in _WIDE_SPACES:
            text = text.replace(space, " ")
    codes = np.frombuffer(text.encode(errors="surrogatepass").translate(_AS_PLAIN_SPACE), np.uint8)
    is_kept = codes != 32
    is_kept[1:] |= is_kept[:-1]
    return codes[is_kept].tobytes().rstrip()


def tidy(text: str) -> str:
    """Single spaces, and no empty lines."""
    return "\n".join(filter(None, map(one_line, text.splitlines())))
