"""Results go to standard output, and messages to standard error."""

import json
import re
import sys
from typing import Any

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Crawled text without the characters that would steer a terminal."""
    return _CONTROLS.sub("", text)


def show(text: str = "") -> None:
    print(printable(text))


def show_json(value: Any) -> None:
    line = json.dumps(value, ensure_ascii=False)
    print(_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", line))


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)
