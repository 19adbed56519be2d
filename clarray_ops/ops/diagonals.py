"""Making and filling diagonals."""

from __future__ import annotations

import operator
from typing import Any

from numpy.lib.stride_tricks import as_strided

from clarray_ops.arguments.common import shape_of
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import operation, operation_of_numbers
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, Operand, may_overlap, operand, writable
from clarray_ops.dispatch.views import sliced, viewed
from clarray_ops.hints import Result
from clarray_ops.ops.assignment import as_assigned, assign
from clarray_ops.ops.copies import converted
from clarray_ops.ops.shapes import flattened, reshape
from clarray_ops.ops.tiling import cycled


@operation
def diag(v: Data, k: int = 0) -> Result:
    """`numpy.diag`: a matrix for a vector, and a read-only view of the diagonal for a matrix.

    >>> np.diag(clo.asarray([7, 8]))
    Array([[7, 0],
           [0, 8]])
    """
    data, offset = operand("diag", v), operator.index(on_host("diag", k))
    if data.ndim == 2:
        return viewed("diag", data, lambda x: x.diagonal(offset))
    if data.ndim != 1:
        raise ValueError(f"diag: the array must have one or two axes, not shape {shape_of(data)}")
    return _matrix_of("diag", data, offset)


@operation
def diagflat(v: Data, k: int = 0) -> Result:
    """`numpy.diagflat`."""
    name = "diagflat"
    return _matrix_of(name, flattened(name, operand(name, v)), operator.index(on_host(name, k)))


@operation_of_numbers
def fill_diagonal(a: Data, val: Data, wrap: bool = False) -> None:
    """`numpy.fill_diagonal`. Values are repeated if they are too few.

    >>> x = clo.zeros((2, 3), int)
    >>> np.fill_diagonal(x, [7, 8])
    >>> x
    Array([[7, 0, 0],
           [0, 8, 0]])
    """
    name = "fill_diagonal"
    target = writable(name, a)
    shape = shape_of(target)
    if len(shape) < 2 or (len(shape) > 2 and len(set(shape)) > 1):
        raise ValueError(f"{name}: the array needs two axes, or more of one length, not shape {shape}")
    # With `wrap`, the diagonal starts again after each block of this many rows.
    height = shape[1] + 1
    blocks = shape[0] // height if on_host(name, wrap) else 0
    last = _diagonal(name, sliced(name, target, 0, slice(blocks * height, None)), len(shape))
    values, first = as_assigned(name, val, target.dtype), blocks * shape[1]
    if not values.size or not target.size:
        return
    if blocks and may_overlap(name, values, target):
        values = converted(name, values, None, "C")
    values = cycled(name, values, first + last.size)
    if blocks:
        lengths = blocks, shape[1]
        above = viewed(
            name, target, lambda x: as_strided(x, lengths, (height * x.strides[0], sum(x.strides)))
        )
        assign(
            name, above, reshape(sliced(name, values, 0, slice(first)), lengths) if values.ndim else values
        )
    assign(name, last, sliced(name, values, 0, slice(first, None)) if values.ndim else values)


def diagonal_matrices(name: str, layout: Layout, values: Any, like: Operand, offset: int = 0) -> Any:
    """A new array beside `like`, of zeros but for that diagonal of its last two axes."""
    result = empty_beside(name, layout, [like])
    assign(name, result, 0)
    corner = viewed(name, result, lambda x: x[..., max(-offset, 0) :, max(offset, 0) :])
    assign(name, _diagonal(name, corner, 2), values)
    return result


def _matrix_of(name: str, line: Operand, offset: int) -> Any:
    side = int(line.size) + abs(offset)
    return diagonal_matrices(name, Layout.contiguous((side, side), line.dtype), line, line, offset)


def _diagonal(name: str, a: Operand, count: int) -> Any:
    """Of the last `count` axes, as a view that can be written."""
    shape = (*shape_of(a)[:-count], min(shape_of(a)[-count:]))
    return viewed(name, a, lambda x: as_strided(x, shape, (*x.strides[:-count], sum(x.strides[-count:]))))
