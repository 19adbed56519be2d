"""Permutations, and choices among the slices of an array."""

from __future__ import annotations

import math
import operator
from collections.abc import MutableSequence, Sequence
from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.arguments.common import Shape, axis_of, check_real, integer, shape_of
from clarray_ops.arguments.random import INT64, UINT64, Ordering, check_bounds, result_shape
from clarray_ops.core.elements import FLOAT32, FLOAT64
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.explaining import ArraySpec, Placeholder
from clarray_ops.dispatch.formulas import Builder
from clarray_ops.dispatch.labelled import unlabelled
from clarray_ops.dispatch.operands import holds_device_array, is_on_host, is_scalar, operand, writable
from clarray_ops.dispatch.views import as_ours, sliced
from clarray_ops.errors import refuse_lazy, shown
from clarray_ops.ops import reductions, ufuncs
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.positions import gather
from clarray_ops.ops.scans import cumsum
from clarray_ops.ops.shapes import reshape
from clarray_ops.ops.sorting import in_order, searched, top_k
from clarray_ops.primitives.random import Order
from clarray_ops.random.draws import Draw, fill, finished, is_explained
from clarray_ops.random.integers import in_range, scaled
from clarray_ops.random.parameters import A_COUNT, cast, check, has_values
from clarray_ops.random.samples import sample

WEIGHT_BITS = 62  # after the point. Sums of such integers are exact, and so the same on every device
SPARSE_SHARE = 4  # up to one in so many of a population are chosen without a permutation of it all


def permutation(draw: Draw, x: Any, axis: Any) -> Any:
    if isinstance(x, int | np.integer) or (is_scalar(x) and x.dtype.kind in "iu"):
        return _order(draw, max(int(on_host(draw.name, x)), 0))
    data = _population(draw, x)
    axis = axis_of(draw.name, axis, data.ndim)
    return _taken(draw.name, data, _order(draw, int(data.shape[axis])), axis)


def shuffle(draw: Draw, x: Any, axis: Any) -> None:
    name, x = draw.name, unlabelled(x)
    if isinstance(x, np.ndarray | cla.Array | ArraySpec | Placeholder):
        target: Any = x if _is_not_numeric(x) else writable(name, x, "the array")
        if not target.ndim:
            raise TypeError(f"{name}: an array without axes cannot be shuffled")
        shuffled = permutation(draw, target, axis)
        if _is_not_numeric(x):
            np.copyto(target, shuffled)
        else:
            _copied(name, shuffled, target)
    elif not isinstance(x, MutableSequence):
        raise TypeError(f"{name}: x must be an array or a mutable sequence, not {type(x).__name__}")
    elif integer(name, "axis", axis):
        raise NotImplementedError(f"{name}: axis={axis} needs an array, not a {type(x).__name__}")
    else:
        items = list(x)
        for place, index in enumerate(values_of(name, _order(draw, len(items))).tolist()):
            x[place] = items[index]


def choice(draw: Draw, a: Any, size: Any, replace: bool, p: Any, axis: Any) -> Any:
    name = draw.name
    data = None if type(a) is int else _population(draw, a)
    if data is None or not data.ndim:
        data, count = None, _count(name, a if data is None else values_of(name, data).item())
    else:
        count = int(data.shape[axis := axis_of(name, axis, data.ndim)])
    shape = result_shape(name, size, INT64, None)
    wanted = math.prod(shape)
    if count <= 0 and wanted:
        raise ValueError(f"{name}: no samples can be taken from a population of {count}")
    if not replace and wanted > max(count, 0):
        raise ValueError(
            f"{name}: {wanted} samples without replacement are more than the population of {count}"
        )
    check_bounds(name, INT64, 0, count - 1)

    weights = None if p is None else _weights(draw, p, count)
    if not wanted or (replace and weights is None):
        chosen = in_range(draw, 0, count - 1, shape, INT64)
    elif replace:
        chosen = _weighted(draw, weights, shape)
    else:
        distinct = _distinct(draw, count, wanted) if weights is None else _raced(draw, weights, wanted)
        assign(name, chosen := draw.new(shape, INT64), reshape(distinct, shape))
    if data is None:
        return finished(chosen, size)
    return _taken(name, data, chosen, axis, scalar=size is None)


def _count(name: str, a: Any) -> int:
    try:
        return operator.index(a)
    except TypeError:
        raise ValueError(f"{name}: a must be an array or an integer, not {shown(a)}") from None


def _is_not_numeric(x: Any) -> bool:
    """Of an array on the host, which may be a column of pandas."""
    kind = getattr(getattr(x, "dtype", None), "kind", "f")
    return kind not in "biufc" and not isinstance(x, cla.Array)


def _population(draw: Draw, x: Any) -> Any:
    """Strings and objects stay on the host, as an ndarray."""
    refuse_lazy(draw.name, [x])
    is_listed = isinstance(x, Sequence) and not holds_device_array(x)
    data = np.asanyarray(x) if is_listed or x is None or _is_not_numeric(x) else x
    if not _is_not_numeric(data):
        draw.follow(data := operand(draw.name, data))
    return data


def _taken(name: str, data: Any, positions: Any, axis: int, scalar: bool = False) -> Any:
    if _is_not_numeric(data):
        taken = np.take(data, values_of(name, positions).ravel(), axis)
        taken = taken.reshape(data.shape[:axis] + shape_of(positions) + data.shape[axis + 1 :])
        return taken[()] if scalar else taken
    return gather(name, data, positions, (axis,), axis, scalar=scalar)


def _order(draw: Draw, count: int) -> Any:
    if count < 2:
        return in_range(draw, 0, 0, (count,), INT64)
    return fill(Order, Ordering(draw.name, (count,), INT64), draw.new((count,), INT64), *draw.key())


def _distinct(draw: Draw, count: int, wanted: int) -> Any:
    """The start of a permutation, or the first distinct values of draws with replacement."""
    name = draw.name
    if wanted * SPARSE_SHARE > count:
        return sliced(name, _order(draw, count), 0, slice(wanted))
    room = wanted + wanted // 3 + 16
    while True:
        drawn = in_range(draw, 0, count - 1, (room,), INT64)
        order = in_order(name, drawn, 0, positions=True)
        ordered = gather(name, drawn, order, (0,), 0)
        later, earlier = slice(1, None), slice(-1)
        is_repeated = ufuncs.equal(sliced(name, ordered, 0, later), sliced(name, ordered, 0, earlier))
        assign(name, sliced(name, order, 0, later), room, is_repeated)
        firsts = sliced(name, in_order(name, order, 0), 0, slice(wanted))
        if is_explained() or values_of(name, sliced(name, firsts, 0, -1)) < room:
            return gather(name, drawn, firsts, (0,), 0)


def _weights(draw: Draw, p: Any, count: int) -> Any:
    """Checked as NumPy checks them, and in float32 if that holds them. Integers can only be 0 or 1."""
    name = draw.name
    given: Any = as_ours(operand(name, p))
    check_real(name, "p", given)
    if shape_of(given) != (count,):
        error = ValueError if given.ndim else TypeError
        raise error(f"{name}: p has shape {shape_of(given)}, but the population has {count} elements")
    draw.follow(given)
    weights = cast(name, given, FLOAT64 if given.dtype == FLOAT64 else FLOAT32)
    check(name, "p", weights, A_COUNT)
    if has_values(weights):
        total = float(weights.sum(dtype=FLOAT64 if isinstance(weights, np.ndarray) else None))
        if not abs(total - 1) <= math.sqrt(np.finfo(given.dtype if given.dtype.kind == "f" else FLOAT64).eps):
            raise ValueError(f"{name}: the probabilities p do not sum to 1, but to {total}")
    return weights


def _uploaded(draw: Draw, x: Any) -> Any:
    """Where the result will be."""
    return _copied(draw.name, x, draw.new(shape_of(x), x.dtype)) if is_on_host(x) else x


def _copied(name: str, source: Any, target: Any) -> Any:
    """`assign`, without staging a call for the values of a small host array."""
    formula = Builder(name)
    return formula.run(formula.term(source), target)


def _weighted(draw: Draw, weights: Any, shape: Shape) -> Any:
    """Weights on the host are added up there, which needs neither a wait nor the device's float64."""
    name, unit = draw.name, 2.0**WEIGHT_BITS
    if isinstance(weights, np.ndarray):
        totals = np.cumsum((weights * unit).astype(UINT64))
        totals, total = _uploaded(draw, totals), int(totals[-1])
    else:
        totals = cumsum(cast(name, ufuncs.multiply(_uploaded(draw, weights), unit), UINT64))
        total = int(unit if is_explained() else values_of(name, sliced(name, totals, 0, -1)))
    return searched(name, totals, scaled(draw, 0, total - 1, shape, UINT64, 64), "right")


def _raced(draw: Draw, weights: Any, wanted: int) -> Any:
    """Each element waits for an exponential time whose rate is its weight. They are taken as they arrive."""
    name, weights = draw.name, _uploaded(draw, weights)
    is_possible = ufuncs.greater(weights, 0)
    if not is_explained() and (possible := int(reductions.reduce_sum(is_possible))) < wanted:
        raise ValueError(f"{name}: p has only {possible} entries that are not zero, for {wanted} samples")
    unit = np.float64(2.0**-128)  # in which even a subnormal weight gives a speed above 0
    times = sample(draw, "exponential", np.float64(0), unit, shape_of(weights), FLOAT64)
    return top_k(ufuncs.divide(weights, times), wanted).indices
