"""Derivatives by finite differences. Each axis is one formula, with its two ends."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, Ints, axes_of, real_dtype, shape_of
from clarray_ops.arguments.formulas import Term, constant
from clarray_ops.arguments.reductions import UINT64
from clarray_ops.core.elements import FLOAT32, FLOAT64
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import operation_of_floats
from clarray_ops.dispatch.operands import Data, Operand, operand
from clarray_ops.dispatch.precision import affordable
from clarray_ops.dispatch.reductions import total_of
from clarray_ops.dispatch.staging import WEAK
from clarray_ops.dispatch.views import sliced, viewed
from clarray_ops.errors import shown
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.checking import evaluated
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.scans import neighbours
from clarray_ops.ops.stretches import Stretches, order_like
from clarray_ops.ops.universal import Steps

FIRST, MIDDLE, LAST = range(3)  # the stretches of an axis


@operation_of_floats
def gradient(f: Data, *varargs: Data, axis: Ints | None = None, edge_order: int = 1) -> Any:
    """`numpy.gradient`. Integers are subtracted exactly, and float16 is computed in float32.

    >>> np.gradient(clo.asarray([200, 50, 10], "uint8"))
    Array([-150.,  -95.,  -40.])
    """
    name = "gradient"
    data = operand(name, f)
    axes = axes_of(name, "axis", range(data.ndim) if axis is None else axis, data.ndim)
    spacings = [x if type(x) in WEAK else operand(name, x) for x in varargs] or [1.0]
    if len(spacings) == 1 and not getattr(spacings[0], "ndim", 0):
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(
            f"{name}: it takes one scalar spacing or one for each of {len(axes)} axes, not {len(varargs)}"
        )
    if not isinstance(edge_order, int | float | np.number) or edge_order not in (1, 2):
        raise ValueError(f"{name}: edge_order must be 1 or 2, not {shown(edge_order)}")
    for k, spacing in zip(axes, spacings, strict=True):
        _check_axis(name, data, k, spacing, int(edge_order))
    results = [_along(name, data, k, x, int(edge_order)) for k, x in zip(axes, spacings, strict=True)]
    return results[0] if len(results) == 1 else tuple(results)


def _kind(spacing: Any) -> str:
    return str(np.dtype(type(spacing) if type(spacing) in WEAK else spacing.dtype).kind)


def _check_axis(name: str, data: Operand, axis: int, spacing: Any, edge_order: int) -> None:
    n, shape, kind = shape_of(data)[axis], () if type(spacing) in WEAK else shape_of(spacing), _kind(spacing)
    if shape not in ((), (n,)):
        raise ValueError(f"{name}: axis {axis} needs a scalar spacing or {n} coordinates, not shape {shape}")
    if n <= edge_order:
        raise ValueError(
            f"{name}: edge_order={edge_order} needs {edge_order + 1} elements, but axis {axis} has {n}"
        )
    if edge_order == 2 and type(spacing) in WEAK and not spacing:
        raise ZeroDivisionError(f"{name}: the spacing along axis {axis} is 0")
    if data.dtype.kind == "b" or (shape and kind == "b"):
        raise TypeError(f"{name}: bools cannot be subtracted")
    if kind == "c" and data.dtype.kind != "c":
        raise TypeError(f"{name}: the spacing is complex, but the data is {data.dtype}")


def _along(name: str, data: Operand, axis: int, spacing: Any, edge_order: int) -> Any:
    shape, dtype = shape_of(data), data.dtype if data.dtype.kind in "fc" else FLOAT64
    layout, n = order_like(name, data, dtype), shape[axis]
    if not data.size:
        return empty_beside(name, layout, [data, *[spacing] * (type(spacing) not in WEAK)])
    work = _work_dtype(name, data, spacing, dtype)
    unit = work if _kind(spacing) == "c" else real_dtype(work)
    is_even: Any = True
    if getattr(spacing, "ndim", 0):
        spacing, is_even = _gaps(name, spacing, unit)
    elif isinstance(spacing, np.ndarray) and spacing.dtype != unit:
        spacing = spacing.astype(unit)  # the device need not have its dtype

    steps, last = Stretches(name, shape, axis, (1, n - 2, 1)), n - 1 - edge_order
    lower, upper = steps.read(data, 0, 0, last), steps.read(data, edge_order, 2, n - 1)
    is_middle = steps.is_in(MIDDLE)
    if getattr(spacing, "ndim", 0):
        spacing = viewed(
            name, spacing, lambda x: x.reshape([-1 if k == axis else 1 for k in range(len(shape))])
        )
        gap = steps.read(spacing, 0, 0, last)
    else:
        gap = steps.term(spacing, unit)

    rise = _difference(steps, upper, lower, work)
    if edge_order == 2 or is_even is not True:
        centre = steps.read(data, 1, 1, n - 2)
    if edge_order == 2:
        early, late = _difference(steps, centre, lower, work), _difference(steps, upper, centre, work)
        is_first = steps.is_in(FIRST)
        near, far = chosen(is_first, early, late), chosen(is_first, late, early)
        near, far = steps(u.multiply, near, constant(1.5, unit)), steps(u.multiply, far, constant(0.5, unit))
        at_end = steps(u.subtract, near, far)
        rise = chosen(is_middle, rise, at_end)
    term = steps(u.divide, rise, chosen(is_middle, steps(u.add, gap, gap), gap))
    if is_even is not True:
        gaps = gap, steps.read(spacing, 1, 1, n - 2)
        uneven = _of_parabola(steps, (lower, centre, upper), gaps, work, edge_order)
        uneven = uneven if edge_order == 2 else chosen(is_middle, uneven, term)
        term = chosen(steps.term(is_even), term, uneven)
    return steps.result(term.cast(dtype), layout)


def _work_dtype(name: str, data: Operand, spacing: Any, dtype: DType) -> DType:
    """A wider spacing widens the arithmetic, as in NumPy, where the device has float64."""
    own = np.promote_types(dtype, FLOAT32)
    if type(spacing) in WEAK:
        return own
    theirs = FLOAT64 if spacing.ndim and spacing.dtype.kind in "iu" else spacing.dtype
    return affordable(name, np.promote_types(own, theirs), dtype, [data, spacing])


def _difference(steps: Steps, a: Term, b: Term, dtype: DType) -> Term:
    """Integers that `dtype` may not hold are subtracted first, as a distance and a sign."""
    if a.dtype.kind in "fc" or a.dtype.itemsize < real_dtype(dtype).itemsize:
        return steps(u.subtract, a.cast(dtype), b.cast(dtype))
    high, low = (steps(extreme, a, b).cast(UINT64) for extreme in (u.maximum, u.minimum))
    distance = steps(u.subtract, high, low).cast(dtype)
    return chosen(steps(u.less, a, b), steps(u.negative, distance), distance)


def _gaps(name: str, coordinates: Operand, dtype: DType) -> tuple[Any, Any]:
    """Those between neighbours, and whether all are equal. If the host knows that they are, just the one."""
    steps, is_whole = Steps(name), coordinates.dtype.kind in "iu"
    later, earlier = map(steps.term, neighbours(name, coordinates, 0))
    gaps = evaluated(
        steps, _difference(steps, later, earlier, dtype if is_whole else coordinates.dtype).cast(dtype)
    )
    if isinstance(gaps, np.ndarray):
        return (gaps[0, ...], True) if gaps.size == 1 or (gaps == gaps[0]).all() else (gaps, False)
    if gaps.size == 1:
        return gaps, True
    steps = Steps(name)
    return gaps, total_of(
        steps, steps(u.equal, steps.term(gaps), steps.term(sliced(name, gaps, 0, 0))), "all"
    )


def _of_parabola(
    steps: Stretches, values: tuple[Term, Term, Term], gaps: tuple[Term, Term], work: DType, edge_order: int
) -> Term:
    """The slope of the parabola through three values. No product of gaps is formed, which could underflow."""
    (lower, centre, upper), (before, after) = values, gaps
    span = steps(u.add, before, after)
    early, late = after, before
    if edge_order == 2:
        is_first, is_last = steps.is_in(FIRST), steps.is_in(LAST)
        early = chosen(is_first, steps(u.add, span, before), chosen(is_last, steps(u.negative, after), after))
        late = chosen(is_first, steps(u.negative, before), chosen(is_last, steps(u.add, span, after), before))
    early, late = steps(u.divide, early, before), steps(u.divide, late, after)
    scale = steps(u.reciprocal, span)
    weights = [
        steps(u.multiply, x, scale) for x in (steps(u.negative, early), steps(u.subtract, early, late), late)
    ]
    if centre.dtype.kind in "iu" and centre.dtype.itemsize == UINT64.itemsize:  # the weights add up to 0
        values = (
            _difference(steps, lower, centre, work),
            constant(0, work),
            _difference(steps, upper, centre, work),
        )
    first, second, third = (steps(u.multiply, w, x.cast(work)) for w, x in zip(weights, values, strict=True))
    return steps(u.add, steps(u.add, first, second), third)
