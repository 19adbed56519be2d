"""Medians and quantiles: a sort, and a formula of a few sorted values. A slice that has a NaN gives NaN."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from clarray_ops.arguments.common import Ints, Shape, check_out, shape_of, supported_dtype
from clarray_ops.arguments.formulas import Term
from clarray_ops.arguments.quantiles import DISCRETE, places_of
from clarray_ops.arguments.reductions import reduced_axes, reduced_shape
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.operands import Data, Operand, Out, operand, output
from clarray_ops.dispatch.reductions import average
from clarray_ops.dispatch.views import sliced
from clarray_ops.errors import named, shown
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.positions import gather
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.shapes import reshape, with_axes_joined
from clarray_ops.ops.sorting import in_order
from clarray_ops.ops.universal import Steps
from clarray_ops.plan.elements import FLOAT64, bits_of, held_as


@named
def median(
    a: Data, axis: Ints | None = None, out: Out = None, overwrite_input: bool = False, keepdims: bool = False
) -> Any:
    """`numpy.median`. The input is never overwritten.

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
        middle = steps(u.divide, steps(u.add, lower, middle), 2)
    return lines.finish(steps, middle.cast(dtype), target)


@named
def quantile(
    a: Data, q: Data, axis: Ints | None = None, out: Out = None, overwrite_input: bool = False,
    method: str = "linear", keepdims: bool = False, *, weights: Data | None = None,
) -> Any:  # fmt: skip
    """`numpy.quantile`, with all its methods. It waits for a `q` on a device. Weights take the fallback.

    >>> clo.quantile(clo.asarray([0, 10, 20, 30]), [0.25, 0.9])
    Array([ 7.5, 27. ])
    """
    return _quantiles(np.quantile, 1, a, q, axis, out, method, keepdims, weights)


@named
def percentile(
    a: Data, q: Data, axis: Ints | None = None, out: Out = None, overwrite_input: bool = False,
    method: str = "linear", keepdims: bool = False, *, weights: Data | None = None,
) -> Any:  # fmt: skip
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

    places = places_of(method, shares, lines.count)
    below = np.floor(places)
    first, second = (np.clip(below.astype(np.int64) + k, 0, lines.count - 1) for k in (0, 1))
    low = steps.term(lines.at(first))
    if method in DISCRETE or dtype.kind != "f" or (method == "linear" and shares.dtype.kind != "f"):
        return lines.finish(steps, low.cast(dtype), target)
    high = steps.term(lines.at(second))
    part = np.asarray(places - below).reshape(places.shape + (1,) * len(shape))
    exact = bits_of(data.dtype) if data.dtype.kind == "i" else data.dtype  # a signed difference may overflow
    gap = steps(u.subtract, high.cast(exact), low.cast(exact)).cast(dtype)
    # From the nearer of the two, so that the ends are exact.
    upper = part >= 0.5
    nearer = chosen(steps.term(upper), high, low).cast(dtype)
    share = steps.term(np.where(upper, part - 1, part).astype(dtype))
    return lines.finish(steps, steps(u.add, nearer, steps(u.multiply, gap, share)), target)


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
