"""Repeating and shifting an array's elements."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from clarray_ops.arguments.common import Ints, Shape, axis_of, integers, shape_of
from clarray_ops.arguments.common import new_shape as checked_shape
from clarray_ops.arguments.formulas import Run
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.operands import Data, Operand, operand
from clarray_ops.dispatch.reductions import scan, total
from clarray_ops.dispatch.views import sliced, viewed
from clarray_ops.errors import named, naming_errors
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops.assignment import assign, beside
from clarray_ops.ops.counting import tally
from clarray_ops.ops.creation import empty_like, zeros_like
from clarray_ops.ops.positions import INT64, gather, index_operand
from clarray_ops.ops.remapping import remapped
from clarray_ops.ops.shapes import flattened, reshape

MOST_REPEATS = 2**62  # a rough sum below it shows that the exact one does not wrap


@operation
def tile(A: Data, reps: Ints) -> Result:
    """`numpy.tile`.

    >>> clo.tile(clo.arange(2), 3)
    Array([0, 1, 0, 1, 0, 1])
    """
    data, counts = operand("tile", A), checked_shape("tile", on_host("tile", reps))
    rank = max(data.ndim, len(counts))
    shape, counts = ((1,) * (rank - len(x)) + x for x in (shape_of(data), counts))
    return _stretched("tile", data, [[(k, True), (n, False)] for k, n in zip(counts, shape, strict=True)])


@narrowed
@named
def repeat(a: Data, repeats: Data, axis: int | None = None) -> Result:
    """`numpy.repeat`. It waits for counts that are on a device.

    >>> clo.repeat(clo.asarray([7, 8, 9]), [2, 0, 1])
    Array([7, 7, 9])
    """
    name = "repeat"
    data, counts = operand(name, a), index_operand(name, repeats, INT64)
    data = flattened(name, data) if axis is None or not data.ndim else data
    axis = axis_of(name, 0 if axis is None else axis, data.ndim)
    if counts.dtype.kind not in "biu":
        raise TypeError(f"{name}: repeats need an integer dtype, not {counts.dtype}")
    if counts.shape not in ((), (1,), (data.shape[axis],)):
        raise ValueError(
            f"{name}: repeats have shape {shape_of(counts)}, but axis {axis} has length {data.shape[axis]}"
        )
    fewest = _on_host(name, "min", counts)
    if fewest < 0:
        raise ValueError(f"{name}: repeats must not be negative, but one is {fewest}")
    if _on_host(name, "sum", counts, np.float32) > MOST_REPEATS:
        raise ValueError(f"{name}: the repeats add up to more than {MOST_REPEATS}")
    count = _on_host(name, "sum", counts)
    if counts.size == 1:
        factors = [[(n, False), (count if k == axis else 1, True)] for k, n in enumerate(shape_of(data))]
        return _stretched(name, beside(name, data, [counts]), factors)
    # Result i comes from the element after those whose repeats end at or before i.
    ends = tally(name, scan(name, "sum", beside(name, counts, [data]), 0, np.intp, None), count)
    return gather(name, data, scan(name, "sum", ends, 0, None, None), (axis,), axis)


@operation
def roll(a: Data, shift: Ints, axis: Ints | None = None) -> Result:
    """`numpy.roll`.

    >>> clo.roll(clo.arange(5), 2)
    Array([3, 4, 0, 1, 2])
    """
    name = "roll"
    data, given = operand(name, a), integers(name, "shift", on_host(name, shift))
    if axis is None:
        return reshape(roll(flattened(name, data), given, 0), shape_of(data))
    axes, shifts = [axis_of(name, k, data.ndim) for k in integers(name, "axis", axis)], [0] * data.ndim
    with naming_errors(name):
        for step, k in np.broadcast(np.array(given, object), np.array(axes, int)):
            shifts[k] += step

    moves = [(k, n, step % n) for k, (n, step) in enumerate(zip(shape_of(data), shifts, strict=True)) if n]
    runs = {k: [Run(step, n - step, 1), Run(n - step, 0, 1)] for k, n, step in moves if step}
    return remapped(name, data, runs, "like", {})


def resize_flat(a: Data, new_shape: Ints) -> Any:
    """`numpy.resize`: the flat data, repeated to fill the shape. `clarray_ops.resize` interpolates."""
    name = "numpy.resize"
    flat, shape = flattened(name, operand(name, a)), checked_shape(name, on_host(name, new_shape))
    if not flat.size:
        return zeros_like(flat, shape=shape)
    result = empty_like(flat, order="C", shape=shape)
    whole, rest = divmod(math.prod(shape), flat.size)
    line, end = flattened(name, result), whole * flat.size
    assign(name, reshape(sliced(name, line, 0, slice(end)), (whole, flat.size)), flat)
    assign(name, sliced(name, line, 0, slice(end, None)), sliced(name, flat, 0, slice(rest)))
    return result


def _stretched(name: str, data: Operand, axes: list[list[tuple[int, bool]]]) -> Any:
    """One copy. An axis of the result is given as its factors, and whether each is a repetition."""
    shape: Shape = tuple([math.prod([n for n, _ in factors]) for factors in axes])
    result = empty_beside(name, Layout.contiguous(shape, data.dtype), [data])
    if result.size:
        factors = [factor for axis in axes for factor in axis if factor[0] > 1]
        source = reshape(data, [1 if repeats else n for n, repeats in factors])
        assign(name, reshape(result, [n for n, _ in factors]), source)
    return result


def _on_host(name: str, op: str, counts: Operand, dtype: Any = None) -> int:
    """Their sum, or their minimum with 0."""
    if isinstance(counts, np.ndarray):
        return int(np.min(counts, initial=0) if op == "min" else np.sum(counts, dtype=dtype))
    return int(values_of(name, total(name, op, counts, dtype=dtype, initial=0)))


def cycled(name: str, values: Operand, count: int) -> Any:
    """The first `count` in C order, repeated as often as that takes. A single one comes without axes."""
    if values.size == 1:
        return viewed(name, values, np.squeeze) if values.ndim else values
    line = flattened(name, values)
    if count <= line.size:
        return sliced(name, line, 0, slice(count))
    return np.resize(line, count) if isinstance(line, np.ndarray) else resize_flat(line, count)
