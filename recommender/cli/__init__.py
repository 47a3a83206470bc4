"""The `recommender` process. It is set up before any slow import, so that Ctrl-C is safe from the start."""

import gc
import os
import sys

from recommender.cli import signals


def main(arguments: list[str] | None = None) -> None:
    signals.end_quietly()
    # Idle BLAS threads spin, which costs short commands more than the threads gain.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage: searching them took a fifth of a short command.
    gc.set_threshold(200_000)
    from recommender.cli.commands import run

    code = run(sys.argv[1:] if arguments is None else arguments)
    gc.freeze()
    sys.exit(code)
