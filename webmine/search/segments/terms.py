"""Whoosh's term file: sorted records, 256 hash tables over them, and a list of where each record starts."""

import pickle
import struct
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from mmap import mmap
from typing import BinaryIO
from zlib import crc32

import numpy as np
from numpy import ndarray

from webmine.search.arrays import at_every_byte, starts, weave
from webmine.search.segments.blocks import Postings

_MAGIC = b"HSH3\x01" + bytes(8)  # hashed with CRC-32
_LENGTHS = np.dtype([("key", ">i4"), ("info", ">i4")])
_INFO = np.dtype(
    [
        *[("inlined", "u1"), ("total", ">f4"), ("size", ">u4"), ("shortest", "u1"), ("longest", "u1")],
        *[("most", ">f4"), ("first", ">u4"), ("last", ">u4"), ("offset", ">i8"), ("length", ">i4")],
    ]
)
_SLOT = np.dtype([("hash", ">u4"), ("record", ">i8")])
_TABLE = np.dtype([("offset", ">i8"), ("slots", ">i4")])
_read_int, _read_long, _read_slot = (struct.Struct(shape).unpack_from for shape in ("!i", "!q", "!Iq"))
_OFFSET_IN_INFO = _INFO.itemsize - 12


def _prefix(fields: Sequence[str], field: str) -> bytes:
    return fields.index(field).to_bytes(2)


class TermWriter:
    """Takes the fields in the order given, and each field's terms in sorted order."""

    def __init__(self, file: BinaryIO, fields: Sequence[str]) -> None:
        self._file, self._fields = file, fields
        self._hashes = [np.empty(0, np.int64)]
        self._records = [np.empty(0, np.int64)]
        file.write(_MAGIC)

    def add(self, field: str, postings: Postings, offsets: ndarray, lengths: ndarray) -> None:
        prefix = _prefix(self._fields, field)
        keys = [prefix + term.encode() for term in postings.terms]
        key_sizes = np.fromiter(map(len, keys), np.int64, len(keys))
        heads, info = np.empty(len(keys), _LENGTHS), np.zeros(len(keys), _INFO)
        heads["key"], heads["info"] = key_sizes, _INFO.itemsize
        firsts = starts(postings.sizes)
        info["total"] = np.add.reduceat(postings.counts, firsts)
        info["most"] = np.maximum.reduceat(postings.counts, firsts)
        info["first"], info["last"] = postings.docs[firsts], postings.docs[firsts + postings.sizes - 1]
        info["size"], info["offset"], info["length"] = postings.sizes, offsets, lengths
        info["shortest"], info["longest"] = 1, 255
        self._hashes.append(np.fromiter(map(crc32, keys), np.int64, len(keys)))
        self._records.append(self._file.tell() + starts(key_sizes + _LENGTHS.itemsize + _INFO.itemsize))
        joined = np.frombuffer(b"".join(keys), np.uint8)
        self._file.write(weave((heads, _LENGTHS.itemsize), (joined, key_sizes), (info, _INFO.itemsize)).data)

    def finish(self) -> None:
        hashes, records = np.concatenate(self._hashes), np.concatenate(self._records)
        sizes = 2 * np.bincount(hashes & 255, minlength=256)
        tables = np.empty(256, _TABLE)
        tables["offset"], tables["slots"] = self._file.tell() + starts(sizes) * _SLOT.itemsize, sizes
        slots = np.zeros(sizes.sum(), _SLOT)
        places = _probe(hashes, sizes)
        slots["hash"][places], slots["record"][places] = hashes, records
        fieldmap = {field: number for number, field in enumerate(self._fields)}
        extras = pickle.dumps({"fieldmap": fieldmap, "indextype": "q", "indexlen": len(records)}, 2)
        extras += records.astype(">i8").tobytes()
        self._file.writelines([slots.tobytes(), tables.tobytes(), extras, len(extras).to_bytes(4)])


def _probe(hashes: ndarray, sizes: ndarray) -> ndarray:
    """Linear probing for all keys at once: in each round, one of the keys that want a free slot gets it."""
    firsts, size_of = starts(sizes)[hashes & 255], sizes[hashes & 255]
    owners = np.full(sizes.sum(), -1)
    places = np.empty(len(hashes), np.int64)
    waiting, step = np.arange(len(hashes)), 0
    while len(waiting):
        wanted = places[waiting] = firsts[waiting] + ((hashes[waiting] >> 8) + step) % size_of[waiting]
        free = owners[wanted] < 0
        owners[wanted[free]] = waiting[free]
        waiting, step = waiting[owners[wanted] != waiting], step + 1
    return places


class TermReader:
    """Finds where terms' blocks are. Unlike Whoosh's reader it never seeks, so threads may share it."""

    def __init__(self, data: mmap | bytes, fields: Sequence[str]) -> None:
        self._data = data
        self._prefixes = {field: _prefix(fields, field) for field in fields}
        extras_at = len(data) - 4 - _read_int(data, len(data) - 4)[0]
        self._tables = np.frombuffer(data, _TABLE, 256, extras_at - 256 * _TABLE.itemsize).tolist()
        count = sum(slots for _, slots in self._tables) // 2
        self._records = np.frombuffer(data, ">i8", count, len(data) - 4 - 8 * count)

    def __len__(self) -> int:
        return len(self._records)

    def find(self, fields: Sequence[str], terms: Sequence[bytes]) -> Iterator[tuple[int, str, int]]:
        """For each of the terms that one of the fields has: its block's offset, the field, and its number."""
        data, tables = self._data, self._tables
        for field in fields:
            if (prefix := self._prefixes.get(field)) is None:
                continue
            for number, term in enumerate(terms):
                wanted = crc32(key := prefix + term)
                table, slots = tables[wanted & 255]
                step = 0
                while step < slots:
                    found, record = _read_slot(data, table + ((wanted >> 8) + step) % slots * 12)
                    if not record:
                        break
                    if found == wanted and self._key(record) == key:
                        yield _read_long(data, record + 8 + len(key) + _OFFSET_IN_INFO)[0], field, number
                        break
                    step += 1

    def scan(self, field: str, prefix: str = "") -> tuple[list[str], ndarray]:
        """The terms that start so, in order, and for each its `offset`, its `size` and its `total` count."""
        key, data = self._prefixes[field] + prefix.encode(), self._data
        low, high = (bisect_left(self._records, bound, key=self._key) for bound in (key, key + b"\xff"))
        records = self._records[low:high].astype(np.int64)
        ends = records + 8 + at_every_byte(data, ">i4")[records]
        terms = [data[a:b].decode() for a, b in zip((records + 10).tolist(), ends.tolist(), strict=True)]
        return terms, at_every_byte(data, f"V{_INFO.itemsize}")[ends].view(_INFO)

    def _key(self, record: int) -> bytes:
        return self._data[record + 8 : record + 8 + _read_int(self._data, record)[0]]
