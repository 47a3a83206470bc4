"""Setting up a process that is webmine's own, before its slow imports."""

import atexit
import gc
import os


def travel_light() -> None:
    """Starting BLAS's threads, and collecting garbage among the imports, outlast many a command's work."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
