"""Padding."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import axis_of, is_one_of, shape_of
from clarray_ops.arguments.methods import SCIPY_MODES, numpy_mode
from clarray_ops.core.borders import seen_at
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.operands import Data, Operand, operand
from clarray_ops.dispatch.views import sliced, viewed
from clarray_ops.errors import named, naming_errors, shown
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.creation import empty_like
from clarray_ops.ops.positions import gather

MODES = ("constant", "empty", "edge", "reflect", "symmetric", "wrap")
OTHER_MODES = ("linear_ramp", "maximum", "mean", "median", "minimum")


@named
def pad(array: Data, pad_width: Any, mode: Any = "constant", **kwargs: Any) -> Any:
    """`numpy.pad`. The modes constant, empty, edge, reflect, symmetric and wrap run on the device.

    It also takes SciPy's "mirror" for reflect, and "nearest" for edge.

    >>> clo.pad(clo.asarray([1, 2, 3]), (5, 1), "reflect")
    Array([2, 1, 2, 3, 2, 1, 2, 3, 2])
    """
    name = "pad"
    data, typed, mode = operand(name, array), mode, numpy_mode(mode)
    if callable(mode) or is_one_of(mode, *OTHER_MODES) or is_one_of(kwargs.get("reflect_type"), "odd"):
        what = "padding by a function" if callable(mode) else f"pad with mode={shown(typed)} and its options"
        return by_numpy(name, np.pad, (data, pad_width, mode), kwargs, what)
    if not is_one_of(mode, *MODES):
        known = ", ".join(map(repr, (*MODES, *SCIPY_MODES, *OTHER_MODES)))
        raise ValueError(f"{name}: mode must be one of {known}, not {shown(mode)}")
    option = {"constant": "constant_values", "reflect": "reflect_type", "symmetric": "reflect_type"}.get(mode)
    if others := kwargs.keys() - {option}:
        raise ValueError(f"{name}: mode {typed!r} does not take {', '.join(sorted(others))}")
    shape, widths = shape_of(data), _widths(name, pad_width, data.ndim)
    fills = _pairs(name, "constant_values", kwargs.get("constant_values", 0), data.ndim)
    for axis, (n, pair) in enumerate(zip(shape, widths, strict=True)):
        if n == 0 and any(pair) and mode not in ("constant", "empty"):
            raise ValueError(f"{name}: axis {axis} is empty, so mode {typed!r} has nothing to extend it with")

    result = empty_like(data, order="A", shape=[n + sum(pair) for n, pair in zip(shape, widths, strict=True)])
    inside = [slice(before, before + n) for n, (before, _) in zip(shape, widths, strict=True)]

    def region(done: int) -> Operand:
        """With the margins of the first axes, but not of the others."""
        found: Operand = viewed(name, result, lambda x: x[(*[slice(None)] * done, *inside[done:], ...)])
        return found

    assign(name, region(0), data)
    for axis, (n, (before, after)) in enumerate(zip(shape, widths, strict=True)):
        for side, (first, end) in enumerate([(-before, 0), (n, n + after)]):
            if first == end or mode == "empty":
                continue
            margin = sliced(name, region(axis + 1), axis, slice(before + first, before + end))
            if mode == "constant":
                assign(name, margin, fills[axis, side])
            else:
                _fill(name, margin, region(axis), axis, seen_at(np.arange(first, end), n, mode))
    return result


def _fill(name: str, margin: Operand, inside: Operand, axis: int, sources: NDArray[Any]) -> None:
    """From a view, unless the margin is so wide that it turns or wraps."""
    steps = set(np.diff(sources).tolist())
    if not any(steps <= {step} for step in (0, 1, -1)):
        assign(name, margin, gather(name, inside, sources, (axis,), axis, None))
        return
    stretch = sliced(name, inside, axis, slice(sources.min(), sources.max() + 1))
    assign(name, margin, sliced(name, stretch, axis, slice(None, None, -1)) if -1 in steps else stretch)


def _widths(name: str, given: Any, ndim: int) -> list[list[int]]:
    if isinstance(given, dict):
        with naming_errors(name):
            by_axis = {axis_of(name, axis, ndim): np.broadcast_to(pair, 2) for axis, pair in given.items()}
        given = [by_axis.get(axis, (0, 0)) for axis in range(ndim)]
    widths = _pairs(name, "pad_width", given, ndim)
    if widths.dtype.kind not in "iu":
        raise TypeError(f"{name}: pad_width must hold integers, not {shown(given)}")
    if (widths < 0).any() or (not ndim and np.any(np.less(on_host(name, given), 0))):
        raise ValueError(f"{name}: pad_width must not be negative, but is {shown(given)}")
    found: list[list[int]] = widths.tolist()
    return found


def _pairs(name: str, what: str, given: Any, ndim: int) -> NDArray[Any]:
    try:
        return np.broadcast_to(on_host(name, given), (ndim, 2))
    except ValueError:
        raise ValueError(
            f"{name}: {what}={shown(given)} does not give a pair for each of {ndim} axes"
        ) from None
