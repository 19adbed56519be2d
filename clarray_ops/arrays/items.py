"""x[index] and x[index] = value, with guards for two callers that mean something else by them."""

from __future__ import annotations

from typing import Any

from clarray_ops.arrays import outer, swaps
from clarray_ops.arrays.standard import probed
from clarray_ops.hints import Array
from clarray_ops.ops.indexing import get_item, set_item
from clarray_ops.runtime.arrays import ArrayBase


class Items(ArrayBase):
    _rows: tuple[Any, ...] = ()  # the last two that were taken by number
    _overwritten: tuple[Any, ...] | None = None  # of a row, what it held before half a swap

    def __getitem__(self, index: Any) -> Array:
        probed.array = None
        item = get_item(self, index)
        if type(index) is not tuple and swaps.is_row_number(index) and item.shape:
            swaps.note_row(self, int(index), item)
        return item

    def __setitem__(self, index: Any, value: Any) -> None:
        asker, probed.array = probed.array, None
        if asker is not None and asker() is self and outer.is_xarrays(self, index, value):
            outer.assign(self, index, value)
        elif type(index) is not tuple and isinstance(value, Items) and swaps.is_row_number(index):
            swaps.set_row(self, int(index), value)
        else:
            set_item(self, index, value)
