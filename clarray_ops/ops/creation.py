"""New arrays. Without `device` they go to the default one, or for the *_like forms to their model's."""

from __future__ import annotations

from typing import Any

from numpy.typing import DTypeLike

from clarray_ops.arguments.common import Ints, integer, memory_order, new_shape, shape_of, supported_dtype
from clarray_ops.core.ordering import laid_out
from clarray_ops.dispatch.allocation import empty_beside, empty_on, unwritten
from clarray_ops.dispatch.calls import operation, operation_of_numbers
from clarray_ops.dispatch.config import DeviceLike
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, Operand, exact_layout, is_on_host, operand
from clarray_ops.dispatch.views import sliced
from clarray_ops.errors import named
from clarray_ops.hints import Array, Result, narrowed
from clarray_ops.ops.assignment import as_assigned, assign
from clarray_ops.ops.shapes import flattened, transpose


@named
def empty(
    shape: Ints, dtype: DTypeLike | None = None, order: str | None = "C", *, device: DeviceLike | None = None
) -> Array:
    """`numpy.empty`.

    >>> clo.empty((2, 3), "float32").shape
    (2, 3)
    """
    return unwritten(_new("empty", shape, dtype, order, device))


@named
def zeros(
    shape: Ints, dtype: DTypeLike | None = None, order: str | None = "C", *, device: DeviceLike | None = None
) -> Array:
    """`numpy.zeros`.

    >>> clo.zeros(2, int)
    Array([0, 0])
    """
    return _filled("zeros", _new("zeros", shape, dtype, order, device), 0)


@named
def ones(
    shape: Ints, dtype: DTypeLike | None = None, order: str | None = "C", *, device: DeviceLike | None = None
) -> Array:
    """`numpy.ones`.

    >>> clo.ones(2)
    Array([1., 1.])
    """
    return _filled("ones", _new("ones", shape, dtype, order, device), 1)


@named
def full(
    shape: Ints, fill_value: Data, dtype: DTypeLike | None = None, order: str | None = "C", *,
    device: DeviceLike | None = None,
) -> Array:  # fmt: skip
    """`numpy.full`. A fill value on a device decides where the result goes.

    >>> clo.full((2, 2), [7, 8])
    Array([[7, 8],
           [7, 8]])
    """
    name = "full"
    value = operand(name, fill_value) if dtype is None else _fill(name, fill_value, dtype)
    dtype = value.dtype if dtype is None else dtype
    if device is None and not is_on_host(value):
        result = _like(name, value, dtype, memory_order(name, order, "CF", "C"), shape, None)
    else:
        result = _new(name, shape, dtype, order, device)
    return _filled(name, result, value)


@narrowed
@named
def empty_like(
    prototype: Data, /, dtype: DTypeLike | None = None, order: str | None = "K", subok: bool = True,
    shape: Ints | None = None, *, device: DeviceLike | None = None,
) -> Result:  # fmt: skip
    """`numpy.empty_like`.

    >>> clo.empty_like(clo.zeros((2, 3)), shape=4).shape
    (4,)
    """
    return unwritten(_like("empty_like", prototype, dtype, order, shape, device))


@operation
def zeros_like(
    a: Data, dtype: DTypeLike | None = None, order: str | None = "K", subok: bool = True,
    shape: Ints | None = None, *, device: DeviceLike | None = None,
) -> Result:  # fmt: skip
    """`numpy.zeros_like`.

    >>> clo.zeros_like(clo.arange(2))
    Array([0, 0])
    """
    return _filled("zeros_like", _like("zeros_like", a, dtype, order, shape, device), 0)


@operation
def ones_like(
    a: Data, dtype: DTypeLike | None = None, order: str | None = "K", subok: bool = True,
    shape: Ints | None = None, *, device: DeviceLike | None = None,
) -> Result:  # fmt: skip
    """`numpy.ones_like`.

    >>> clo.ones_like(clo.arange(2), bool)
    Array([ True,  True])
    """
    return _filled("ones_like", _like("ones_like", a, dtype, order, shape, device), 1)


@operation_of_numbers
def full_like(
    a: Data, fill_value: Data, dtype: DTypeLike | None = None, order: str | None = "K", subok: bool = True,
    shape: Ints | None = None, *, device: DeviceLike | None = None,
) -> Result:  # fmt: skip
    """`numpy.full_like`.

    >>> clo.full_like(clo.arange(2), 7.9)
    Array([7, 7])
    """
    name, model = "full_like", operand("full_like", a)
    value = _fill(name, fill_value, model.dtype if dtype is None else dtype)
    return _filled(name, _like(name, model, dtype, order, shape, device, value), value)


@named
def eye(
    N: int, M: int | None = None, k: int = 0, dtype: DTypeLike | None = float, order: str | None = "C", *,
    device: DeviceLike | None = None,
) -> Array:  # fmt: skip
    """`numpy.eye`.

    >>> clo.eye(2, 3, k=1, dtype=int)
    Array([[0, 1, 0],
           [0, 0, 1]])
    """
    name, offset = "eye", integer("eye", "k", k)
    result = _filled(name, _new(name, (N, N if M is None else M), dtype, order, device), 0)
    in_c_order = exact_layout(name, result).c_contiguous
    matrix, offset = (result, offset) if in_c_order else (transpose(result), -offset)
    rows, columns = matrix.shape
    row, column = max(-offset, 0), max(offset, 0)
    first, count = row * columns + column, min(rows - row, columns - column)
    diagonal = slice(first, first + max(count, 0) * (columns + 1), columns + 1)
    assign(name, sliced(name, flattened(name, matrix), 0, diagonal), 1)
    return result


def _new(name: str, shape: Any, dtype: Any, order: Any, device: DeviceLike | None) -> Any:
    lengths, order = new_shape(name, on_host(name, shape)), memory_order(name, order, "CF", "C")
    return empty_on(name, laid_out(order, lengths, supported_dtype(name, dtype)), device)


def _like(
    name: str, a: Any, dtype: Any, order: Any, shape: Any, device: DeviceLike | None, *others: Operand
) -> Any:
    model, order = operand(name, a), memory_order(name, order)
    layout = laid_out(
        "like" if order == "K" else order,
        shape_of(model) if shape is None else new_shape(name, on_host(name, shape)),
        model.dtype if dtype is None else supported_dtype(name, dtype),
        (exact_layout(name, model),),
    )
    return empty_beside(name, layout, [model, *others]) if device is None else empty_on(name, layout, device)


def _fill(name: str, value: Any, dtype: Any) -> Operand:
    """A Python integer must fit the dtype; other values are cast to it later."""
    kind = supported_dtype(name, dtype)
    if (
        type(value) is int
        or value is None
        or (type(value) is float and kind.kind in "fc" and kind.itemsize > 2 and abs(value) < 1e38)
    ):
        return as_assigned(name, value, kind)
    return operand(name, value)


def _filled(name: str, result: Any, value: Any) -> Any:
    assign(name, result, value)
    return result
