"""The one error that a user is meant to see."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A file or an option cannot be used. The message is one line: the cause, then the way out."""


def choices(typed: str, known: Iterable[str]) -> str:
    """The end of a message about a name that does not exist."""
    names = list(known)
    close = difflib.get_close_matches(typed.lower(), names, n=1)
    return f'Did you mean "{close[0]}"?' if close else f"Choose from: {', '.join(names[:30]) or '(none)'}."
