"""The commands as one program, in which every error ends as one line."""

import io
import os
import signal
import sqlite3
import sys
import threading
from importlib import import_module
from typing import Annotated

import typer

from webmine.cli.output import show, tell
from webmine.database import advice
from webmine.errors import WebmineError
from webmine.startup import travel_light

# In the order of `--help`.
_MODULES = "crawling searching refreshing inspecting serving exporting usage topics alerts publishing"

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    # Typer would import Pydantic to check a flag that has no default, which doubles the time to start.
    context_settings={"help_option_names": ["-h", "--help"], "default_map": {"help": False}},
)
for _module in _MODULES.split():
    app.add_typer(import_module(f"webmine.cli.{_module}").app)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        show(f"webmine {version('webmine')}")
        raise typer.Exit


@app.callback()
def _webmine(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Crawl sites politely, keep them fresh and search them.

    Start with `webmine crawl URL`. `webmine COMMAND --help` gives a command's options.
    """


def main() -> None:
    travel_light()
    sys.unraisablehook = _repeat_ctrl_c
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, as results hold any script
    try:
        sys.exit(app(args=sys.argv[1:] or ["--help"], prog_name="webmine", standalone_mode=False))
    except WebmineError as error:
        sys.exit(_fail(str(error)))
    except typer.TyperException as error:
        sys.exit(_fail(_misuse(error), 2))
    except OSError as error:
        sys.exit(_fail(f"{error.filename or 'A file operation failed'}: {error.strerror or error}."))
    except sqlite3.DatabaseError as error:
        sys.exit(_fail(f"Cannot read the crawl's folder: {error}. {advice(error)}"))
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)


def _repeat_ctrl_c(dropped: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that comes during a finaliser, and every import runs one."""
    if dropped.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()
    else:
        sys.__unraisablehook__(dropped)


def _misuse(error: typer.TyperException) -> str:
    message, context = error.format_message(), getattr(error, "ctx", None)
    stop = "" if message.endswith((".", "?")) else "."
    return f"{message}{stop} See `{context.command_path if context else 'webmine'} --help`."


def _fail(message: str, code: int = 1) -> int:
    tell(" ".join(message.split()))
    return code
