"""Array.flat."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from clarray_ops.dispatch.allocation import handle_of
from clarray_ops.dispatch.operands import operand
from clarray_ops.errors import naming_errors
from clarray_ops.ops import selection, shapes
from clarray_ops.ops.indexing import get_item
from clarray_ops.ops.positions import index_operand, selected
from clarray_ops.ops.ranges import arange
from clarray_ops.runtime.arrays import ArrayBase


def _comparison(name: str) -> Callable[..., Any]:
    return lambda self, other: getattr(operator, name)(self.copy(), other)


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
        return shapes.raveled("flat", self.base, "C", copy=True)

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
        with naming_errors("flat"):
            return selection.take(self.base, self._positions(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        with naming_errors("flat"):
            if isinstance(index, tuple) and not index:
                raise IndexError("flat: an assignment needs an index, not ()")
            positions = self._positions(index)
            if not positions.ndim and not operand("flat", value).size:
                raise ValueError("flat: an element cannot be set to an empty sequence")
            selection.put(self.base, positions, value)

    def _positions(self, index: Any) -> Any:
        if isinstance(index, tuple):
            if len(index) > 1:
                raise IndexError(f"flat: it has one axis, but {len(index)} were indexed")
            index = index[0] if index else ...
        if index is ... or isinstance(index, slice):
            bounds = (slice(None) if index is ... else index).indices(len(self))
            return arange(*bounds, device=self.base.queue or handle_of(self.base))
        if isinstance(index, np.uint64) and index >= len(self):  # `take` would wrap the largest to negatives
            raise IndexError(f"flat: index {index} is out of bounds for {len(self)} elements")
        given = index_operand("flat", index)
        if given.dtype.kind in "iu":
            return given
        if given.dtype.kind != "b" or given.shape != (len(self),):
            raise IndexError(f"flat: {len(self)} elements cannot be indexed by {given.shape} {given.dtype}")
        return selected("flat", given)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.copy(), dtype, copy=copy)
