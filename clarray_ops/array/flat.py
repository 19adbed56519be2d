"""Array.flat."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from clarray_ops.dispatch.allocation import handle_of
from clarray_ops.ops import selection, shapes
from clarray_ops.ops.indexing import get_item
from clarray_ops.ops.ranges import arange
from clarray_ops.runtime.arrays import ArrayBase


def _comparison(name: str) -> Callable[..., Any]:
    return lambda self, other: getattr(operator, name)(self[:], other)


class Flat:
    """The elements in C order, to index or to iterate over."""

    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(_comparison, ("eq", "ne", "lt", "le", "gt", "ge"))

    def __init__(self, array: ArrayBase) -> None:
        self.base, self.index = array, 0

    @property
    def coords(self) -> tuple[int, ...]:
        """Of the element that comes next."""
        return tuple(map(int, np.unravel_index(self.index, self.base.shape)))

    def copy(self) -> Any:
        return self[:]

    def __len__(self) -> int:
        return int(self.base.size)

    def __iter__(self) -> Flat:
        return self

    def __next__(self) -> Any:
        if self.index == len(self):
            raise StopIteration
        element = get_item(self.base, self.coords)
        self.index += 1
        return element

    def __getitem__(self, index: Any) -> Any:
        found = get_item(shapes.flattened("flat", self.base), index)
        return found if found.flags.owndata else found.copy()

    def __setitem__(self, index: Any, value: Any) -> None:
        positions = get_item(arange(len(self), device=self.base.queue or handle_of(self.base)), index)
        selection.put(self.base, positions, value)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self[:], dtype, copy=copy)
