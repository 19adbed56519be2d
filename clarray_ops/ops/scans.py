"""Running totals, differences and integrals."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import axis_of, integer, shape_of
from clarray_ops.arguments.formulas import Term, constant
from clarray_ops.arguments.reductions import NO_VALUE, collapsed
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import operation, operation_of_floats
from clarray_ops.dispatch.operands import Data, Operand, Out, operand
from clarray_ops.dispatch.reductions import scan, total_of
from clarray_ops.dispatch.views import as_ours, sliced, viewed
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.joining import joined
from clarray_ops.ops.shapes import broadcast_to, flattened
from clarray_ops.ops.universal import Steps


@operation
def cumsum(a: Data, axis: int | None = None, dtype: DTypeLike | None = None, out: Out = None) -> Result:
    """`numpy.cumsum`. Each float total is as accurate as one of `sum`.

    >>> clo.cumsum(clo.asarray([1, 2, 3]))
    Array([1, 3, 6])
    """
    return running("cumsum", "sum", a, axis, dtype, out)


@operation
def cumprod(a: Data, axis: int | None = None, dtype: DTypeLike | None = None, out: Out = None) -> Result:
    """`numpy.cumprod`.

    >>> clo.cumprod(clo.asarray([[1, 2], [3, 4]]), axis=0)
    Array([[1, 2],
           [3, 8]])
    """
    return running("cumprod", "prod", a, axis, dtype, out)


@operation
def cumulative_sum(
    x: Data, /, *, axis: int | None = None, dtype: DTypeLike | None = None, out: Out = None,
    include_initial: bool = False,
) -> Result:  # fmt: skip
    """`numpy.cumulative_sum`."""
    return _cumulative("sum", x, axis, dtype, out, include_initial)


@operation
def cumulative_prod(
    x: Data, /, *, axis: int | None = None, dtype: DTypeLike | None = None, out: Out = None,
    include_initial: bool = False,
) -> Result:  # fmt: skip
    """`numpy.cumulative_prod`."""
    return _cumulative("prod", x, axis, dtype, out, include_initial)


def _cumulative(op: str, x: Data, axis: Any, dtype: Any, out: Out, include_initial: Any) -> Any:
    name = f"cumulative_{op}"
    data = operand(name, x)
    if axis is None and data.ndim > 1:
        raise ValueError(f"{name}: an array of shape {shape_of(data)} needs an axis")
    if not include_initial:
        return running(name, op, data, axis, dtype, out)
    totals = running(name, op, data, axis, dtype, None)
    axis = axis_of(name, 0 if axis is None else axis, totals.ndim)
    start = broadcast_to(np.array(op == "prod", totals.dtype), collapsed(shape_of(totals), [axis]))
    return joined(name, [start, totals], axis, out, casting="unsafe")


def running(name: str, op: str, a: Data, axis: Any, dtype: Any, out: Out, before: Term | None = None) -> Any:
    data = operand(name, a)
    data = flattened(name, data) if axis is None or not data.ndim else data
    axis = axis_of(name, 0 if axis is None else axis, data.ndim)
    return scan(name, op, data, axis, dtype, out, before=before)


@operation
def diff(a: Data, n: int = 1, axis: int = -1, prepend: Any = NO_VALUE, append: Any = NO_VALUE) -> Result:
    """`numpy.diff`."""
    name = "diff"
    data: Any = operand(name, a)
    times = integer(name, "n", n)
    if times == 0:
        return as_ours(data)
    if times < 0 or not data.ndim:
        raise ValueError(f"{name}: it needs n >= 0 and an axis, not n={times} and shape {shape_of(data)}")
    axis = axis_of(name, axis, data.ndim)
    if prepend is not NO_VALUE or append is not NO_VALUE:
        one = [1 if k == axis else length for k, length in enumerate(data.shape)]
        parts: list[Any] = [operand(name, x) for x in (prepend, data, append) if x is not NO_VALUE]
        data = joined(name, [x if x.ndim else broadcast_to(x, one) for x in parts], axis)
    difference = ufuncs.not_equal if data.dtype.kind == "b" else ufuncs.subtract
    for _ in range(min(times, data.shape[axis] + 1)):  # an empty axis stays empty
        data = difference(*neighbours(name, data, axis))
    return data


@operation
def ediff1d(ary: Data, to_end: Data | None = None, to_begin: Data | None = None) -> Result:
    """`numpy.ediff1d`.

    >>> np.ediff1d(clo.asarray([[1, 2], [4, 8]]), to_begin=0)
    Array([0, 1, 2, 4])
    """
    name = "ediff1d"
    data = flattened(name, operand(name, ary))
    if data.dtype.kind == "b":
        raise TypeError(f"{name}: bools cannot be subtracted")
    ends = {}
    for what, given in (("to_begin", to_begin), ("to_end", to_end)):
        if given is not None:
            end = ends[what] = flattened(name, operand(name, given))
            if not np.can_cast(end.dtype, data.dtype, "same_kind"):
                raise TypeError(f"{name}: {what} is {end.dtype}, which cannot be cast to {data.dtype}")
    if not ends:
        return ufuncs.subtract(*neighbours(name, data, 0))
    start = ends["to_begin"].size if "to_begin" in ends else 0
    stop, length = start + max(data.size - 1, 0), max(data.size - 1, 0) + sum(x.size for x in ends.values())
    result = empty_beside(name, Layout.contiguous((length,), data.dtype), [data, *ends.values()])
    ufuncs.subtract(*neighbours(name, data, 0), out=sliced(name, result, 0, slice(start, stop)))
    for what, end in ends.items():
        assign(name, sliced(name, result, 0, slice(start) if what == "to_begin" else slice(stop, None)), end)
    return result


@operation_of_floats
def trapezoid(y: Data, x: Data | None = None, dx: Data = 1.0, axis: int = -1) -> Result:
    """`numpy.trapezoid`, as one reduction. As there, neighbours are added in their own dtype.

    >>> float(np.trapezoid(clo.asarray([1, 2, 4]), [0, 1, 3]))
    7.5
    """
    name, steps = "trapezoid", Steps("trapezoid")
    data, given = operand(name, y), integer(name, "axis", axis)
    along = axis_of(name, given, data.ndim)
    heights = steps(ufuncs.add, *map(steps.term, neighbours(name, data, along)))
    if x is None:
        widths = steps.value(dx)
    else:
        places = operand(name, x)
        if not places.ndim:
            raise ValueError(f"{name}: x must have an axis; give a single spacing as dx")
        if places.ndim == 1:
            places = viewed(name, places, lambda v: v[(slice(None), *[None] * (data.ndim - 1 - along))])
            own = 0
        else:
            own = axis_of(name, given, places.ndim)
        difference = ufuncs.not_equal if places.dtype.kind == "b" else ufuncs.subtract
        widths = steps(difference, *map(steps.term, neighbours(name, places, own)))
    areas = steps(ufuncs.multiply, widths, heights)
    return total_of(
        steps, steps(ufuncs.divide, areas, constant(2, np.result_type(areas.dtype, 1.0))), "sum", given
    )


def neighbours(name: str, data: Operand, axis: int) -> tuple[Any, Any]:
    """All elements but the first, and those before them."""
    return sliced(name, data, axis, slice(1, None)), sliced(name, data, axis, slice(-1))
