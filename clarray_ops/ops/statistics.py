"""Functions made of a few reductions and elementwise steps."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import DType, Ints, axes_of, check_out, real_dtype, real_number, shape_of
from clarray_ops.arguments.reductions import check_softmax
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.operands import Data, Operand, Out, operand, output
from clarray_ops.dispatch.reductions import total, truth
from clarray_ops.dispatch.views import viewed
from clarray_ops.errors import named
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.universal import Steps
from clarray_ops.plan.elements import FLOAT64, held_as


@named
def ptp(a: Data, axis: Ints | None = None, out: Out = None, keepdims: bool = False) -> Any:
    """`numpy.ptp`: the maximum less the minimum, in the data's dtype.

    >>> int(clo.ptp(clo.asarray([4, 9, 2])))
    7
    """
    name, steps = "ptp", Steps("ptp")
    data, target = operand(name, a), output(name, out)
    if data.dtype.kind == "b":
        raise TypeError(f"{name}: bools cannot be subtracted")
    highest, lowest = (total(name, op, data, axis, keepdims=keepdims) for op in ("max", "min"))
    check_out(name, target, shape_of(highest), data.dtype)
    return steps.run(steps(u.subtract, steps.term(highest), steps.term(lowest)), target)


@named
def softmax(a: Data, axis: Ints | None = -1, *, out: Out = None) -> Any:
    """exp(a) / sum(exp(a)) along `axis`, without overflow.

    Integers give float64. float16 is computed in float32.

    >>> clo.softmax(clo.asarray([[1000.0, 1000.0], [0, -np.inf]]))
    Array([[0.5, 0.5],
           [1. , 0. ]])
    """
    name = "softmax"
    data, target = operand(name, a), output(name, out)
    dtype = check_softmax(data, axis, target)
    steps = Steps(name)
    highest = total(name, "max", data, axis, held_as(dtype), keepdims=True, initial=-math.inf)
    shifted = steps(u.subtract, steps.term(data, held_as(dtype)), steps.term(highest))
    powers = steps.run(steps(u.exp, shifted), scalar=False)

    steps = Steps(name)
    shares = steps(u.divide, steps.term(powers), steps.term(total(name, "sum", powers, axis, keepdims=True)))
    reusable = target is None and powers.dtype == dtype and data.ndim > 0
    return steps.run(shares.cast(dtype), powers if reusable else target)


@named
def trace(
    a: Data, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None, out: Out = None
) -> Any:
    """`numpy.trace`."""
    diagonals = viewed("trace", operand("trace", a), lambda x: x.diagonal(offset, axis1, axis2))
    return total("trace", "sum", diagonals, -1, dtype, out)


@named
def norm(x: Data, ord: Any = None, axis: Ints | None = None, keepdims: bool = False) -> Any:
    """`numpy.linalg.norm`. The matrix norms that need singular values take the fallback."""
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


@named
def vector_norm(x: Data, /, *, axis: Ints | None = None, keepdims: bool = False, ord: Any = 2) -> Any:
    """`numpy.linalg.vector_norm`."""
    return _vector_norm("vector_norm", operand("vector_norm", x), 2 if ord is None else ord, axis, keepdims)


def _vector_norm(name: str, data: Operand, order: Any, axes: Any, keepdims: Any) -> Any:
    if isinstance(order, str):
        raise ValueError(f"{name}: {order!r} is not the order of a vector norm")
    dtype: DType = real_dtype(data.dtype) if data.dtype.kind in "fc" else FLOAT64
    order, work, steps = real_number(name, "ord", on_host(name, order)), held_as(dtype), Steps(name)
    size = steps(u.absolute, steps.term(data, None if data.dtype.kind == "c" else work))
    if order == 0:
        return total(name, "sum", data, axes, dtype, None, keepdims, before=truth(data))
    if order == 1:
        return total(name, "sum", data, axes, dtype, None, keepdims, before=size.cast(dtype))
    if math.isinf(order):
        op, initial = ("max", 0) if order > 0 else ("min", None)
        return total(name, op, data, axes, dtype, None, keepdims, initial, before=size)
    if order == 2:
        sums = total(name, "sum_square", data, axes, work, None, keepdims)
    else:
        sums = total(name, "sum", steps.run(steps(u.power, size, order)), axes, None, None, keepdims)
    steps = Steps(name)
    root = steps(u.sqrt, steps.term(sums)) if order == 2 else steps(u.power, steps.term(sums), 1 / order)
    return steps.run(root.cast(dtype))
