"""`ufunc.reduceat`."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import (
    DType,
    axes_of,
    check_out,
    drops_imaginary,
    shape_of,
    supported_dtype,
    warn_of_discard,
)
from clarray_ops.arguments.formulas import Rule, Term, input_term
from clarray_ops.arguments.segments import LONGEST_ORDERED_SEGMENT, Fold, Segments
from clarray_ops.core.elements import FLOAT16, FLOAT32
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.device import checked_value, values_of
from clarray_ops.dispatch.operands import Operand, Out, operand, output
from clarray_ops.dispatch.reductions import total
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.copies import converted
from clarray_ops.ops.folding import reducing_dtypes, total_in_any_order
from clarray_ops.ops.positions import INT64, gather
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.scans import diff
from clarray_ops.ops.universal import Steps
from clarray_ops.primitives.segment import ReduceSegments

_IN_FLOAT32 = (np.add, np.subtract, np.multiply, np.divide)  # NumPy folds float16 so, and rounds once
_OUT_OF_RANGE = np.iinfo(INT64).max  # in place of a segment's length


def reduce_at(
    name: str, function: np.ufunc, rule: Rule, array: Any, indices: Any, axis: Any, dtype: Any, out: Out
) -> Any:
    data, starts, target = operand(name, array), _starts(name, indices), output(name, out)
    if not data.ndim:
        raise TypeError(f"{name}: cannot reduceat on a scalar")
    axes = axes_of(name, "axis", range(data.ndim) if axis is None else axis, data.ndim)
    if len(axes) != 1:
        raise ValueError(f"{name}: it runs along one axis, not along axis={axis}")
    (axis,), lengths = axes, shape_of(data)
    longest = _longest(name, starts, lengths[axis])
    loop = _loop(name, function, data, dtype, target)
    shape = (*lengths[:axis], int(starts.size), *lengths[axis + 1 :])
    check_out(name, target, shape, None)
    if drops_imaginary(data.dtype, loop) or (target is not None and drops_imaginary(loop, target.dtype)):
        warn_of_discard(name)
    if function is np.power and loop.kind == "i" and 0 not in shape:
        _refuse_negative(name, converted(name, data, loop, "K", copy=False), starts, axis)

    running = FLOAT32 if loop == FLOAT16 and function in _IN_FLOAT32 else loop
    step = Term(rule, running, (input_term(0, running), input_term(1, data.dtype).cast(loop).cast(running)))
    fold = Fold(function, step, total_in_any_order(name, rule, running, input_term(0, data.dtype).cast(loop)))
    request = Segments(name, shape, loop, axis, fold, longest > LONGEST_ORDERED_SEGMENT + 1)
    return bind(ReduceSegments(request), data, starts, out=target)


def _starts(name: str, indices: Any) -> Any:
    """As contiguous int64."""
    starts = operand(name, indices, INT64)
    if starts.ndim != 1:
        raise ValueError(f"{name}: the indices must have one axis, not shape {shape_of(starts)}")
    if not np.can_cast(starts.dtype, INT64):
        raise TypeError(f"{name}: indices of dtype {starts.dtype} cannot be cast safely to int64")
    if isinstance(starts, np.ndarray):
        return np.ascontiguousarray(starts, INT64)
    return converted(name, starts, INT64, "C", copy=False)


def _longest(name: str, starts: Operand, length: int) -> int:
    """Of the segments; under `explain`, a bound. It waits to check starts that are on a device."""
    if not starts.size:
        return 0
    if isinstance(starts, np.ndarray):
        is_valid = starts.min() >= 0 and starts.max() < length
        found = np.diff(starts).max(initial=length - starts[-1]) if is_valid else _OUT_OF_RANGE
    else:
        found = checked_value(name, call(_LONGEST, (name, starts, length)))
    if found == _OUT_OF_RANGE:
        values = values_of(name, starts)
        wrong = values[(values < 0) | (values >= length)][0]
        raise IndexError(f"{name}: index {wrong} is out of bounds for an axis of length {length}")
    return length if found is None else int(found)


def _longest_on_device(name: str, starts: Operand, length: int) -> Any:
    steps, lengths = Steps(name), diff(starts, append=length)
    start, end = steps.term(starts), steps.term(length, INT64)
    is_valid = steps(u.logical_and, steps(u.greater_equal, start, 0), steps(u.less, start, end))
    return total(
        name, "max", steps.run(chosen(is_valid, steps.term(lengths), steps.term(_OUT_OF_RANGE, INT64)))
    )


_LONGEST = Operation("reduceat", _longest_on_device)


def _loop(name: str, function: np.ufunc, data: Operand, dtype: Any, out: Operand | None) -> DType:
    found = reducing_dtypes(name, function, data, dtype, out)
    if len(set(found)) > 1:
        raise TypeError(f"{name}: its loop for {data.dtype} takes {found[0]} and {found[1]} to {found[2]}")
    return supported_dtype(name, found[0])


def _refuse_negative(name: str, data: Operand, starts: Operand, axis: int) -> None:
    """Every value of a segment but its first is an exponent. It waits."""
    negative: Any = u.less(data, 0)
    counts = u.subtract(u.add.reduceat(negative, starts, axis), gather(name, negative, starts, (axis,), axis))
    if checked_value(name, total(name, "max", counts)):
        raise ValueError(f"{name}: integers to negative integer powers are not allowed")
