"""xarray's assignments by lists.

It indexes each axis by itself, so its `x[[0, 2], [0, 2]] = 1` sets four elements. To an array that has a
namespace, xarray 2026.9 passes that key on as it is, and NumPy's rules would silently set two.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import broadcasts_to
from clarray_ops.ops.indexing import get_item, set_item


def is_xarrays(array: Any, index: Any, value: Any) -> bool:
    """Its key has an entry for each axis, and its value an axis for each entry that is no number."""
    if type(index) is not tuple or len(index) != array.ndim:
        return False
    kept = [entry for entry in index if type(entry) is not int]
    lists = [entry for entry in kept if type(entry) is not slice]
    are_positions = all(getattr(x, "ndim", 0) == 1 and x.dtype == np.int64 for x in lists)
    return bool(lists) and are_positions and getattr(value, "ndim", None) == len(kept)


def assign(array: Any, index: tuple[Any, ...], value: Any) -> None:
    view = get_item(array, tuple([entry if type(entry) in (int, slice) else slice(None) for entry in index]))
    kept = [entry for entry in index if type(entry) is not int]
    listed = [axis for axis, entry in enumerate(kept) if type(entry) is not slice]
    order = listed + [axis for axis in range(len(kept)) if axis not in listed]
    advanced = [axis for axis, entry in enumerate(index) if type(entry) is not slice]
    if len(listed) == 1 and listed[0] and advanced[-1] - advanced[0] >= len(advanced) and value.size > 1:
        # NumPy's rules put the list's axis first. If the value fits those too, either may be meant.
        lengths = [len(kept[axis]) if axis in listed else view.shape[axis] for axis in order]
        if broadcasts_to(tuple(value.shape), tuple(lengths)):
            raise IndexError(
                "indexing: NumPy and xarray order the axes of a number, a slice and a list differently, and "
                "the value fits both; take the number first, as in x[0][:, [1, 2]] = value"
            )
    mesh = [kept[axis].reshape(-1, *[1] * (len(listed) - 1 - k)) for k, axis in enumerate(listed)]
    set_item(view.transpose(order), tuple(mesh), value.transpose(order))
