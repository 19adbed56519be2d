"""`x[i], x[j] = x[j], x[i]`, which is how NumPy shuffles anything but an ndarray.

Rows are views, so that would copy row j over row i and back. Its first half is an ordinary assignment, so the
row is saved then; its second half, which could only do nothing, puts the row back and raises.
"""

from __future__ import annotations

import weakref
from typing import Any

import numpy as np

from clarray_ops.ops.indexing import get_item, set_item

REFUSAL = (
    "indexing: rows are views, so x[i], x[j] = x[j], x[i] would lose one, and so would a shuffle of x. Use "
    "x[[i, j]] = x[[j, i]], x[...] = x[rng.permutation(len(x))] or clarray_ops.random, or work on x.get()"
)


def is_row_number(index: Any) -> bool:
    return isinstance(index, (int, np.integer)) and type(index) is not bool


def note_row(array: Any, index: int, row: Any) -> None:
    array.__dict__["_rows"] = (*array._rows[-1:], (_counted(array, index), weakref.ref(row)))


def set_row(array: Any, index: int, value: Any) -> None:
    if value._overwritten is not None:
        (owner, target, source, saved), value._overwritten = value._overwritten, None
        is_swap = owner() is array and _counted(array, index) == source
        if is_swap and value.tobytes() == get_item(array, source).tobytes():
            set_item(array, target, saved)
            raise ValueError(REFUSAL)
    saved = None
    if len(array._rows) == 2:
        (source, given), (target, taken) = array._rows
        if given() is value and (row := taken()) is not None and _counted(array, index) == target != source:
            saved = row.copy()
    set_item(array, index, value)
    if saved is not None:
        row._overwritten = weakref.ref(array), target, source, saved


def _counted(array: Any, index: int) -> int:
    return index + len(array) if index < 0 else index
