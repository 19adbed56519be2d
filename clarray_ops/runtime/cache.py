"""A bounded cache that threads may share."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Cache(Generic[T]):
    """When it is full, it forgets the oldest value that has not been used since it was last the oldest.

    That is close to the least recently used one, and lets a lookup do without the lock.
    """

    def __init__(self, size: int, weight: int = 0, forget: Callable[[T], None] | None = None) -> None:
        """It holds `size` values, and at most that weight besides the newest.

        `forget` is told of each value that has to make room.
        """
        self._size, self._capacity, self._weight, self._forget = size, weight, 0, forget
        self._entries: OrderedDict[Hashable, list[Any]] = OrderedDict()  # the value, its weight, its use
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        entry = self._entries.get(key)
        if entry is None:
            return None
        entry[2] = True
        return entry[0]  # type: ignore[no-any-return]

    def add(self, key: Hashable, value: T, weight: int = 0) -> T:
        """Returns the value that is kept, which is another thread's if that came first."""
        forgotten = []
        with self._lock:
            newest = self._entries.setdefault(key, own := [value, weight, False])
            self._weight += weight * (newest is own)
            while len(self._entries) > self._size:
                forgotten.append(self._dropped(self._entries, newest))
            if weight and self._weight > self._capacity:
                heavy = OrderedDict(item for item in self._entries.items() if item[1][1])
                while self._weight > self._capacity and len(heavy) > 1:
                    forgotten.append(self._dropped(heavy, newest))
        if self._forget is not None:
            for old in forgotten:
                self._forget(old)
        return newest[0]  # type: ignore[no-any-return]

    def _dropped(self, candidates: OrderedDict[Hashable, list[Any]], spared: list[Any]) -> Any:
        while True:
            key, entry = next(iter(candidates.items()))
            if entry is not spared and not entry[2]:
                del candidates[key]
                self._entries.pop(key, None)
                self._weight -= entry[1]
                return entry[0]
            entry[2] = False
            candidates.move_to_end(key)

    def clear(self) -> None:
        with self._lock:
            self._entries, self._weight = OrderedDict(), 0

    def values(self) -> list[T]:
        """It takes no lock, so a forked child may ask. `list` lets no other thread run."""
        return [entry[0] for entry in list(dict.values(self._entries))]
