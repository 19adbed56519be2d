"""A bounded cache that threads may share."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Cache(Generic[T]):
    """Forgets the least recently used values once their weights exceed `capacity`, but never the newest."""

    def __init__(self, capacity: int, forget: Callable[[T], None] | None = None) -> None:
        """`forget` is told of each value that has to make room."""
        self._capacity = self._room = capacity
        self._forget = forget
        self._entries: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            entry = self._entries.get(key)
            if entry is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def add(self, key: Hashable, value: T, weight: int = 1) -> T:
        """Returns the value that is kept, which is another thread's if that came first."""
        forgotten = []
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, weight
                self._room -= weight
            kept = self._entries[key][0]
            while self._room < 0 and len(self._entries) > 1:
                old, old_weight = self._entries.popitem(last=False)[1]
                self._room += old_weight
                forgotten.append(old)
        if self._forget is not None:
            for old in forgotten:
                self._forget(old)
        return kept

    def clear(self) -> None:
        with self._lock:
            self._entries, self._room = OrderedDict(), self._capacity

    def values(self) -> list[T]:
        """It takes no lock, so a forked child may ask. `list` lets no other thread run."""
        return [value for value, _ in list(dict.values(self._entries))]
