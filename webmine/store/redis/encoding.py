"""A URL's entry as Redis keeps it. All of this is part of the stored format."""

import struct
from hashlib import blake2b
from typing import get_args

import zstandard
from msgspec import msgpack
from msgspec.structs import replace

from webmine.frontier.entries import Entry
from webmine.records import Result

# The scripts know the first two by their place.
STATES = ("new", "filtered", "absent", *get_args(Result))
# What the scripts read and change: state, priority, depth and importance. The rest follows, compressed.
_HEAD = struct.Struct("<BdId")
# An entry is too short to compress alone, so compression starts from what most entries have in common.
_USUAL = zstandard.ZstdCompressionDict(
    b"\xa4kind\xa7sitemap\xa8found_by\xa8redirect\xa5cause\xa6reason\xa8attempts\xa6barren\xa3via\xa5notes"
    b"\xa6misses\xa7lastmod\xcb\xa7history\xaavisited_at\xcbA\xa4etag\xadlast_modified 00:00:00 GMT"
    b"\xa9body_hash\xa6digest\xa5exact\xa9intervals\x91\x92\xcb\xa3due\xcbA"
    b"\x84\xa3key\xd9http://https://www..org/.com//index.html\xa3url\xd9\xa4host:443\xa4rank\xcbA",
    dict_type=zstandard.DICT_TYPE_RAWCONTENT,
)
_decode = msgpack.Decoder(Entry).decode


def id_of(key: str) -> bytes:
    """Stands for the key in the queues. Among a billion URLs, two share one at odds of 1 in 10¹¹."""
    return blake2b(key.encode(), digest_size=12).digest()


class EntryCodec:
    """For one thread at a time."""

    def __init__(self) -> None:
        bare = zstandard.FORMAT_ZSTD1_MAGICLESS
        parameters = zstandard.ZstdCompressionParameters.from_level(1, source_size=1024, format=bare)
        self._compress = zstandard.ZstdCompressor(dict_data=_USUAL, compression_params=parameters).compress
        self._decompressor = zstandard.ZstdDecompressor(dict_data=_USUAL, format=bare)

    def encode(self, entry: Entry) -> bytes:
        head = _HEAD.pack(STATES.index(entry.state), entry.priority, entry.depth, 1.0)
        rest = replace(entry, state="new", priority=0.5, depth=0, importance=1.0)  # defaults take no room
        return head + self._compress(msgpack.encode(rest))

    def decode(self, value: bytes) -> Entry:
        entry = _decode(self._decompressor.decompressobj().decompress(value[_HEAD.size :]))
        state, entry.priority, entry.depth, entry.importance = _HEAD.unpack_from(value)
        entry.state = STATES[state]
        return entry
