"""Numba kernels that cost nothing until they are called."""

import functools
from collections.abc import Callable
from typing import Any

from recommender.progress import log


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles a function at its first call ever, says so, and keeps the machine code on disk."""

    @functools.cache
    def compiled() -> Callable[..., Any]:
        import numba

        # Sums may be reordered, which lets them use SIMD; NaN and infinity keep their meaning.
        fast = {"reassoc", "contract", "arcp", "nsz"}
        dispatcher: Any = numba.njit(cache=True, nogil=True, fastmath=fast, error_model="numpy")(function)
        compile_afresh = dispatcher._compiler.compile

        def announce(*signature: Any) -> Any:
            log.info(
                "First run: compiling the kernel %s; later runs skip this.", function.__name__.strip("_")
            )
            return compile_afresh(*signature)

        dispatcher._compiler.compile = announce
        return dispatcher

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled()(*arguments)

    return call
