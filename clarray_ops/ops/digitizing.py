"""The bin of each value."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, shape_of
from clarray_ops.arguments.formulas import Term
from clarray_ops.arguments.sorting import is_mixed_sign
from clarray_ops.core.elements import BYTE
from clarray_ops.dispatch.bind import as_scalar
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import values_of
from clarray_ops.dispatch.operands import Data, Operand, operand
from clarray_ops.dispatch.views import sliced
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.copies import converted
from clarray_ops.ops.positions import INT64
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.scans import neighbours
from clarray_ops.ops.sorting import searched
from clarray_ops.ops.universal import Steps

RISES, FALLS = 1, 2  # the bits of a trend


@operation
def digitize(x: Data, bins: Data, right: bool = False) -> Result:
    """`numpy.digitize`. It waits to check `bins` that are on a device. A NaN is above every number.

    >>> np.digitize(clo.asarray([0.2, 3.0, 9.5]), [5, 3, 1])
    Array([3, 1, 0])
    """
    name = "digitize"
    data, edges = operand(name, x), operand(name, bins)
    for what, given in [("x", data), ("bins", edges)]:
        if given.dtype.kind == "c":
            raise TypeError(f"{name}: {what} may not be complex, but is {given.dtype}")
    if edges.ndim != 1:
        raise ValueError(f"{name}: bins must have one axis, not shape {shape_of(edges)}")
    trend = trend_of(name, edges)
    if trend == RISES | FALLS:
        raise ValueError(f"{name}: bins must be monotonically increasing or decreasing")
    if trend != FALLS:
        return as_scalar(edges_passed(name, edges, data, bool(right)))
    return u.subtract(
        edges.size, edges_passed(name, sliced(name, edges, 0, slice(None, None, -1)), data, bool(right))
    )


def trend_of(name: str, line: Operand) -> int:
    """Whether it RISES or FALLS anywhere, in the order of a sort. It waits for a line on a device."""
    if line.size < 2:
        return 0
    later, earlier = neighbours(name, line, 0)
    if isinstance(line, np.ndarray):
        pairs = [(RISES, earlier, later), (FALLS, later, earlier)]
        return sum(bit for bit, low, high in pairs if np.any((low == low) & ~(high <= low)))
    steps = Steps(name)

    def is_below(low: Term, high: Term) -> Term:
        is_not_above = steps(u.less_equal, high, low)
        return steps(u.greater, steps(u.equal, low, low), is_not_above).cast(BYTE)

    one, other = steps.term(earlier), steps.term(later)
    bits = steps(u.add, is_below(one, other), steps(u.multiply, is_below(other, one), FALLS))
    return int(values_of(name, u.bitwise_or.reduce(steps.run(bits))))


def edges_passed(name: str, edges: Operand, data: Operand, strictly: bool) -> Any:
    """For each value, how many of the rising edges are below it, or unless `strictly` equal to it."""
    side, dtype = "left" if strictly else "right", np.result_type(edges.dtype, data.dtype)
    if is_mixed_sign(edges.dtype, data.dtype):  # a value that the edges' dtype lacks is beyond them all
        steps = Steps(name)
        found = steps.term(searched(name, edges, data, side))
        beyond = steps.term(int(edges.size) * (data.dtype.kind == "u"), INT64)
        return steps.run(chosen(steps(u.less, steps.term(data, INT64), 0), beyond, found), order="C")
    is_exact = data.dtype.kind == "f" or data.dtype.itemsize < 8
    if isinstance(edges, np.ndarray) and dtype != data.dtype and is_exact:
        return searched(name, _thresholds(edges.astype(np.float64), data.dtype, strictly), data, "right")
    return searched(name, converted(name, edges, dtype, "K", copy=False), data, side)


def _thresholds(edges: NDArray[Any], dtype: DType, strictly: bool) -> NDArray[Any]:
    """The least value of a narrower dtype that passes each edge, if any does. The data then needs no cast."""
    if dtype.kind == "f":
        edges = edges[~np.isnan(edges)] if strictly else edges
        with np.errstate(all="ignore"):
            near = edges.astype(dtype)
            above = np.where(near == np.inf, dtype.type(np.nan), np.nextafter(near, dtype.type(np.inf)))
        return np.where(near <= edges if strictly else near < edges, above, near)
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    least = np.floor(edges) + 1 if strictly else np.ceil(edges)
    return np.asarray(np.maximum(least[least <= high], low).astype(dtype))
