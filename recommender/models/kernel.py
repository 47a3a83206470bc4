"""Numba kernels that cost nothing until they are called."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recommender.progress import log

MOST_INTERPRETED_STEPS = 30_000  # Python takes them in a tenth of the time that loading Numba does


class Kernel:
    """Compiles a function at its first call ever, says so, and keeps the machine code on disk."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.steps = function, 0

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)

    def for_steps(self, steps: int) -> Callable[..., Any]:
        """The plain function, while all the work asked of it is too little to be worth loading Numba."""
        self.steps += steps
        return self.function if self.steps < MOST_INTERPRETED_STEPS else self

    @cached_property
    def _compiled(self) -> Callable[..., Any]:
        import numba

        _announce_compilations()
        # Sums may be reordered, which lets them use SIMD; NaN and infinity keep their meaning.
        fast = {"reassoc", "contract", "arcp", "nsz"}
        return numba.njit(cache=True, nogil=True, fastmath=fast, error_model="numpy")(self.function)


def arrays(matrix: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Row starts, columns and values, in one set of types so that a kernel is compiled only once.

    Unsigned columns spare Numba its check for negative indices.
    """
    starts, columns = (part.astype(np.int32, copy=False) for part in (matrix.indptr, matrix.indices))
    return starts, columns.view(np.uint32), matrix.data


@cache
def _announce_compilations() -> None:
    from numba.core import event

    class Announcer(event.Listener):
        def on_start(self, started: event.Event) -> None:
            function = started.data["dispatcher"].py_func
            if function.__module__.startswith(__package__):
                name = function.__name__.strip("_")
                log.info("First run: compiling the kernel %s; later runs skip this.", name)

        def on_end(self, ended: event.Event) -> None:
            pass

    event.register("numba:compile", Announcer())
