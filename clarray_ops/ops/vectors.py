"""Products that sum nothing: outer, Kronecker and cross products, and the powers of a vector."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from clarray_ops.arguments.common import axis_of, broadcast_shape, new_shape, shape_of
from clarray_ops.arguments.formulas import Term
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, Operand, Out, operand
from clarray_ops.dispatch.reductions import scan
from clarray_ops.dispatch.views import sliced, viewed
from clarray_ops.errors import warn
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.shapes import broadcast_to, flattened, reshape
from clarray_ops.ops.universal import Steps


@operation
def outer(a: Data, b: Data, out: Out = None) -> Result:
    """`numpy.outer`.

    >>> np.outer(clo.asarray([1, 2]), [10, 1])
    Array([[10,  1],
           [20,  2]])
    """
    column, row = (flattened("outer", operand("outer", x)) for x in (a, b))
    return u.multiply(sliced("outer", column, 1, None), row, out=out, order="C")


@operation
def kron(a: Data, b: Data) -> Result:
    """`numpy.kron`.

    >>> np.kron(clo.asarray([1, 10]), [1, 2, 3])
    Array([ 1,  2,  3, 10, 20, 30])
    """
    left, right = operand("kron", a), operand("kron", b)
    if not (left.ndim and right.ndim):
        return u.multiply(left, right)
    rank = max(left.ndim, right.ndim)
    pairs = list(zip(*[(1,) * (rank - x.ndim) + shape_of(x) for x in (left, right)], strict=True))
    axes = [(side, n) for pair in pairs for side, n in enumerate(pair) if n != 1] or [(0, 1)]
    x, y = (reshape(x, [n if side == k else 1 for side, n in axes]) for k, x in enumerate((left, right)))
    return reshape(u.multiply(x, y, order="C"), [m * n for m, n in pairs])


@operation
def cross(
    a: Data, b: Data, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Result:
    """`numpy.cross`. As there, vectors of two elements are deprecated.

    >>> np.cross(clo.asarray([1, 0, 0]), [0, 1, 0])
    Array([0, 0, 1])
    """
    name = "cross"
    arrays = operand(name, a), operand(name, b)
    first, second, last = on_host(name, (axisa, axisb, axisc) if axis is None else (axis,) * 3)
    left, right = _components(arrays[0], first), _components(arrays[1], second)
    dtype = np.promote_types(arrays[0].dtype, arrays[1].dtype)
    if dtype.kind == "b":
        raise TypeError(f"{name}: bools cannot be subtracted")
    shape = broadcast_shape(name, (shape_of(left[0]), shape_of(right[0])))
    if len(left) + len(right) < 6:
        warn(f"{name}: vectors of two elements are deprecated; give them a third", DeprecationWarning)
    if len(left) == len(right) == 2:
        return _minor(left, right, 0, 1, empty_beside(name, Layout.contiguous(shape, dtype), arrays))
    place = axis_of(name, operator.index(last), len(shape) + 1)
    result = empty_beside(name, Layout.contiguous((*shape, 3), dtype), arrays)
    for k in range(3):
        _minor(left, right, (k + 1) % 3, (k + 2) % 3, sliced(name, result, len(shape), k))
    return result if place == len(shape) else viewed(name, result, lambda x: np.moveaxis(x, -1, place))


def _components(x: Operand, axis: Any) -> list[Any]:
    axis = axis_of("cross", operator.index(axis), x.ndim)
    if x.shape[axis] not in (2, 3):
        raise ValueError(
            f"cross: vectors need 2 or 3 elements, but shape {shape_of(x)} has them on axis {axis}"
        )
    return [sliced("cross", x, axis, k) for k in range(x.shape[axis])]


def _minor(a: list[Any], b: list[Any], i: int, j: int, out: Operand) -> Any:
    """a[i] * b[j] - a[j] * b[i], without the product of a component that one of them lacks."""
    steps = Steps("cross")

    def product(m: int, n: int) -> Term | None:
        if m >= len(a) or n >= len(b):
            return None
        return steps(u.multiply, steps.term(a[m], out.dtype), steps.term(b[n], out.dtype))

    plus, minus = product(i, j), product(j, i)
    if plus and minus:
        return steps.run(steps(u.subtract, plus, minus), out)
    return steps.run(plus or steps(u.negative, minus), out)


@operation
def vander(x: Data, N: int | None = None, increasing: bool = False) -> Result:
    """`numpy.vander`.

    >>> np.vander(clo.asarray([2, 3]), 3)
    Array([[4, 2, 1],
           [9, 3, 1]])
    """
    name = "vander"
    data = operand(name, x)
    if data.ndim != 1:
        raise ValueError(f"{name}: x must have one axis, not shape {shape_of(data)}")
    shape = new_shape(name, (data.size, data.size if N is None else on_host(name, N)))
    result = empty_beside(name, Layout.contiguous(shape, np.promote_types(data.dtype, int)), [data])
    ascending = result if on_host(name, increasing) else sliced(name, result, 1, slice(None, None, -1))
    assign(name, sliced(name, ascending, 1, slice(1)), 1)
    powers = sliced(name, ascending, 1, slice(1, None))
    if powers.size:
        factors: Any = broadcast_to(sliced(name, data, 1, None), powers.shape)
        scan(name, "prod", factors, 1, result.dtype, powers)
    return result
