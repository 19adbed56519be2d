"""A bounded cache that threads may share."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Cache(Generic[T]):
    """Forgets the least recently used values once their weights exceed `capacity`, but never the newest."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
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
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, weight
                self._room -= weight
            kept = self._entries[key][0]
            while self._room < 0 and len(self._entries) > 1:
                self._room += self._entries.popitem(last=False)[1][1]
            return kept

    def values(self) -> list[T]:
        with self._lock:
            return [value for value, _ in self._entries.values()]
