"""A cache that is bounded by the size of its values, so that many small ones cannot push out a costly one."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Recent(Generic[K, V]):
    """Drops what was used longest ago. Threads may share it, and may then make a value twice."""

    def __init__(self, room: int, size_of: Callable[[V], int]) -> None:
        self._room, self._size_of = room, size_of
        self._values: OrderedDict[K, V] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: K, make: Callable[[K], V]) -> V:
        with self._lock:
            if (value := self._values.get(key)) is not None:
                self._values.move_to_end(key)
                return value
        value = make(key)
        with self._lock:
            if self._values.setdefault(key, value) is value:
                self._room -= self._size_of(value)
            while self._room < 0 and len(self._values) > 1:
                self._room += self._size_of(self._values.popitem(last=False)[1])
        return value
