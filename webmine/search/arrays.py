"""Ragged arrays: many runs of values held end to end in one array, beside the runs' sizes."""

from itertools import count
from mmap import mmap

import numpy as np
from numpy import ndarray


def starts(sizes: ndarray) -> ndarray:
    return sizes.cumsum(dtype=np.int64) - sizes


def ranges(firsts: ndarray, sizes: ndarray, steps: ndarray | None = None) -> ndarray:
    """`range(first, first + size * step, step)` for each run, end to end."""
    counter = np.arange(sizes.sum(), dtype=np.int64)
    if steps is None:
        return counter + (firsts - starts(sizes)).repeat(sizes)
    return counter * steps.repeat(sizes) + (firsts - starts(sizes) * steps).repeat(sizes)


def gaps(values: ndarray, sizes: ndarray) -> ndarray:
    """Each value less the one before it in its run. No run is empty."""
    result = np.diff(values, prepend=values[:1])
    firsts = starts(sizes)
    result[firsts] = values[firsts]
    return result


def running_sums(values: ndarray, sizes: ndarray) -> ndarray:
    """The inverse of `gaps`."""
    sums = values.cumsum(dtype=np.int64)
    firsts = starts(sizes)
    sums -= (sums[firsts] - values[firsts]).repeat(sizes)
    return sums


def runs(*keys: ndarray) -> tuple[ndarray, ndarray]:
    """Where each run of equal keys starts, and its size."""
    is_first = np.zeros(len(keys[0]), bool)
    is_first[:1] = True
    for key in keys:
        is_first[1:] |= key[1:] != key[:-1]
    firsts = np.flatnonzero(is_first)
    return firsts, np.diff(firsts, append=len(is_first))


def ranked(terms: list[str]) -> tuple[list[str], ndarray]:
    """The distinct terms in order, and where each of the given ones stands among them."""
    rank_of = dict.fromkeys(terms, 0)
    vocabulary = sorted(rank_of)
    rank_of.update(zip(vocabulary, count()))
    return vocabulary, np.fromiter(map(rank_of.__getitem__, terms), np.int64, len(terms))


def weave(*strands: tuple[ndarray, ndarray | int]) -> ndarray:
    """The bytes of the first run of each strand, then of the second, and so on. Sizes are in bytes."""
    sizes = np.stack(np.broadcast_arrays(*(size for _, size in strands)), axis=1)
    owners = np.repeat(np.tile(np.arange(len(strands), dtype=np.uint8), len(sizes)), sizes.ravel())
    offsets = starts(sizes.ravel()).reshape(sizes.shape)
    woven = np.empty(len(owners), np.uint8)
    for number, (strand, size) in enumerate(strands):
        if isinstance(size, int):
            at_every_byte(woven.data, f"V{size}")[offsets[:, number]] = strand.view(f"V{size}")
        else:
            woven[owners == number] = strand
    return woven


def at_every_byte(data: bytes | memoryview | mmap, dtype: str) -> ndarray:
    """A view in which item `n` is the record that starts at byte `n`."""
    return np.ndarray(max(len(data) - np.dtype(dtype).itemsize + 1, 0), dtype, data, strides=(1,))
