"""Functions made of a few reductions and elementwise steps."""

from __future__ import annotations

import math

from numpy.typing import DTypeLike

from clarray_ops.arguments.common import Ints, check_out, shape_of
from clarray_ops.arguments.reductions import check_softmax
from clarray_ops.core.elements import held_as
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.operands import Data, Out, operand, output
from clarray_ops.dispatch.reductions import total, total_of
from clarray_ops.dispatch.views import viewed
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.universal import Steps


@operation
def ptp(a: Data, axis: Ints | None = None, out: Out = None, keepdims: bool = False) -> Result:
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


@operation
def softmax(a: Data, axis: Ints | None = -1, *, out: Out = None) -> Result:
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
    powers = steps(u.exp, shifted)  # computed twice, which costs less than storing them
    sums = total_of(steps, powers, "sum", axis, keepdims=True)
    return steps.run(steps(u.divide, powers, steps.term(sums)).cast(dtype), target)


@operation
def trace(
    a: Data, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None, out: Out = None
) -> Result:
    """`numpy.trace`."""
    diagonals = viewed("trace", operand("trace", a), lambda x: x.diagonal(offset, axis1, axis2))
    return total("trace", "sum", diagonals, -1, dtype, out)
