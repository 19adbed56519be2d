"""Medians and quantiles: a formula of a few sorted values. A NaN gives NaN, unless it is skipped."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Ints, Shape, check_out, shape_of, supported_dtype
from clarray_ops.arguments.complex_parts import joined, parts
from clarray_ops.arguments.formulas import Term, constant
from clarray_ops.arguments.quantiles import DISCRETE, in_precision, neighbours_of
from clarray_ops.arguments.reductions import reduced_axes, reduced_shape
from clarray_ops.core.elements import FLOAT64, bits_of, held_as
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.operands import Data, Operand, Out, operand, output
from clarray_ops.dispatch.reductions import average
from clarray_ops.errors import shown
from clarray_ops.hints import Function, P, R, Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.ordered_slices import MOST_PICKED_SHARES, ordered_slices
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.universal import Steps

_HALF = np.array(0.5, np.float32)


def _operation_of_shares(function: Callable[P, R]) -> Function[P, R]:
    """An ndarray of shares, such as all 101 percentiles, seldom changes, and its places are slow to find."""
    return operation(function, constant_size=MOST_PICKED_SHARES)


@operation
def median(
    a: Data, axis: Ints | None = None, out: Out = None, overwrite_input: bool = False, keepdims: bool = False
) -> Result:
    """`numpy.median`. The input is never overwritten, and the mean of the middle two never overflows.

    >>> clo.median(clo.asarray([[1, 9, 4], [8, 2, 6]]), axis=0)
    Array([4.5, 5.5, 5. ])
    """
    return _median("median", a, axis, out, keepdims, skips_nans=False)


@operation
def nanmedian(
    a: Data, axis: Ints | None = None, out: Out = None, overwrite_input: bool = False, keepdims: bool = False
) -> Result:
    """`numpy.nanmedian`, as `median` of each slice's numbers. One without any gives NaN, and no warning.

    >>> np.nanmedian(clo.asarray([[1, np.nan, 4], [np.nan, np.nan, np.nan]]), axis=1)
    Array([2.5, nan])
    """
    return _median("nanmedian", a, axis, out, keepdims, skips_nans=True)


@_operation_of_shares
def quantile(
    a: Data, q: Data, axis: Ints | None = None, out: Out = None, overwrite_input: bool = False,
    method: str = "linear", keepdims: bool = False, *, weights: Data | None = None,
) -> Result:  # fmt: skip
    """`numpy.quantile`, with all its methods. It waits for a `q` on a device. Weights take the fallback.

    Unlike in NumPy, an infinite neighbour counts only if it has a weight, and no gap overflows.

    >>> clo.quantile(clo.asarray([0, 10, 20, 30]), [0.25, 0.9])
    Array([ 7.5, 27. ])
    >>> clo.quantile(clo.asarray([7, np.inf, 1]), [0.5, 0.75, 1])
    Array([ 7., inf, inf])
    """
    return _quantiles(np.quantile, 1, a, q, axis, out, method, keepdims, weights)


@_operation_of_shares
def percentile(
    a: Data, q: Data, axis: Ints | None = None, out: Out = None, overwrite_input: bool = False,
    method: str = "linear", keepdims: bool = False, *, weights: Data | None = None,
) -> Result:  # fmt: skip
    """`numpy.percentile`."""
    return _quantiles(np.percentile, 100, a, q, axis, out, method, keepdims, weights)


@_operation_of_shares
def nanquantile(
    a: Data, q: Data, axis: Ints | None = None, out: Out = None, overwrite_input: bool = False,
    method: str = "linear", keepdims: bool = False, *, weights: Data | None = None,
) -> Result:  # fmt: skip
    """`numpy.nanquantile`, as `quantile` of each slice's numbers. One without any gives NaN, and no warning.

    >>> np.nanquantile(clo.asarray([0, np.nan, 10, 20, 30]), [0.25, 0.9])
    Array([ 7.5, 27. ])
    """
    return _quantiles(np.nanquantile, 1, a, q, axis, out, method, keepdims, weights)


@_operation_of_shares
def nanpercentile(
    a: Data, q: Data, axis: Ints | None = None, out: Out = None, overwrite_input: bool = False,
    method: str = "linear", keepdims: bool = False, *, weights: Data | None = None,
) -> Result:  # fmt: skip
    """`numpy.nanpercentile`."""
    return _quantiles(np.nanpercentile, 100, a, q, axis, out, method, keepdims, weights)


def _median(name: str, a: Data, axis: Any, out: Out, keepdims: Any, *, skips_nans: bool) -> Any:
    data, target = operand(name, a), output(name, out)
    axes, shape = _reduced(name, data, axis, keepdims)
    dtype = data.dtype if data.dtype.kind in "fc" else FLOAT64
    check_out(name, target, shape, None)
    if not data.size:
        return average(name, "mean", data, axes, None, target, 0, bool(keepdims), True)
    slices, steps = ordered_slices(name, data, axes, shape, _HALF, skips_nans), Steps(name)
    is_odd = slices.length % 2 == 1 and not slices.skips_nans
    middle = slices.at(lambda _, count: [(count - 1) >> 1] if is_odd else [(count - 1) >> 1, count >> 1])
    terms = [steps.term(x, held_as(dtype)) for x in middle]
    return slices.finish(steps, (terms[0] if is_odd else _halfway(steps, *terms)).cast(dtype), target)


def _quantiles(
    function: Callable[..., Any], whole: int, a: Data, q: Any, axis: Any, out: Out, method: Any,
    keepdims: Any, weights: Data | None,
) -> Any:  # fmt: skip
    name, skips_nans = function.__name__, function in (np.nanquantile, np.nanpercentile)
    data, target = operand(name, a), output(name, out)
    if weights is not None:
        keywords = {"out": target, "method": method, "keepdims": keepdims, "weights": operand(name, weights)}
        return by_numpy(name, function, (data, q, on_host(name, axis)), keywords, f"{name} with weights")
    if not isinstance(method, str):
        raise ValueError(f"{name}: method must be a name such as 'linear', not {shown(method)}")
    q = q if type(q) in (int, float) else values_of(name, operand(name, q))
    if np.iscomplexobj(q):
        raise TypeError(f"{name}: q must be real, not {shown(q)}")
    # NumPy checks q, the method and the dtype, and gives the result's.
    dtype = supported_dtype(name, function(np.zeros(1, data.dtype), q, method=method).dtype)
    given = np.asarray(q if whole == 1 else np.divide(q, whole))
    axes, shape = _reduced(name, data, axis, keepdims)
    if skips_nans and not data.size:  # NumPy's result then lacks the axes of q
        return _median(name, data, axes, target, keepdims, skips_nans=True)
    check_out(name, target, given.shape + shape, None if skips_nans else dtype)
    length = math.prod([int(data.shape[k]) for k in axes])
    if not length:
        raise IndexError(f"{name}: axes {axes} of shape {shape_of(data)} have no elements")

    slices = ordered_slices(name, data, axes, shape, in_precision(given, length), skips_nans)
    is_one = method in DISCRETE or dtype.kind != "f" or (method == "linear" and given.dtype.kind != "f")
    steps = Steps(name)
    beside = slices.at(lambda shares, count: neighbours_of(method, shares, count)[: 1 if is_one else 2])
    if is_one:
        return slices.finish(steps, steps.term(beside[0], dtype), target)
    low, high = map(steps.term, beside)
    weighing = slices.terms(steps, functools.partial(_weighing, method, dtype))
    return slices.finish(steps, _between(steps, low, high, *weighing), target)


def _weighing(method: str, dtype: DType, shares: NDArray[Any], count: Any) -> list[Any]:
    """A quantile counts from the nearer of its neighbours, so that the ends are exact."""
    beside = neighbours_of(method, shares, count)
    upper = beside.part >= 0.5
    return [upper, (beside.part - upper).astype(dtype), beside.on_one]


def _between(steps: Steps, low: Term, high: Term, upper: Term, share: Term, on_one: Term) -> Term:
    dtype = share.dtype
    exact = bits_of(low.dtype) if low.dtype.kind == "i" else low.dtype  # a signed difference may overflow
    gap = steps(u.subtract, high.cast(exact), low.cast(exact)).cast(dtype)
    nearer = chosen(upper, high, low).cast(dtype)
    between = steps(u.add, nearer, steps(u.multiply, gap, share))
    if low.dtype.kind != "f":
        return between
    far = _between_far(steps, low.cast(dtype), high.cast(dtype), nearer, share, on_one)
    return chosen(steps(u.isfinite, gap), between, far)


def _between_far(steps: Steps, low: Term, high: Term, nearer: Term, share: Term, on_one: Term) -> Term:
    """Where the gap is not finite. Half of it is, unless a neighbour is infinite."""
    half_gap = steps(u.subtract, _half(steps, high), _half(steps, low))
    halved = steps(u.add, _half(steps, nearer), steps(u.multiply, half_gap, share))
    infinite = chosen(on_one, nearer, steps(u.add, low, high))
    return chosen(steps(u.isfinite, half_gap), steps(u.add, halved, halved), infinite)


def _halfway(steps: Steps, low: Term, high: Term) -> Term:
    """Halving first could lose a subnormal, and adding first could overflow."""
    if low.dtype.kind == "c":  # part by part, or an infinite one would make the other NaN
        return joined(*(_halfway(steps, *pair) for pair in zip(parts(low), parts(high), strict=True)))
    both = steps(u.add, low, high)
    halves = steps(u.add, _half(steps, low), _half(steps, high))
    return chosen(steps(u.isfinite, both), _half(steps, both), halves)


def _half(steps: Steps, x: Term) -> Term:
    return steps(u.multiply, x, constant(0.5, x.dtype))


def _reduced(name: str, data: Operand, axis: Any, keepdims: Any) -> tuple[Shape, Shape]:
    """The axes, and the shape without them."""
    axes = reduced_axes(name, shape_of(data), axis, scalar_has_axis=False)
    return axes, reduced_shape(name, shape_of(data), axes, bool(keepdims))
