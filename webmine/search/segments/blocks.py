"""Whoosh's postings file.

Whoosh keeps a term's postings in blocks, each a pickle of `(id gaps, weights, values)`, where a value is a
count and a pickle of position gaps. We write one uncompressed block a term, and give all the numbers of a
list the same opcode. Whoosh unpickles that as usual; to NumPy it is a strided array, read as it lies.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from mmap import mmap

import numpy as np
from numpy import ndarray

from webmine.search.arrays import at_every_byte, gaps, ranges, running_sums, starts, weave

# A number takes 2, 3 or 5 bytes with its opcode. These tables are indexed by that stride.
_TYPES: dict[int, np.dtype] = {2: np.dtype("u1"), 3: np.dtype("<u2"), 5: np.dtype("<u4")}
_OPCODES = np.frombuffer(b"..KM.J", np.uint8)
_MASKS = np.array([0, 0, 0xFF, 0xFFFF, 0, 0xFFFFFFFF], np.int64)
_FEW_LISTS = 40
_LONG_LIST = 60


def _layout(*fields: bytes | tuple) -> ndarray:
    """One record, with its constant bytes filled in."""
    constants = {f"_{number}": field for number, field in enumerate(fields) if isinstance(field, bytes)}
    record = np.zeros(
        1,
        [
            (f"_{n}", f"S{len(field)}") if isinstance(field, bytes) else field
            for n, field in enumerate(fields)
        ],
    )
    for name, constant in constants.items():
        record[name] = constant
    return record


_HEAD = _layout(
    *(b"W3Bl", ("length", ">i4")),  # negative, for a term's last block
    # The block's summary: uncompressed, with the loosest bounds on field length.
    *(b"(J", ("size", "<i4"), b"J", ("last", "<i4"), b"J", ("most", "<i4"), b"K\x00K\x01K\xfft."),
    # The strides of the three lists, as a string that the pickle pushes and pops again.
    *(b"C\x03", ("strides", "u1", 3), b"0(("),
)
_VALUE_HEAD = _layout(b"B", ("length", "<u4"), ("count", ">u4"), b"(")
_NEXT_LIST, _VALUE_END, _BLOCK_END = b"t(", b"t.", b"tt."
_VALUE_FRAME = _VALUE_HEAD.itemsize + len(_VALUE_END)


@dataclass(slots=True)
class Postings:
    """Sorted terms; `sizes` documents for each term; `counts` positions for each of those."""

    terms: list[str]
    sizes: ndarray
    docs: ndarray
    counts: ndarray
    positions: ndarray


def encode(postings: Postings) -> tuple[ndarray, ndarray]:
    """The terms' blocks end to end, and the length of each."""
    sizes, counts = postings.sizes, postings.counts
    firsts = starts(sizes)
    totals = np.add.reduceat(counts, firsts)
    docs, doc_strides = _numbers(gaps(postings.docs, sizes), sizes)
    weights, weight_strides = _numbers(counts, sizes)
    positions, position_strides = _numbers(gaps(postings.positions, counts), totals)

    position_bytes = counts * np.repeat(position_strides, sizes)
    value_heads = np.tile(_VALUE_HEAD, len(counts))
    value_heads["length"] = position_bytes + _VALUE_FRAME - 5  # all but the opcode and the length itself
    value_heads["count"] = counts
    values = weave(
        (value_heads, _VALUE_HEAD.itemsize), (positions, position_bytes), _each(_VALUE_END, len(counts))
    )
    heads = np.tile(_HEAD, len(sizes))
    strands = (
        (heads, _HEAD.itemsize),
        (docs, sizes * doc_strides),
        _each(_NEXT_LIST, len(sizes)),
        (weights, sizes * weight_strides),
        _each(_NEXT_LIST, len(sizes)),
        (values, sizes * _VALUE_FRAME + totals * position_strides),
        _each(_BLOCK_END, len(sizes)),
    )
    lengths = np.asarray(sum(size for _, size in strands))
    heads["length"] = 8 - lengths
    heads["size"] = sizes
    heads["last"] = postings.docs[firsts + sizes - 1]
    heads["most"] = np.maximum.reduceat(counts, firsts)
    heads["strides"] = np.stack([doc_strides, weight_strides, position_strides], axis=1)
    return weave(*strands), lengths


def _each(constant: bytes, times: int) -> tuple[ndarray, int]:
    return np.frombuffer(constant * times, np.uint8), len(constant)


def _numbers(values: ndarray, sizes: ndarray) -> tuple[ndarray, ndarray]:
    """Pickled numbers, each run in the fewest bytes that fit its largest, and each run's stride."""
    largest = np.maximum.reduceat(values, starts(sizes))
    strides = 2 + (largest > 0xFF) + 2 * (largest > 0xFFFF)
    stride_of = np.repeat(strides.astype(np.uint8), sizes)
    wide = np.empty(len(values), [("opcode", "u1"), ("value", "<u4")])
    wide["opcode"], wide["value"] = _OPCODES[stride_of], values
    used = (np.arange(5) < np.arange(6)[:, None]).take(stride_of, axis=0)
    return wide.view(np.uint8)[used.ravel()], strides


class Blocks:
    """The postings of many blocks, decoded together. Blocks are given in the order of their files."""

    def __init__(self, files: Sequence[mmap | bytes], file_of: ndarray, offsets: ndarray) -> None:
        self._files, self._file_of = files, file_of
        places = zip(file_of.tolist(), offsets.tolist(), strict=True)
        heads = np.frombuffer(b"".join([files[n][at : at + _HEAD.itemsize] for n, at in places]), _HEAD.dtype)
        if len(heads) < len(offsets) or (heads["_0"] != b"W3Bl").any():
            raise ValueError("not a block of postings")
        self.sizes = sizes = heads["size"].astype(np.int64)
        doc_strides, weight_strides, self._position_strides = heads["strides"].T.astype(np.int64)
        docs_at = offsets + _HEAD.itemsize
        weights_at = docs_at + sizes * doc_strides + len(_NEXT_LIST)
        self._values_at = weights_at + sizes * weight_strides + len(_NEXT_LIST)
        self.docs = running_sums(self._read(file_of, docs_at, sizes, doc_strides), sizes)
        self.counts = self._read(file_of, weights_at, sizes, weight_strides)
        if self.counts.max(initial=0) > heads["most"].max(initial=0):
            raise ValueError("a count is out of range")
        self._firsts = starts(sizes)

    def positions(self, chosen: ndarray) -> ndarray:
        """The positions of the postings with these ascending numbers, end to end."""
        blocks, counts = self._firsts.searchsorted(chosen, "right") - 1, self.counts[chosen]
        firsts, strides = self._firsts[blocks], self._position_strides[blocks]
        before = self._positions_before
        skipped = (chosen - firsts) * _VALUE_FRAME + (before[chosen] - before[firsts]) * strides
        offsets = self._values_at[blocks] + skipped + _VALUE_HEAD.itemsize
        return running_sums(self._read(self._file_of[blocks], offsets, counts, strides), counts)

    @cached_property
    def _positions_before(self) -> ndarray:
        return starts(self.counts)

    def _read(self, file_of: ndarray, offsets: ndarray, sizes: ndarray, strides: ndarray) -> ndarray:
        """Lists of pickled numbers, end to end. Few or long lists are quickest to read one by one."""
        if len(sizes) > _FEW_LISTS + sizes.sum() // _LONG_LIST:
            return self._gather(file_of, offsets, sizes, strides)
        lists = zip(file_of.tolist(), offsets.tolist(), sizes.tolist(), strides.tolist(), strict=True)
        views = [ndarray(size, _TYPES[step], self._files[n], at + 1, step) for n, at, size, step in lists]
        return np.concatenate([sizes[:0], *views], dtype=np.int64)

    def _gather(self, file_of: ndarray, offsets: ndarray, sizes: ndarray, strides: ndarray) -> ndarray:
        places = ranges(offsets + 1, sizes, strides)
        bounds = np.append(0, sizes.cumsum())[file_of.searchsorted(np.arange(len(self._files) + 1))]
        found = [
            at_every_byte(file, "<u4")[places[low:high]]
            for file, (low, high) in zip(self._files, pairwise(bounds.tolist()), strict=True)
            if low < high
        ]
        return np.concatenate(found) & _MASKS[strides].repeat(sizes)
