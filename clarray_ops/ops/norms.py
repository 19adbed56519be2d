"""Norms. None overflows or vanishes on the way to a result that its dtype can hold."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, Ints, axes_of, real_dtype, real_number, shape_of
from clarray_ops.arguments.formulas import Term, constant
from clarray_ops.core.elements import FLOAT64, held_as
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.operands import Data, Operand, operand
from clarray_ops.dispatch.reductions import total, total_of, truth
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.shapes import reshape
from clarray_ops.ops.universal import Steps

HIGHEST_ORDER = 2.0**64  # beyond it a norm is the extreme magnitude, to the last bit
# Below this order every power is in range, and a ratio that vanishes would still have counted.
LOWEST_SCALED_ORDER = 0.5


@operation
def norm(x: Data, ord: Any = None, axis: Ints | None = None, keepdims: bool = False) -> Result:
    """`numpy.linalg.norm`. The matrix norms that need singular values take the fallback.

    >>> print(f"{np.linalg.norm(clo.asarray([3e25, 4e25], 'float32')).item():g}")
    5e+25
    """
    name = "norm"
    data = operand(name, x)
    axes = axes_of(name, "axis", range(data.ndim) if axis is None else axis, data.ndim)
    if (axis is None and ord is None) or len(axes) == 1:
        return _vector_norm(name, data, 2 if ord is None else ord, axes, keepdims)
    if len(axes) != 2:
        raise ValueError(f"{name}: it needs one or two axes, not axes {axes} of shape {shape_of(data)}")
    if ord in (None, "fro", "f"):
        return _vector_norm(name, data, 2, axes, keepdims)
    if ord in (2, -2, "nuc"):
        what = f"the matrix norm of order {ord!r}"
        return by_numpy(name, np.linalg.norm, (data, ord, axis, keepdims), {}, what)
    if ord not in (1, -1, math.inf, -math.inf):
        raise ValueError(f"{name}: {ord!r} is not the order of a matrix norm")
    summed, other = axes if abs(ord) == 1 else axes[::-1]
    sums = _vector_norm(name, data, 1, (summed,), True)
    return _vector_norm(name, sums, math.copysign(math.inf, ord), (summed, other), keepdims)


@operation
def vector_norm(x: Data, /, *, axis: Ints | None = None, keepdims: bool = False, ord: Any = 2) -> Result:
    """`numpy.linalg.vector_norm`."""
    return _vector_norm("vector_norm", operand("vector_norm", x), 2 if ord is None else ord, axis, keepdims)


@operation
def matrix_norm(x: Data, /, *, keepdims: bool = False, ord: Any = "fro") -> Result:
    """`numpy.linalg.matrix_norm`."""
    return norm(x, ord, (-2, -1), keepdims)


def _vector_norm(name: str, data: Operand, order: Any, axes: Any, keepdims: Any) -> Any:
    if isinstance(order, str):
        raise ValueError(f"{name}: {order!r} is not the order of a vector norm")
    dtype: DType = real_dtype(data.dtype) if data.dtype.kind in "fc" else FLOAT64
    order = real_number(name, "ord", on_host(name, order))
    size = _magnitude(Steps(name), data)
    if order == 0:
        return total(name, "sum", data, axes, dtype, None, keepdims, before=truth(data))
    if order == 1:
        return total(name, "sum", data, axes, dtype, None, keepdims, before=size.cast(dtype))
    if order == 2:
        return total(name, "norm", data, axes, dtype, None, keepdims)
    if abs(order) > HIGHEST_ORDER:
        op, initial = ("max", 0) if order > 0 else ("min", None)
        return total(name, op, data, axes, dtype, None, keepdims, initial, before=size)
    return _by_powers(name, data, order, axes, keepdims, dtype)


def _magnitude(steps: Steps, data: Operand) -> Term:
    work = held_as(data.dtype) if data.dtype.kind in "fc" else FLOAT64
    return steps(u.absolute, steps.term(data, work))


def _by_powers(name: str, data: Operand, order: float, axes: Any, keepdims: Any, dtype: DType) -> Any:
    """Magnitudes are measured against the one whose power is the largest, so that power is 1."""
    steps, extremes = Steps(name), None
    size = _magnitude(steps, data)
    if abs(order) >= LOWEST_SCALED_ORDER:
        op, initial = ("max", 0) if order > 0 else ("min", math.inf)
        extremes = total(name, op, data, axes, size.dtype, None, True, initial, before=size)
        unit = _unit(steps, extremes)
        ratio = steps(u.divide, size, unit) if order > 0 else steps(u.divide, unit, size)
        # A device's quotient of equal numbers need not be 1, and a high order would magnify that.
        ratio = chosen(steps(u.equal, size, unit), constant(1, size.dtype), ratio)
        powers = _power(steps, ratio, abs(order))
    else:
        powers = _power(steps, size, order)
    sums = total_of(steps, powers, "sum", axes, keepdims)

    steps = Steps(name)
    root = steps(u.power, steps.term(sums), 1 / order)
    if extremes is not None:
        root = steps(u.multiply, root, _unit(steps, reshape(extremes, sums.shape)))
    return steps.run(root.cast(dtype))


def _power(steps: Steps, x: Term, exponent: float) -> Term:
    """A few products are many times faster than `pow`."""
    if exponent not in (1, 2, 3, 4):
        return steps(u.power, x, exponent)
    return functools.reduce(functools.partial(steps, u.multiply), [x] * int(exponent))


def _unit(steps: Steps, extremes: Any) -> Term:
    """1 in place of 0, infinity and NaN, each of which decides the norm alone."""
    x = steps.term(extremes)
    is_usable = steps(u.bitwise_and, steps(u.isfinite, x), steps(u.greater, x, constant(0, x.dtype)))
    return chosen(is_usable, x, constant(1, x.dtype))
