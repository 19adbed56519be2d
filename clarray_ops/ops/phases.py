"""Angles, their unwrapping, and sinc."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, axis_of, check_broadcast, shape_of
from clarray_ops.arguments.complex_parts import parts
from clarray_ops.arguments.formulas import Term, constant
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.lazy import Lazy
from clarray_ops.dispatch.operands import Data, operand
from clarray_ops.dispatch.reductions import scan
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.scans import neighbours
from clarray_ops.ops.shapes import imag, real
from clarray_ops.ops.stretches import Stretches, order_like
from clarray_ops.ops.universal import Steps


@operation
def angle(z: Data, deg: bool = False) -> Result:
    """`numpy.angle`.

    >>> np.angle(clo.asarray([1j, -1, 1 + 1j]), deg=True)
    Array([ 90., 180.,  45.])
    """
    steps = Steps("angle")
    data = operand("angle", z)
    if data.dtype.kind != "c":
        term = steps(u.arctan2, 0, steps.term(data))
    elif isinstance(data, Lazy):
        term = steps(u.arctan2, *parts(steps.term(data))[::-1])
    else:  # views of the parts are computed in vectors, and complex numbers are not
        term = steps(u.arctan2, steps.term(imag(data)), steps.term(real(data)))
    return steps.run(steps(u.multiply, term, 180 / math.pi) if deg else term)


@operation
def sinc(x: Data) -> Result:
    """`numpy.sinc`: sin(pi x) / (pi x).

    >>> np.sinc(clo.asarray([0, 0.5])).round(4)
    Array([1.    , 0.6366])
    """
    steps = Steps("sinc")
    turned = steps(u.multiply, steps.term(x), math.pi)
    return steps.run(chosen(turned, steps(u.divide, steps(u.sin, turned), turned), constant(1, turned.dtype)))


@operation
def unwrap(p: Data, discont: Data | None = None, axis: int = -1, *, period: Data = 2 * math.pi) -> Result:
    """`numpy.unwrap`. The corrections are added up as accurately as by `cumsum`.

    >>> np.unwrap(clo.asarray([350, 10, 30, 340]), period=360)
    Array([350, 370, 390, 340])
    """
    name, steps = "unwrap", Steps("unwrap")
    data = operand(name, p)
    if not data.ndim:
        raise ValueError(f"{name}: it needs an axis, but p has shape ()")
    if isinstance(period, list | tuple):
        raise TypeError(f"{name}: period must be a number or an array, not a {type(period).__name__}")
    axis = axis_of(name, axis, data.ndim)
    later, earlier = neighbours(name, data, axis)
    jumps = steps(
        u.not_equal if data.dtype.kind == "b" else u.subtract, steps.term(later), steps.term(earlier)
    )
    corrections = _corrections(steps, jumps, steps.value(period), discont)
    check_broadcast(name, "period or discont", steps.shape(), shape_of(later))
    dtype, n = corrections.dtype, shape_of(data)[axis]
    if not later.size:
        steps = Steps(name)
        return steps.run(steps.term(data, dtype), order=order_like(name, data, dtype))
    totals = scan(name, "sum", steps.run(corrections), axis, dtype, None)

    ends = Stretches(name, shape_of(data), axis, (1, n - 1))
    values = ends.read(data, 0, 1).cast(dtype)
    term = chosen(ends.is_in(0), values, ends(u.add, values, ends.read(totals, 0, 0)))
    return ends.result(term, order_like(name, data, dtype))


def _corrections(steps: Steps, jumps: Term, period: Any, discont: Any) -> Term:
    """What takes each jump into the period around 0. One of exactly half a period keeps its sign."""
    is_number = type(period) is not Term
    dtype = np.result_type(jumps.dtype, period if is_number else period.dtype)
    if dtype.kind in "bc":
        raise TypeError(f"{steps.name}: p and period must be real numbers, not {dtype}")
    is_whole = dtype.kind in "iu"
    if is_number:
        half = period // 2 if is_whole else period / 2
        lowest = -half
    else:
        half = steps(u.floor_divide if is_whole else u.divide, period, 2)
        lowest = steps(u.negative, half)
    folded = steps(u.add, steps(u.remainder, steps(u.subtract, jumps, lowest), period), lowest)
    rises = steps(u.greater, jumps, constant(0, jumps.dtype))
    is_tie = steps(u.bitwise_and, steps(u.equal, folded, lowest), rises)
    if is_whole:  # an odd period has no half
        is_even = (
            steps.term(period % 2 == 0) if is_number else steps(u.equal, steps(u.remainder, period, 2), 0)
        )
        is_tie = steps(u.bitwise_and, is_tie, is_even)
    folded = chosen(is_tie, steps.term(half, folded.dtype), folded)

    if discont is None:
        discont = period / 2 if is_number else steps(u.divide, period, 2)
    is_small = steps(u.less, steps(u.absolute, jumps), steps.value(_comparable(discont, jumps.dtype)))
    return chosen(is_small, constant(0, dtype), steps(u.subtract, folded, jumps).cast(dtype))


def _comparable(limit: Any, dtype: DType) -> Any:
    """A limit that the same values of `dtype` are below, and that needs no float64 to tell."""
    if not isinstance(limit, float) or not math.isfinite(limit):
        return limit
    if dtype.kind in "iu":
        return math.ceil(limit)
    if dtype.kind == "f" and isinstance(limit, np.float64) and abs(limit) < np.finfo(dtype).max:
        near = dtype.type(limit)
        return near if near >= limit else np.nextafter(near, dtype.type(np.inf))
    return limit
