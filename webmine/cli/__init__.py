"""The `webmine` command. Each module of commands imports heavy libraries only inside its handlers."""

import io
import os
import sqlite3
import sys
from importlib import import_module

import typer

from webmine.cli.output import tell
from webmine.database import advice
from webmine.errors import WebmineError

COMMAND_MODULES: list[str] = [
    "crawling",
    "searching",
    "refreshing",
    "inspecting",
    "exporting",
    "mining",
    "serving",
    "publishing",
]

app = typer.Typer(
    help="Crawl sites politely, keep them fresh and search them.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _module in COMMAND_MODULES:
    app.add_typer(import_module(f"webmine.cli.{_module}").app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, as results hold any script
    try:
        sys.exit(app(args=sys.argv[1:] or ["--help"], prog_name="webmine", standalone_mode=False))
    except WebmineError as error:
        sys.exit(_fail(str(error)))
    except typer.TyperException as error:
        sys.exit(_fail(f"{error.format_message()} See `webmine --help`.", 2))
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        sys.exit(_fail(f"{error.filename or 'A file operation failed'}: {error.strerror or error}."))
    except sqlite3.DatabaseError as error:
        sys.exit(_fail(f"Cannot read the crawl's folder: {error}. {advice(error)}"))
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)


def _fail(message: str, code: int = 1) -> int:
    tell(" ".join(message.split()))
    return code
