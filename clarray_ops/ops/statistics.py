"""Functions made of a few reductions and elementwise steps."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import Ints, Shape, axes_of, check_out, shape_of
from clarray_ops.arguments.formulas import input_term
from clarray_ops.arguments.reductions import check_softmax, reduced_axes
from clarray_ops.core.elements import BOOL, FLOAT64, held_as
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import Operation, call, operation
from clarray_ops.dispatch.device import checked_value
from clarray_ops.dispatch.lazy import Lazy
from clarray_ops.dispatch.operands import Data, Operand, Out, is_on_host, operand, output
from clarray_ops.dispatch.reductions import total, total_of
from clarray_ops.dispatch.views import viewed
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.reductions import reduce_mean
from clarray_ops.ops.universal import Steps
from clarray_ops.primitives.rowwise.softmax import Shares, Softmax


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
    steps, work = Steps(name), held_as(dtype)
    powers = steps(u.exp, steps(u.subtract, input_term(0, data.dtype).cast(work), input_term(1, work)))
    shares = steps(u.divide, input_term(0, work), input_term(1, work)).cast(dtype)
    shape = shape_of(data)
    if shape and data.size and not any(isinstance(x, Lazy) for x in (data, target)):
        axes = reduced_axes(name, shape, axis, scalar_has_axis=True)
        return bind(Softmax(Shares(name, shape, dtype, axes, powers, shares), "K"), data, out=target)
    steps.operands = [data, total(name, "max", data, axis, work, keepdims=True, initial=-math.inf)]
    terms = steps.run(powers, scalar=False)
    steps.operands = [terms, total(name, "sum", terms, axis, keepdims=True)]
    return steps.run(shares, target)


@operation
def trace(
    a: Data, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None, out: Out = None
) -> Result:
    """`numpy.trace`."""
    diagonals = viewed("trace", operand("trace", a), lambda x: x.diagonal(offset, axis1, axis2))
    return total("trace", "sum", diagonals, -1, dtype, out)


@operation
def average(
    a: Data, axis: Ints | None = None, weights: Data | None = None, returned: bool = False, *,
    keepdims: bool = False,
) -> Any:  # fmt: skip
    """`numpy.average`. It waits to check that weights on a device do not sum to zero.

    >>> np.average(clo.asarray([[1, 2], [3, 6]]), axis=0, weights=[3, 1])
    Array([1.5, 3. ])
    """
    name = "average"
    data = operand(name, a)
    axes = None if axis is None else axes_of(name, "axis", axis, data.ndim)
    mean: Any
    if weights is None:
        mean = reduce_mean(data, axes, keepdims=keepdims)
        if not mean.size:
            raise ZeroDivisionError(
                f"{name}: an array of shape {shape_of(data)} has no averages along axis={axis}"
            )
        scale = np.asarray(data.size / mean.size, mean.dtype) if returned else None
    else:
        shares = _aligned_weights(name, operand(name, weights), shape_of(data), axes)
        dtype = np.result_type(data.dtype, shares.dtype, *[FLOAT64] * (data.dtype.kind in "biu"))
        if isinstance(shares, np.ndarray) and not is_on_host(data):  # checked here, so that nothing waits
            scale = is_usable = np.asarray(shares.sum(axes, dtype, keepdims=bool(keepdims)))
        else:
            scale, is_usable = call(_WEIGHT, (name, shares, axes, dtype, keepdims))
        mean = call(_WEIGHTED_MEAN, (name, data, shares, scale, axes, keepdims))
        found = is_usable.all() if isinstance(is_usable, np.ndarray) else checked_value(name, is_usable)
        if found is not None and not found:
            raise ZeroDivisionError(f"{name}: the weights sum to zero, so they cannot be normalised")
    if not returned:
        return mean
    steps = Steps(name)
    steps.term(mean)  # it gives the shape and the device
    return mean, steps.run(steps.term(scale), order="C")


def _aligned_weights(name: str, weights: Operand, shape: Shape, axes: Shape | None) -> Any:
    """A view that broadcasts to the data's shape."""
    own = shape_of(weights)
    if own == shape:
        return weights
    if axes is None:
        raise TypeError(f"{name}: weights of shape {own} need an axis, since the data has shape {shape}")
    if own != tuple([shape[k] for k in axes]):
        raise ValueError(f"{name}: weights of shape {own} do not fit axes {axes} of shape {shape}")
    order = sorted(range(len(axes)), key=axes.__getitem__)
    index = tuple([slice(None) if k in axes else None for k in range(len(shape))])
    return viewed(name, weights, lambda x: x.transpose(order)[index])


def _weight(name: str, weights: Operand, axes: Shape | None, dtype: Any, keepdims: Any) -> tuple[Any, Any]:
    """The sums, and a scalar that is 0 if one of them is."""
    sums = total(name, "sum", weights, axes, dtype, keepdims=keepdims)
    return sums, total(name, "all", sums, dtype=BOOL) if sums.ndim else sums


def _weighted_mean(
    name: str, data: Operand, weights: Operand, scale: Any, axes: Shape | None, keepdims: Any
) -> Any:
    steps = Steps(name)
    products = steps(u.multiply, steps.term(data, scale.dtype), steps.term(weights, scale.dtype))
    return u.divide(total_of(steps, products, "sum", axes, keepdims), scale)


# Staged apart from `average`, which cannot be where it waits.
_WEIGHT, _WEIGHTED_MEAN = Operation("average", _weight), Operation("average", _weighted_mean)
