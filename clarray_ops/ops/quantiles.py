"""Medians and quantiles: a sort, and a formula of a few sorted values. A slice that has a NaN gives NaN."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from clarray_ops.arguments.common import Ints, Shape, check_out, shape_of, supported_dtype
from clarray_ops.arguments.complex_parts import joined, parts
from clarray_ops.arguments.formulas import Term, constant
from clarray_ops.arguments.quantiles import DISCRETE, neighbours_of
from clarray_ops.arguments.reductions import reduced_axes, reduced_shape
from clarray_ops.core.elements import FLOAT64, bits_of, held_as
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.operands import Data, Operand, Out, operand, output
from clarray_ops.dispatch.reductions import average
from clarray_ops.dispatch.views import sliced
from clarray_ops.errors import shown
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.positions import gather
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.shapes import reshape, with_axes_joined
from clarray_ops.ops.sorting import in_order
from clarray_ops.ops.universal import Steps


@operation
def median(
    a: Data, axis: Ints | None = None, out: Out = None, overwrite_input: bool = False, keepdims: bool = False
) -> Result:
    """`numpy.median`. The input is never overwritten, and the mean of the middle two never overflows.

    >>> clo.median(clo.asarray([[1, 9, 4], [8, 2, 6]]), axis=0)
    Array([4.5, 5.5, 5. ])
    """
    name = "median"
    data, target = operand(name, a), output(name, out)
    axes, shape = _reduced(name, data, axis, keepdims)
    dtype = data.dtype if data.dtype.kind in "fc" else FLOAT64
    check_out(name, target, shape, None)
    if not data.size:
        return average(name, "mean", data, axes, None, target, 0, bool(keepdims), True)
    lines, steps = _Sorted(name, data, axes, shape), Steps(name)
    middle = steps.term(lines.at(lines.count // 2), held_as(dtype))
    if lines.count % 2 == 0:
        lower = steps.term(lines.at(lines.count // 2 - 1), held_as(dtype))
        middle = _halfway(steps, lower, middle)
    return lines.finish(steps, middle.cast(dtype), target)


@operation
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


@operation
def percentile(
    a: Data, q: Data, axis: Ints | None = None, out: Out = None, overwrite_input: bool = False,
    method: str = "linear", keepdims: bool = False, *, weights: Data | None = None,
) -> Result:  # fmt: skip
    """`numpy.percentile`."""
    return _quantiles(np.percentile, 100, a, q, axis, out, method, keepdims, weights)


def _quantiles(
    function: Callable[..., Any], whole: int, a: Data, q: Any, axis: Any, out: Out, method: Any,
    keepdims: Any, weights: Data | None,
) -> Any:  # fmt: skip
    name = function.__name__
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
    shares = np.asarray(q if whole == 1 else np.divide(q, whole))
    axes, shape = _reduced(name, data, axis, keepdims)
    check_out(name, target, shares.shape + shape, dtype)
    lines, steps = _Sorted(name, data, axes, shape), Steps(name)
    if not lines.count:
        raise IndexError(f"{name}: axes {axes} of shape {shape_of(data)} have no elements")

    beside = neighbours_of(method, shares, lines.count)
    low = steps.term(lines.at(beside.first))
    if method in DISCRETE or dtype.kind != "f" or (method == "linear" and shares.dtype.kind != "f"):
        return lines.finish(steps, low.cast(dtype), target)
    high = steps.term(lines.at(beside.second))
    part, on_one = (x.reshape(x.shape + (1,) * len(shape)) for x in (beside.part, beside.on_one))
    exact = bits_of(data.dtype) if data.dtype.kind == "i" else data.dtype  # a signed difference may overflow
    gap = steps(u.subtract, high.cast(exact), low.cast(exact)).cast(dtype)
    # From the nearer of the two, so that the ends are exact.
    upper = part >= 0.5
    nearer = chosen(steps.term(upper), high, low).cast(dtype)
    share = steps.term(np.where(upper, part - 1, part).astype(dtype))
    between = steps(u.add, nearer, steps(u.multiply, gap, share))
    if data.dtype.kind == "f":
        far = _between_far(steps, low.cast(dtype), high.cast(dtype), nearer, share, steps.term(on_one))
        between = chosen(steps(u.isfinite, gap), between, far)
    return lines.finish(steps, between, target)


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


class _Sorted:
    """The slices of an array, each as a sorted line. `shape` has an element for each."""

    def __init__(self, name: str, data: Operand, axes: Shape, shape: Shape) -> None:
        lines = with_axes_joined(data, axes)
        self._name, self._shape, self._axis, self.count = name, shape, lines.ndim - 1, int(lines.shape[-1])
        self._lines = in_order(name, lines, self._axis)

    def at(self, places: Any) -> Any:
        if not np.ndim(places):
            return reshape(sliced(self._name, self._lines, self._axis, int(places)), self._shape)
        return reshape(gather(self._name, self._lines, places, (self._axis,), 0), places.shape + self._shape)

    def finish(self, steps: Steps, term: Term, out: Operand | None) -> Any:
        if self._lines.dtype.kind in "fc":
            last = steps.term(self.at(self.count - 1), term.dtype)
            term = chosen(steps(u.isnan, last), last, term)
        return steps.run(term, out, order="C")
