"""Sorting, the first few in order, and searching what is sorted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.common import axis_of, choice, integer, shape_of
from clarray_ops.arguments.sorting import (
    INDEX,
    Search,
    Sorting,
    TopK,
    check_partition,
    check_sort,
    check_top_k,
)
from clarray_ops.core.elements import BOOL
from clarray_ops.dispatch.bind import as_scalar, bind
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, Operand, operand, writable
from clarray_ops.dispatch.views import rows_of, sliced
from clarray_ops.hints import Result
from clarray_ops.ops.assignment import beside
from clarray_ops.ops.copies import converted
from clarray_ops.ops.partitions import partitioned
from clarray_ops.ops.positions import Pick, gather, positions_of
from clarray_ops.ops.selection import gather_along
from clarray_ops.ops.shapes import flattened, reshape
from clarray_ops.primitives.sort import SearchSorted, Sort


@operation
def sort(
    a: Data, axis: int | None = -1, kind: str | None = None, order: None = None, *,
    stable: bool | None = None, descending: bool = False,
) -> Result:  # fmt: skip
    """`numpy.sort`. It is always stable, and NaN comes last in either direction.

    >>> clo.sort(clo.asarray([2, np.nan, 3, 1]), descending=True)
    Array([ 3.,  2.,  1., nan])
    """
    data = operand("sort", a)
    data, axis = (flattened("sort", data), 0) if axis is None else (data, axis)
    request = check_sort("sort", data, axis, kind, order, stable, descending, positions=False)
    return bind(Sort(request, "like"), data)


def sort_in_place(a: Data, axis: Any, kind: Any, order: Any, stable: Any, descending: Any) -> None:
    data = writable("sort", a, "the array")
    bind(
        Sort(check_sort("sort", data, axis, kind, order, stable, descending, positions=False)), data, out=data
    )


@operation
def argsort(
    a: Data, axis: int | None = -1, kind: str | None = None, order: None = None, *,
    stable: bool | None = None, descending: bool = False,
) -> Result:  # fmt: skip
    """`numpy.argsort`. Equal elements keep their order, and NaN comes last, in either direction.

    >>> clo.argsort(clo.asarray([5, 7, 5, 1]), descending=True)
    Array([1, 0, 2, 3])
    """
    data = operand("argsort", a)
    data = flattened("argsort", data) if axis is None or not data.ndim else data
    axis = 0 if axis is None else axis
    request = check_sort("argsort", data, axis, kind, order, stable, descending, positions=True)
    return bind(Sort(request), data)


def in_order(name: str, data: Operand, axis: int, *, positions: bool = False) -> Any:
    """A step of another function."""
    request = Sorting(name, shape_of(data), INDEX if positions else data.dtype, axis, False, positions)
    return bind(Sort(request, "C" if positions else "like"), data)


@operation
def partition(
    a: Data, kth: Data, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> Result:
    """`numpy.partition`. It waits to check a `kth` that is on a device.

    >>> np.partition(clo.asarray([7, np.nan, 2, 5]), 1)[:2]
    Array([2., 5.])
    """
    name = "partition"
    data = operand(name, a)
    data, axis = (flattened(name, data), 0) if axis is None else (data, axis)
    kth = on_host(name, kth)
    return partitioned(check_partition(name, data, kth, axis, kind, order, positions=False), data, kth)


def partition_in_place(a: Data, kth: Any, axis: Any, kind: Any, order: Any) -> None:
    name = "partition"
    data = writable(name, a, "the array")
    kth = on_host(name, kth)
    partitioned(check_partition(name, data, kth, axis, kind, order, positions=False), data, kth, out=data)


@operation
def argpartition(
    a: Data, kth: Data, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> Result:
    """`numpy.argpartition`. It waits to check a `kth` that is on a device.

    >>> np.argpartition(clo.asarray([7, np.nan, 2, 5]), 1)[:2]
    Array([2, 3])
    """
    name = "argpartition"
    data = operand(name, a)
    data = flattened(name, data) if axis is None or not data.ndim else data
    axis = 0 if axis is None else axis
    kth = on_host(name, kth)
    return partitioned(check_partition(name, data, kth, axis, kind, order, positions=True), data, kth)


@operation
def lexsort(keys: Data | Sequence[Data], axis: int = -1) -> Result:
    """`numpy.lexsort`: a stable sort for each key. NumPy hands over a tuple of keys or an array, but no list.

    >>> np.lexsort((clo.asarray([2, 1, 0, 1]), clo.asarray([7.5, 7.5, 9, 0])))
    Array([3, 1, 0, 2])
    """
    name = "lexsort"
    given = _keys(name, keys)
    shapes = list(dict.fromkeys(map(shape_of, given)))
    if shapes[1:]:
        raise ValueError(f"{name}: all keys need the same shape, not {' and '.join(map(str, shapes))}")
    is_single = not shapes[0] and integer(name, "axis", axis) in (0, -1)
    axis = 0 if is_single else axis_of(name, axis, len(shapes[0]))
    placed = [beside(name, x, given) for x in given]
    if is_single:
        return as_scalar(reshape(in_order(name, flattened(name, placed[0]), 0, positions=True), ()))
    return in_lexical_order(name, placed, axis)


def _keys(name: str, keys: Any) -> list[Operand]:
    if isinstance(keys, list | tuple):
        found = [operand(name, _as_numbers(x)) for x in keys]
    else:
        stack = operand(name, keys)
        if stack.ndim == 1:  # keys without axes all give 0
            stack = sliced(name, stack, 0, slice(1))
        found = rows_of(name, stack) if stack.ndim else []
    if not found:
        raise TypeError(f"{name}: it needs a sequence of at least one key")
    return found


def _as_numbers(key: Any) -> Any:
    """Text, dates and objects are on the host, and become their ranks there."""
    if isinstance(key, list | tuple):
        needs_ranks = bool(key) and isinstance(key[0], str | bytes)
    else:
        needs_ranks = getattr(getattr(key, "dtype", None), "kind", "f") in "MmOSTU"
    if not needs_ranks or np.ma.isMaskedArray(key):
        return key
    return np.unique(np.asarray(key), return_inverse=True)[1].reshape(np.shape(key))


def in_lexical_order(name: str, keys: Sequence[Operand], axis: int) -> Any:
    """The positions that sort by the last key, and its ties by the ones before it."""
    order = in_order(name, keys[0], axis, positions=True)
    for key in keys[1:] if keys[0].size else ():
        within = in_order(name, gather_along(name, key, order, axis), axis, positions=True)
        order = gather_along(name, order, within, axis)
    return order


@operation
def top_k(a: Data, k: int, /, *, axis: int = -1, mode: str = "largest", sorted: bool = True) -> TopK:
    """The `k` largest or smallest elements along an axis, as the named tuple (values, indices).

    Of equal elements the first wins, and NaN comes last in both modes. The result is always sorted.

    >>> clo.top_k(clo.asarray([3, 9, np.nan, 9, 4]), 3)
    TopK(values=Array([9., 9., 4.]), indices=Array([1, 3, 4]))
    """
    data = operand("top_k", a)
    request = check_top_k(data, k, axis, mode, sorted)
    indices = bind(Sort(request), data)
    return TopK(gather_along("top_k", data, indices, request.axis), indices)


@operation
def searchsorted(a: Data, v: Data, side: str = "left", sorter: Data | None = None) -> Result:
    """`numpy.searchsorted`. It waits to check a `sorter` that is on a device.

    >>> clo.searchsorted(clo.asarray([10, 20, 20, 30]), [20, 35], side="right")
    Array([3, 4])
    """
    name = "searchsorted"
    line, values = operand(name, a), operand(name, v)
    if line.ndim != 1:
        raise ValueError(f"{name}: the sorted array must have one axis, not shape {shape_of(line)}")
    side = choice(name, "side", side, ("left", "right"))
    if sorter is not None:
        line = _permuted(name, line, operand(name, sorter))
    dtype = np.result_type(line.dtype, values.dtype)
    return as_scalar(searched(name, converted(name, line, dtype, "K", copy=False), values, side))


def searched(name: str, line: Operand, values: Operand, finds: str) -> Any:
    """The values are cast to the dtype of the sorted line."""
    flat = flattened(name, converted(name, values, line.dtype, "K", copy=False, keep_scalar=False))
    request = Search(name, shape_of(flat), BOOL if finds == "members" else INDEX, finds)
    return reshape(bind(SearchSorted(request), line, flat), shape_of(values))


def _permuted(name: str, line: Operand, sorter: Operand) -> Any:
    if sorter.dtype.kind not in "iu" or sorter.ndim != 1:
        raise TypeError(
            f"{name}: sorter must be 1-D integers, not {sorter.dtype} of shape {shape_of(sorter)}"
        )
    if sorter.size != line.size:
        raise ValueError(f"{name}: sorter has {sorter.size} elements, but the array has {line.size}")
    try:
        positions = positions_of(name, line, [Pick(sorter, (0,))])
    except IndexError as error:
        raise ValueError(f"{error}, in sorter") from None
    return gather(name, line, positions, (0,), 0)
