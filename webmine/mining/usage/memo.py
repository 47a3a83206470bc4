"""A log repeats its paths and user agents endlessly, so what is costly to know of one is worked out once."""

from collections.abc import Callable

import numpy as np
import numpy.typing as npt
import polars as pl

_REMEMBERED = 1_000_000


class Memo:
    """A function of a column of text, called only with values that it has not met.

    Polars numbers each new value in turn, and `_answers[n]` is the answer for value number n.
    """

    _answers: np.ndarray

    def __init__(self, function: Callable[[pl.Series], npt.ArrayLike], dtype: npt.DTypeLike) -> None:
        self._function, self._dtype = function, dtype
        self._start_afresh()

    def __call__(self, values: pl.Series) -> pl.Series:
        """`values` holds no nulls."""
        if len(self._answers) > _REMEMBERED:
            self._start_afresh()
        numbers = values.cast(self._numbered.dtype).to_physical().to_numpy()
        unmet = np.flatnonzero(numbers >= len(self._answers))
        if len(unmet):
            firsts = unmet[np.unique(numbers[unmet], return_index=True)[1]]
            answers = np.asarray(self._function(values.gather(firsts)), self._dtype)
            self._answers = np.concatenate([self._answers, answers])
        return pl.Series(self._answers[numbers])

    def _start_afresh(self) -> None:
        # The numbers last as long as a column of their type does.
        self._numbered = pl.Series(dtype=pl.Categorical(pl.Categories.random()))
        self._answers = np.empty(0, self._dtype)
