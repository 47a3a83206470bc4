"""Where a command's table or archive goes: the file that `--out` names, or standard output."""

import io
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, Any

from webmine.cli.output import printable, show, show_json, tell
from webmine.errors import WebmineError
from webmine.exports.destination import replacing

STANDARD_OUTPUT = Path("-")


def destination(out: Path | None, *, is_text: bool = True) -> AbstractContextManager[IO[bytes]]:
    if out and out != STANDARD_OUTPUT:
        return replacing(out)
    if not sys.stdout.isatty():
        return nullcontext(sys.stdout.buffer)
    if not is_text:
        raise WebmineError("This format is not for a terminal. Pass --out FILE, or redirect the output.")
    return _Terminal()


def spare(inputs: list[Path], out: Path | None) -> None:
    if out and out.is_file() and any(path.exists() and path.samefile(out) for path in inputs):
        raise WebmineError(f"{out} is one of the files to read. Give --out another name.")


def conclude(out: Path | None, summary: dict[str, Any] | None, text: str) -> None:
    """Show the summary as JSON, if there is one, or else the text; but never amid the table."""
    if out == STANDARD_OUTPUT:
        tell(text)
    elif summary:
        show_json(summary)
    else:
        show(text)


class _Terminal(io.BytesIO):
    """Takes whole rows, and shows them without the characters that would steer the terminal."""

    def write(self, rows: Any) -> int:
        sys.stdout.write(printable(rows.decode()))
        return len(rows)
