"""Records as compact bytes: MessagePack under Zstandard. Nothing is ever pickled."""

from typing import Any, TypeVar

import zstandard
from msgspec import msgpack

T = TypeVar("T")


def compress(data: bytes) -> bytes:
    return zstandard.compress(data, level=1)


def decompress(data: bytes) -> bytes:
    return zstandard.decompress(data)


def pack(value: Any) -> bytes:
    return compress(msgpack.encode(value))


def unpack(data: bytes, shape: type[T]) -> T:
    return msgpack.decode(decompress(data), type=shape)
