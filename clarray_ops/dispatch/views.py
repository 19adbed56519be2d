"""Other views of an operand's memory."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyopencl.array as cla
from numpy.lib.stride_tricks import as_strided

from clarray_ops.arguments.common import MOST_AXES, DType, Shape, check_size, shape_of
from clarray_ops.core.layout import WORD, Layout
from clarray_ops.dispatch.bind import as_scalar
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.explaining import Placeholder, explanation
from clarray_ops.dispatch.formulas import Builder
from clarray_ops.dispatch.operands import Operand, is_scalar
from clarray_ops.errors import naming_errors, refuse_lazy
from clarray_ops.runtime.arrays import ArrayBase, aval_of, layout_of, view_of, view_with
from clarray_ops.runtime.avals import UNUSUAL, Entry
from clarray_ops.runtime.host_memory import check_host

VIEW_BYTES = 100  # an ndarray takes more, even without elements

# Elements of this dtype have no bytes, so an array of them may have any strides and is never read.
NOTHING = np.dtype([])
_ORIGIN = np.empty(1, NOTHING)
_ORIGIN_ADDRESS = _ORIGIN.ctypes.data


def viewed(name: str, a: Operand, function: Callable[[Any], Any]) -> Any:
    """What a NumPy function that only makes views, one or several, gives for `a`.

    For a device array it is run on a stand-in with the same strides, which gives NumPy's rules and errors.
    """
    with naming_errors(name):
        if isinstance(a, np.ndarray):
            return function(a)
        if isinstance(a, cla.Array):
            layout_of(name, a)
        strides = a.layout.strides if isinstance(a, Placeholder) else a.strides
        found = function(_stand_in(a.shape, strides))
    if isinstance(found, list | tuple):
        return type(found)([_like_stand_in(name, a, one) for one in found])
    return _like_stand_in(name, a, found)


def basic_view(array: ArrayBase, index: Any) -> Any:
    """`array[index]` as a view, for integers, slices, None and an ellipsis, in a few microseconds.

    None for any other index, an empty result or an error, all of which `viewed` leaves to NumPy.
    """
    aval = array._aval or aval_of("indexing", array)
    shape = aval.shape
    if not shape or aval.traits & UNUSUAL:
        return None
    if type(index) is int:
        if not -shape[0] <= index < shape[0]:
            return None
        row = index % shape[0]
        found = aval.stream.indexed(aval, (row % WORD,))  # so many alignments serve any number of rows
        return found and view_with(array, found[0], row * aval.strides[0])
    if type(index) is not tuple:
        index = (index,)
    try:
        for entry in index:
            if type(entry) is not slice:
                entries = _resolved(index, shape)
                break
        else:
            entries = (*map(slice.indices, index, shape),) if len(index) <= len(shape) else None
    except (IndexError, TypeError, ValueError):
        return None
    found = None if entries is None else aval.stream.indexed(aval, entries)
    return found and view_with(array, found[0], found[1])


def _resolved(index: tuple[Any, ...], shape: Shape) -> tuple[Entry, ...] | None:
    entries: list[Entry] = []
    axis = 0
    for entry in index:
        if type(entry) is slice:
            entries.append(entry.indices(shape[axis]))
            axis += 1
        elif type(entry) is int and -shape[axis] <= entry < shape[axis]:
            entries.append(entry % shape[axis])
            axis += 1
        elif entry is None and len(entries) + len(shape) - axis < MOST_AXES:
            entries.append(None)
        elif entry is ...:
            end = axis + len(shape) - len([x for x in index if x is not None and x is not ...])
            if end < axis or sum([x is ... for x in index]) > 1:
                return None
            entries += [(0, n, 1) for n in shape[axis:end]]
            axis = end
        else:
            return None
    return tuple(entries)


def own_copy(name: str, argument: Any) -> Any:
    """On the host. NumPy changes some arguments in place, as with `k %= 4` in rot90."""
    refuse_lazy(name, [argument])
    return argument.copy() if isinstance(argument, np.ndarray) else on_host(name, argument)


@functools.lru_cache(maxsize=1024)
def _stand_in(shape: Shape, strides: Shape) -> Any:
    return as_strided(_ORIGIN, shape, strides)


def _shift(view: Any) -> int:
    return int(view.ctypes.data - _ORIGIN_ADDRESS) if view.size else 0


def _like_stand_in(name: str, a: cla.Array | Placeholder, view: Any) -> Any:
    if not isinstance(view, np.ndarray):  # a structured scalar, which still knows its address
        return element_of(name, _like_stand_in(name, a, view[...]))
    check_size(name, view.shape, a.dtype)
    return restrided(a, view.shape, view.strides, _shift(view), read_only=not view.flags.writeable)


def element_of(name: str, view: Operand) -> Any:
    """A 0-d view as a scalar, which is a copy."""
    formula = Builder(name)
    return formula.run(formula.term(view))


def taken_from(source: Operand, result: Any) -> Any:
    """The result of indexing, which knows if it is a copy of one element."""
    if is_scalar(result) and (source.shape or getattr(source, "_is_element", False)):
        result._is_element = True
    return result


def restrided(
    a: cla.Array | Placeholder, shape: Shape, strides: Shape, shift: int = 0, dtype: DType | None = None, *,
    read_only: bool = False,
) -> Any:  # fmt: skip
    """A view whose first element lies `shift` bytes after that of `a`."""
    dtype = a.dtype if dtype is None else dtype
    if isinstance(a, Placeholder):
        return replace(a, layout=Layout(shape, strides, dtype, (a.layout.misalignment + shift) % WORD))
    if not is_scalar(a):
        return view_of(a, Layout(shape, strides, dtype), shift, read_only)
    if shape:
        return restrided(as_array("view", a), shape, strides, shift, dtype, read_only=read_only)
    part = as_scalar(view_of(a, Layout(shape, strides, dtype), shift, read_only))
    part._is_element = getattr(a, "_is_element", False)
    return part


def as_array(name: str, scalar: Operand) -> Any:
    """A 0-d array that is a copy, so that a write to it leaves the scalar as it is."""
    formula = Builder(name)
    return formula.run(formula.term(scalar), scalar=False)


def check_parts(name: str, sequence: Any) -> None:
    """Before a view is made of each item. An empty array or a range may have any number of them."""
    count = operator.length_hint(sequence)
    check_host(name, count * VIEW_BYTES, f" for {count:,} arrays")


def sliced(name: str, a: Operand, axis: int, part: slice | int | None) -> Any:
    index = (*[slice(None)] * axis, part)
    view = basic_view(a, index) if isinstance(a, ArrayBase) and not explanation() else None
    return viewed(name, a, lambda x: x[(*index, ...)]) if view is None else view


def rows_of(name: str, a: Operand) -> list[Any]:
    """A view for each index of its first axis."""
    check_parts(name, range(a.shape[0]))
    return [sliced(name, a, 0, k) for k in range(a.shape[0])]


def as_ours(a: Operand) -> Any:
    """`a` itself, or an `Array` over it if it is a plain pyopencl array."""
    if isinstance(a, cla.Array) and not isinstance(a, ArrayBase):
        return restrided(a, shape_of(a), a.strides)
    return a
