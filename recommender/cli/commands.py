"""The commands. Handlers import what they need when they run, which keeps `--help` quick."""

import io
import logging
import sys

import typer

from recommender.cli import answering, judging, learning
from recommender.errors import InputError
from recommender.progress import log

app = typer.Typer(
    help="Train a recommender on a file of ratings, and ask it for predictions and top lists.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for handler in (
    learning.inspect,
    learning.train,
    learning.update,
    answering.predict,
    answering.recommend,
    answering.similar,
    judging.evaluate,
    judging.tune,
):
    app.command()(handler)


def run(arguments: list[str]) -> int:
    """Runs one command and returns its exit code. A failure is one line on stderr."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, as titles hold any script
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    try:
        return app(arguments or ["--help"], prog_name="recommender", standalone_mode=False) or 0
    except InputError as error:
        return _fail(str(error))
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "recommender"
        cause = error.format_message()
        return _fail(f"{cause}{'' if cause.endswith(('.', '?')) else '.'} See `{command} --help`.", 2)
    except OSError as error:
        return _fail(f"Cannot write {error.filename or 'the output'}: {error.strerror}.")
    except MemoryError:
        return _fail("Out of memory. Use fewer ratings or factors, or a cheaper model such as --model svd.")


def _fail(message: str, code: int = 1) -> int:
    log.error("%s", answering.printable(message))
    return code
