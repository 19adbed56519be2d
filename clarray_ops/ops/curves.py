"""Functions of a table or of a filter: interpolation, polynomials and convolution."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, real_number, shape_of
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.signals import check_convolution, check_interp, check_polynomial
from clarray_ops.core.elements import FLOAT64
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, Operand, operand
from clarray_ops.dispatch.parameters import operation_of_parameters
from clarray_ops.dispatch.views import sliced
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.copies import converted
from clarray_ops.ops.positions import taken
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.sorting import in_order
from clarray_ops.ops.stretches import Stretches, order_like
from clarray_ops.ops.universal import Steps
from clarray_ops.primitives.signal import Convolve, EvaluatePolynomial, InterpolateLine


def _in_double(name: str, x: Any) -> NDArray[Any]:
    """So that all host tables share one kernel."""
    values = host_array(name, float(x) if type(x) is int else x)
    return values.astype(np.promote_types(values.dtype, FLOAT64), copy=False)


@operation_of_parameters(xp=_in_double, fp=_in_double, left=_in_double, right=_in_double)
def interp(
    x: Data,
    xp: Data,
    fp: Data,
    left: Data | None = None,
    right: Data | None = None,
    period: Data | None = None,
) -> Result:
    """`numpy.interp`. As there, nothing checks that `xp` rises.

    >>> np.interp(clo.asarray([0.5, 2.5, 9]), [0, 1, 3], [10, 20, 0], right=-1)
    Array([15.,  5., -1.])
    """
    name = "interp"
    points, knots, levels = (operand(name, one) for one in (x, xp, fp))
    request = check_interp(name, points, knots, levels)
    if period is not None:
        length = abs(real_number(name, "period", on_host(name, period)))
        if not length:
            raise ValueError(f"{name}: period must not be 0")
        points, (knots, levels) = _within(name, points, length), _one_period(name, knots, levels, length)
        left = right = None
    given = [(what, end) for what, end in (("left", left), ("right", right)) if end is not None]
    ends = [_end(name, what, operand(name, end), request.dtype) for what, end in given]
    request = request._replace(has_left=left is not None, has_right=right is not None)
    return bind(InterpolateLine(request), points, knots, levels, *ends)


def _end(name: str, what: str, value: Operand, dtype: DType) -> Any:
    if value.ndim or not np.can_cast(value.dtype, dtype, "same_kind"):
        raise TypeError(
            f"{name}: {what} must be one {dtype} number, not {value.dtype} of shape {shape_of(value)}"
        )
    if isinstance(value, np.ndarray):
        return value.astype(dtype)
    return value if value.dtype == dtype else converted(name, value, dtype, "K")


def _within(name: str, positions: Operand, period: float) -> Any:
    steps = Steps(name)
    return steps.run(steps(u.remainder, steps.term(positions, FLOAT64), period), order="C", scalar=False)


def _one_period(name: str, knots: Operand, levels: Operand, period: float) -> tuple[Any, Any]:
    """The table in order, between the last knot of the period before and the first of the next."""
    knots, n = _within(name, knots, period), shape_of(knots)[0]
    order = in_order(name, knots, 0, positions=True)
    knots, levels = (taken(name, x, order) for x in (knots, levels))

    steps = Stretches(name, (n + 2,), 0, (1, n, 1))
    x = steps.read(knots, n - 1, 0, 0)
    earlier, later = steps(u.subtract, x, period), steps(u.add, x, period)
    knots = steps.result(chosen(steps.is_in(0), earlier, chosen(steps.is_in(2), later, x)))
    steps = Stretches(name, (n + 2,), 0, (1, n, 1))
    return knots, steps.result(steps.read(levels, n - 1, 0, 0))


@operation_of_parameters(p=host_array)
def polyval(p: Data, x: Data) -> Result:
    """`numpy.polyval`, in one launch for any degree.

    >>> np.polyval([2, 0, 1], clo.asarray([0, 1, 3]))
    Array([ 1,  3, 19])
    """
    name = "polyval"
    if isinstance(x, np.poly1d):
        raise TypeError(f"{name}: x is a poly1d, which takes coefficients on the host; use p.get()")
    coefficients, points = operand(name, p), operand(name, x)
    request = check_polynomial(name, coefficients, points)
    order = "C" if coefficients.ndim > 1 else order_like(name, points, request.dtype)
    has_terms = bool(coefficients.shape[0])
    return bind(EvaluatePolynomial(request, order), coefficients, points, scalar=has_terms)


@operation_of_parameters(a=host_array, v=host_array)
def convolve(a: Data, v: Data, mode: Any = "full") -> Result:
    """`numpy.convolve`, by direct sums. float16 is summed in float32.

    >>> np.convolve(clo.asarray([1, 2, 3]), [1, 10])
    Array([ 1, 12, 23, 30])
    """
    name = "convolve"
    lines = [operand(name, x) for x in (a, v)]
    first, second = (x if x.ndim else sliced(name, x, 0, None) for x in lines)
    return bind(Convolve(check_convolution(name, first, second, mode, correlates=False)), first, second)


@operation_of_parameters(a=host_array, v=host_array)
def correlate(a: Data, v: Data, mode: Any = "valid") -> Result:
    """`numpy.correlate`: the sums of a[n + k] * conj(v[n]).

    >>> np.correlate(clo.asarray([1, 2, 3]), [1, 10])
    Array([21, 32])
    """
    name = "correlate"
    first, second = operand(name, a), operand(name, v)
    return bind(Convolve(check_convolution(name, first, second, mode, correlates=True)), first, second)
