"""Evenly spaced numbers. The host finds the first and the step as NumPy does; the device does the rest."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clarray_ops.arguments.common import axis_of, integer, new_shape, number, shape_of, supported_dtype
from clarray_ops.arguments.formulas import POSITION
from clarray_ops.core.elements import FLOAT16, FLOAT32
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside, empty_on
from clarray_ops.dispatch.config import DeviceLike
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.operands import Data, is_on_host, operand
from clarray_ops.dispatch.staging import WEAK
from clarray_ops.errors import ZeroStepError, named, naming_errors
from clarray_ops.hints import Array
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.shapes import moveaxis
from clarray_ops.ops.universal import Steps


@named
def arange(
    start: Any = None, stop: Any = None, step: Any = 1, dtype: DTypeLike | None = None, *,
    device: DeviceLike | None = None,
) -> Array:  # fmt: skip
    """`numpy.arange`.

    >>> clo.arange(2, 11, 3)
    Array([2, 5, 8])
    """
    name = "arange"
    given = [
        *((0, start) if stop is None else (0 if start is None else start, stop)),
        1 if step is None else step,
    ]
    start, stop, step = (x[()] if isinstance(x, np.ndarray) else x for x in on_host(name, given))
    for what, value in zip(("start", "stop", "step"), (start, stop, step), strict=True):
        number(name, what, value)
    inferred = np.result_type(np.intp, *(np.asarray(x).dtype for x in (start, stop, step)))
    kind = supported_dtype(name, inferred if dtype is None else dtype)
    count = _count(name, start, stop, step)
    if kind.kind == "b" and count > 2:
        raise TypeError(f"{name}: a range of bools has at most 2 elements, not {count}")
    with naming_errors(name):
        head = np.array(
            [x.item() if isinstance(x, np.generic) else x for x in (start, start + step)][:count], kind
        )

    result = _new(name, Layout.contiguous((count,), kind), given, device)
    if count:
        steps, work = Steps(name), FLOAT32 if kind == FLOAT16 else kind
        first, second = head[0].astype(work), head[-1].astype(work)
        with np.errstate(all="ignore"):
            delta = second if kind.kind == "b" else second - first
        later = steps(u.add, steps.term(first), steps(u.multiply, POSITION.cast(work), steps.term(delta)))
        early = chosen(POSITION, steps.term(second), steps.term(first))
        steps.run(chosen(steps(u.less, POSITION, 2), early, later), result)
    return result


@named
def linspace(
    start: Data, stop: Data, num: int = 50, endpoint: bool = True, retstep: bool = False,
    dtype: DTypeLike | None = None, axis: int = 0, *, device: DeviceLike | None = None,
) -> Array | Any:  # fmt: skip
    """`numpy.linspace`. It waits for ends that are on a device, and gives the step on the host.

    The ends may be further apart than the largest float.

    >>> clo.linspace(0, 1, 5)
    Array([0.  , 0.25, 0.5 , 0.75, 1.  ])
    """
    name, count = "linspace", integer("linspace", "num", num)
    if count < 0:
        raise ValueError(f"{name}: num must not be negative, but is {count}")
    ends = [x if type(x) in WEAK else values_of(name, operand(name, x)) for x in (start, stop)]
    work, intervals = np.result_type(*ends, 1.0), count - bool(endpoint)
    kind = work if dtype is None else supported_dtype(name, dtype)
    with naming_errors(name):
        first, last = (np.asarray(x, work) for x in ends)
        factor = _shrinking(first, last)
        origin = first if factor is None else first / factor
        delta = (last if factor is None else last / factor) - origin
    step = delta / intervals if intervals > 0 else math.nan
    shape = new_shape(name, (count, *shape_of(delta)))
    axis = axis_of(name, axis, len(shape))

    steps = Steps(name)
    index = POSITION if delta.size <= 1 else steps(u.floor_divide, POSITION, delta.size)
    term = index.cast(work)
    if intervals > 0 and np.all(step != 0):
        term = steps(u.multiply, term, steps.term(step))
    else:  # a step that is too small for the dtype, or none
        term = steps(u.multiply, steps(u.divide, term, max(intervals, 1)), steps.term(delta))
    term = steps(u.add, term, steps.term(origin))
    if factor is not None:
        term = steps(u.multiply, term, steps.term(factor))
        with np.errstate(over="ignore"):
            step = step * factor
    if endpoint and count > 1:
        term = chosen(steps(u.equal, index, count - 1), steps.term(last), term)
    result = _new(name, Layout.contiguous(shape, kind), [start, stop], device)
    steps.run(steps(u.floor, term) if kind.kind in "iu" else term, result)
    result = moveaxis(result, 0, axis) if axis else result
    return (result, step) if retstep else result


def _shrinking(first: NDArray[Any], last: NDArray[Any]) -> NDArray[Any] | None:
    """What to divide the ends by, if the difference of any two overflows."""
    with np.errstate(all="ignore"):
        are_far = np.isfinite(first) & np.isfinite(last) & ~np.isfinite(last - first)
    return np.where(are_far, 2, 1).astype(first.dtype) if are_far.any() else None


def _count(name: str, start: Any, stop: Any, step: Any) -> int:
    if step == 0:
        raise ZeroStepError(f"{name}: step must not be zero")
    span = stop - start
    quotient = complex(span / step)
    parts = [quotient.real, quotient.imag] if np.iscomplexobj(span / step) else [quotient.real]
    if not all(map(math.isfinite, parts)):
        raise ValueError(f"{name}: the length from {start} to {stop} in steps of {step} is not finite")
    if quotient == 0 and span != 0:  # the quotient has vanished, but not its sign
        return int(math.copysign(1, quotient.real) > 0)
    return max(0, min(map(math.ceil, parts)))


def _new(name: str, layout: Layout, given: list[Any], device: DeviceLike | None) -> Any:
    """With the arguments that are on a device, if any are."""
    arrays = [x for x in (operand(name, x) for x in given if type(x) not in WEAK) if not is_on_host(x)]
    return empty_beside(name, layout, arrays) if arrays and device is None else empty_on(name, layout, device)
