"""The `recommender` command. Handlers import what they need when they run, which keeps `--help` quick."""

import logging
import os
import sys

import typer

from recommender.cli import answering, judging, learning
from recommender.errors import InputError

app = typer.Typer(
    help="Train a recommender on a file of ratings, and ask it for predictions and top lists.",
    no_args_is_help=True,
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


def main(arguments: list[str] | None = None) -> None:
    # Idle BLAS threads spin, which costs short commands more than the threads gain.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    log = logging.getLogger("recommender")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="recommender")
    except InputError as error:
        sys.exit(answering.printable(str(error)))
    except MemoryError:
        sys.exit("Out of memory. Use fewer ratings or factors, or a cheaper model such as --model svd.")
