"""Changes of shape. Each gives a view wherever NumPy does."""

from __future__ import annotations

import inspect
import math
from typing import Any, cast

import numpy as np

from clarray_ops.arguments.common import (
    Ints,
    Shape,
    broadcast_shape,
    check_size,
    integers,
    memory_order,
    real_dtype,
    shape_of,
    supported_dtype,
)
from clarray_ops.core.layout import Layout
from clarray_ops.core.ordering import agreed_axes, reshaped_strides
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import Operation, call, operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.explaining import explanation
from clarray_ops.dispatch.operands import Data, Operand, exact_layout, operand
from clarray_ops.dispatch.views import NOTHING, as_ours, check_parts, own_copy, restrided, rows_of, viewed
from clarray_ops.errors import REFUSALS, named, with_name
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.copies import converted


@operation
def reshape(a: Data, /, shape: Ints, order: str | None = "C", *, copy: bool | None = None) -> Result:
    """`numpy.reshape`: a view if the strides allow it, otherwise a copy.

    >>> clo.reshape(clo.arange(6), (2, -1))
    Array([[0, 1, 2],
           [3, 4, 5]])
    """
    name = "reshape"
    data, order = operand(name, a), memory_order(name, order, "CFA", "C")
    wanted = np.empty(data.shape, NOTHING).reshape(integers(name, "shape", on_host(name, shape))).shape
    if 0 in wanted:
        check_size(name, wanted, data.dtype)
    if order == "F" or (order == "A" and exact_layout(name, data).order == "F"):
        return transpose(_reshaped(name, cast("Operand", transpose(data)), wanted[::-1], copy))
    return _reshaped(name, data, wanted, copy)


def _reshaped(name: str, data: Operand, shape: Shape, copy: bool | None) -> Any:
    layout = exact_layout(name, data)
    strides = None if copy else reshaped_strides(layout, shape)
    if strides is None and copy is False:
        raise ValueError(
            f"{name}: shape {layout.shape} with strides {layout.strides} needs a copy to be {shape}"
        )
    if strides is None:
        data, strides = converted(name, data, None, "C"), Layout.contiguous(shape, data.dtype).strides
    return data.reshape(shape) if isinstance(data, np.ndarray) else restrided(data, shape, strides)


def flattened(name: str, data: Operand) -> Any:
    """In C order; a view if that is possible, and then perhaps with gaps. Host data stays there."""
    if isinstance(data, np.ndarray) and not explanation():
        return data.reshape(-1)
    return _reshaped(name, data, (int(data.size),), None)


def with_axes_joined(data: Operand, axes: Shape) -> Any:
    """With those axes, in that order, as one last axis; a view if that is possible."""
    shape, others = shape_of(data), [axis for axis in range(data.ndim) if axis not in axes]
    length = math.prod([shape[axis] for axis in axes])
    return reshape(transpose(data, (*others, *axes)), (*[shape[axis] for axis in others], length))


@operation
def ravel(a: Data, order: str | None = "C") -> Result:
    """`numpy.ravel`: a contiguous 1-D array, which is a view if `a` is contiguous in that order.

    >>> clo.ravel(clo.asarray([[1, 2], [3, 4]]), "F")
    Array([1, 3, 2, 4])
    """
    return raveled("ravel", operand("ravel", a), order, copy=False)


def raveled(name: str, data: Any, order: Any, *, copy: bool) -> Any:
    order, layout = memory_order(name, order, default="C"), exact_layout(name, data)
    if order == "K" or (order == "A" and layout.packed):
        data = transpose(data, agreed_axes(layout.shape, [layout]))
    elif order == "F":
        data = transpose(data)
    return flattened(name, converted(name, data, None, "C", copy=copy))


@narrowed
def transpose(a: Data, axes: Ints | None = None) -> Result:
    """`numpy.transpose`.

    >>> clo.transpose(clo.zeros((8, 32, 24, 3)), (0, 3, 1, 2)).shape
    (8, 3, 32, 24)
    """
    return view_by(np.transpose, a, axes)


@narrowed
def moveaxis(a: Data, source: Ints, destination: Ints) -> Result:
    """`numpy.moveaxis`.

    >>> clo.moveaxis(clo.zeros((32, 24, 3)), -1, 0).shape
    (3, 32, 24)
    """
    return view_by(np.moveaxis, a, source, destination)


@narrowed
def swapaxes(a: Data, axis1: int, axis2: int) -> Result:
    """`numpy.swapaxes`.

    >>> clo.swapaxes(clo.zeros((2, 3, 4)), 0, 2).shape
    (4, 3, 2)
    """
    return view_by(np.swapaxes, a, axis1, axis2)


@narrowed
def flip(m: Data, axis: Ints | None = None) -> Result:
    """`numpy.flip`.

    >>> clo.flip(clo.arange(3))
    Array([2, 1, 0])
    """
    return view_by(np.flip, m, axis)


@narrowed
def rot90(m: Data, k: int = 1, axes: Ints = (0, 1)) -> Result:
    """`numpy.rot90`.

    >>> clo.rot90(clo.asarray([[1, 2], [3, 4]]))
    Array([[2, 4],
           [1, 3]])
    """
    return view_by(np.rot90, m, k, axes)


@narrowed
def squeeze(a: Data, axis: Ints | None = None) -> Result:
    """`numpy.squeeze`.

    >>> clo.squeeze(clo.zeros((1, 3, 1))).shape
    (3,)
    """
    return view_by(np.squeeze, a, tuple(axis) if isinstance(axis, list) else axis)


@narrowed
def expand_dims(a: Data, axis: Ints) -> Result:
    """`numpy.expand_dims`.

    >>> clo.expand_dims(clo.zeros(3), 0).shape
    (1, 3)
    """
    return view_by(np.expand_dims, a, axis)


@narrowed
def broadcast_to(array: Data, shape: Ints, subok: bool = False) -> Result:
    """`numpy.broadcast_to`: a read-only view.

    >>> clo.broadcast_to(clo.arange(3), (2, 3)).strides
    (0, 8)
    """
    return view_by(np.broadcast_to, array, shape)


@narrowed
def split(ary: Data, indices_or_sections: Ints, axis: int = 0) -> list[Result]:
    """`numpy.split`: a list of views.

    >>> clo.split(clo.arange(5), [2])
    [Array([0, 1]), Array([2, 3, 4])]
    """
    return view_by(np.split, ary, indices_or_sections, axis)


@named
def unstack(x: Data, /, *, axis: int = 0) -> tuple[Any, ...]:
    """`numpy.unstack`."""
    data = operand("unstack", x)
    if not data.ndim:
        raise ValueError("unstack: the array must have at least one axis")
    parts: Any = moveaxis(data, axis, 0)
    check_parts("unstack", parts)
    if explanation():  # whose placeholders cannot be iterated over
        return tuple(rows_of("unstack", parts))
    return tuple(parts)


@narrowed
def matrix_transpose(x: Data, /) -> Result:
    """`numpy.matrix_transpose`."""
    return view_by(np.matrix_transpose, x)


def view_by(function: Any, /, *given: Any, **keywords: Any) -> Any:
    """Any NumPy function that only makes views of its first argument."""
    try:
        return call(_VIEW, (function, *given), keywords)
    except REFUSALS as error:
        raise with_name(function.__name__, error) from None


def _view_by(function: Any, /, *given: Any, **keywords: Any) -> Any:
    name = function.__name__
    a = given[0] if given else keywords.pop(next(iter(inspect.signature(function).parameters)))
    args, keywords = (
        [own_copy(name, x) for x in given[1:]],
        {key: own_copy(name, x) for key, x in keywords.items()},
    )
    return viewed(name, operand(name, a), lambda x: function(x, *args, **keywords))


_VIEW = Operation("view", _view_by)


@operation
def real(val: Data) -> Result:
    """`numpy.real`: a view.

    >>> clo.real(clo.asarray([1 + 2j]))
    Array([1.])
    """
    return _part("real", operand("real", val), 0)


@operation
def imag(val: Data) -> Result:
    """`numpy.imag`: a view of complex data, and read-only zeros for any other.

    >>> clo.imag(clo.asarray([1 + 2j]))
    Array([2.])
    """
    data = operand("imag", val)
    if data.dtype.kind == "c":
        return _part("imag", data, 1)
    zeros = empty_beside("imag", Layout.contiguous(shape_of(data), data.dtype), [data])
    assign("imag", zeros, 0)
    return broadcast_to(zeros, zeros.shape)


def _part(name: str, data: Operand, which: int) -> Any:
    if isinstance(data, np.ndarray):
        return data.imag if which else data.real
    if data.dtype.kind != "c":
        return as_ours(data)
    layout, dtype = exact_layout(name, data), real_dtype(data.dtype)
    return restrided(data, layout.shape, layout.strides, which * dtype.itemsize, dtype)


def reinterpreted(data: Any, dtype: Any) -> Any:
    """`ndarray.view`, for an array on a device."""
    layout, new = exact_layout("view", data), supported_dtype("view", dtype)
    if not np.dtype(dtype).isnative:
        raise TypeError(f"view: a device array cannot be big-endian ({np.dtype(dtype)})")
    shape, old = layout.shape, layout.dtype.itemsize
    if new.itemsize == old:
        return restrided(data, shape, data.strides, dtype=new)
    gaps = shape and shape[-1] > 1 and layout.size and layout.strides[-1] != old
    if not shape or gaps or shape[-1] * old % new.itemsize:
        raise ValueError(
            f"view: to change {layout.dtype} to {new}, the last axis must be contiguous and hold whole "
            f"elements (shape {shape}, strides {layout.strides})"
        )
    length = shape[-1] * old // new.itemsize
    return restrided(data, (*shape[:-1], length), (*data.strides[:-1], new.itemsize), dtype=new)


@named
def broadcast_arrays(*args: Data, subok: bool = False) -> tuple[Any, ...]:
    """`numpy.broadcast_arrays`."""
    arrays = [as_ours(operand("broadcast_arrays", x)) for x in args]
    shape = broadcast_shape("broadcast_arrays", tuple([x.shape for x in arrays]))
    return tuple([x if x.shape == shape else broadcast_to(x, shape) for x in arrays])


def atleast_1d(*arys: Data) -> Any:
    """`numpy.atleast_1d`."""
    return _at_least(np.atleast_1d, arys)


def atleast_2d(*arys: Data) -> Any:
    """`numpy.atleast_2d`."""
    return _at_least(np.atleast_2d, arys)


def atleast_3d(*arys: Data) -> Any:
    """`numpy.atleast_3d`."""
    return _at_least(np.atleast_3d, arys)


def _at_least(function: Any, arrays: tuple[Data, ...]) -> Any:
    views = tuple([view_by(function, x) for x in arrays])
    return views[0] if len(views) == 1 else views
