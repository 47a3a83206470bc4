"""A log repeats its paths and user agents endlessly, so what is costly to know of one is worked out once."""

from collections.abc import Callable

import numpy as np
import numpy.typing as npt
import polars as pl

_MOST_BYTES = 128 << 20
_BYTES_A_VALUE = 64  # beside its text


class Memo:
    """A function of a column of text, called only with values that it has not met.

    Polars gives each new value a higher number, and `_answers[n]` is the answer for value number n.
    """

    _answers: np.ndarray
    _bytes: int

    def __init__(self, function: Callable[[pl.Series], npt.ArrayLike], dtype: npt.DTypeLike) -> None:
        self._function, self._dtype = function, dtype
        self._start_afresh()

    def __call__(self, values: pl.Series) -> pl.Series:
        """`values` holds no nulls."""
        if self._bytes > _MOST_BYTES:
            self._start_afresh()
        numbers = values.cast(self._numbered.dtype).to_physical().to_numpy()
        unmet = np.flatnonzero(numbers >= len(self._answers))
        if len(unmet):
            new_numbers, firsts = np.unique(numbers[unmet], return_index=True)
            new = values.gather(unmet[firsts])
            self._answers = np.pad(self._answers, (0, int(new_numbers[-1]) + 1 - len(self._answers)))
            self._answers[new_numbers] = self._function(new)
            self._bytes += int(new.str.len_bytes().sum()) + _BYTES_A_VALUE * len(new)
        return pl.Series(self._answers[numbers])

    def _start_afresh(self) -> None:
        # The numbers last as long as a column of their type does.
        self._numbered = pl.Series(dtype=pl.Categorical(pl.Categories.random()))
        self._answers, self._bytes = np.empty(0, self._dtype), 0
