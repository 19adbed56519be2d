"""Padding."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import axis_of, check_size, is_one_of, shape_of
from clarray_ops.arguments.formulas import Run
from clarray_ops.arguments.methods import SCIPY_MODES, numpy_mode
from clarray_ops.core.borders import PERIODIC, period, seen_at
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.operands import Data, Operand, exact_layout, operand
from clarray_ops.errors import naming_errors, shown
from clarray_ops.hints import Result
from clarray_ops.ops import margins
from clarray_ops.ops.assignment import as_assigned
from clarray_ops.ops.positions import gather
from clarray_ops.ops.remapping import remapped

STATISTICS = ("maximum", "mean", "median", "minimum")
# Each mode's keyword.
MODES = {
    "constant": "constant_values", "empty": None, "edge": None, "reflect": "reflect_type",
    "symmetric": "reflect_type", "wrap": None, "linear_ramp": "end_values",
    **dict.fromkeys(STATISTICS, "stat_length"),
}  # fmt: skip
MOST_PERIODS = 4  # margins of more than this many times an axis are gathered


@operation
def pad(array: Data, pad_width: Any, mode: Any = "constant", **kwargs: Any) -> Result:
    """`numpy.pad`. Only a function as the mode takes the fallback.

    It also takes SciPy's "mirror" for reflect, and "nearest" for edge.

    >>> clo.pad(clo.asarray([1, 2, 3]), (5, 1), "reflect")
    Array([2, 1, 2, 3, 2, 1, 2, 3, 2])
    >>> clo.pad(clo.asarray([1, 2, 7]), (1, 2), "mean", stat_length=2)
    Array([2, 1, 2, 7, 4, 4])
    """
    name = "pad"
    data, typed, mode = operand(name, array), mode, numpy_mode(mode)
    if callable(mode):
        return by_numpy(name, np.pad, (data, pad_width, mode), kwargs, "padding by a function")
    if not is_one_of(mode, *MODES):
        known = ", ".join(map(repr, (*MODES, *SCIPY_MODES)))
        raise ValueError(f"{name}: mode must be one of {known}, not {shown(mode)}")
    if others := kwargs.keys() - {MODES[mode]}:
        raise ValueError(f"{name}: mode {typed!r} does not take {', '.join(sorted(others))}")
    shape, widths = shape_of(data), _widths(name, pad_width, data.ndim)
    fills = _pairs(name, "constant_values", kwargs.get("constant_values", 0), data.ndim)
    for axis, (n, pair) in enumerate(zip(shape, widths, strict=True)):
        if n == 0 and any(pair) and mode not in ("constant", "empty"):
            raise ValueError(f"{name}: axis {axis} is empty, so mode {typed!r} has nothing to extend it with")

    check_size(name, tuple([n + sum(pair) for n, pair in zip(shape, widths, strict=True)]), data.dtype)
    order = exact_layout(name, data).order
    if mode == "linear_ramp":
        ends = _end_values(name, kwargs.get("end_values", 0), data)
        return margins.with_margins(name, data, widths, order, margins.ramps, ends)
    if mode in STATISTICS:
        lengths = _stat_lengths(name, kwargs.get("stat_length"), data, mode)
        return margins.with_margins(name, data, widths, order, partial(margins.statistics, mode), lengths)
    if is_one_of(kwargs.get("reflect_type"), "odd"):
        fill = partial(margins.odd_reflections, mode == "symmetric")
        return margins.with_margins(name, data, widths, order, fill, widths)

    runs, values = {}, {}
    for axis, (n, (before, after)) in enumerate(zip(shape, widths, strict=True)):
        if mode in PERIODIC and n > 1 and before + after > MOST_PERIODS * n:
            data = gather(name, data, seen_at(np.arange(-before, n + after), n, mode), (axis,), axis)
        elif before or after:
            runs[axis] = _runs(n, before, after, mode)
        for side, width in enumerate((before, after) if mode in ("constant", "empty") else ()):
            if width:
                values[axis, 2 * side] = as_assigned(name, fills[axis, side], data.dtype)
    return remapped(name, data, runs, order, values)


def _runs(n: int, before: int, after: int, mode: str) -> list[Run]:
    if mode not in PERIODIC or n == 1:
        return [Run(before, 0, 0), Run(n, 0, 1), Run(after, n - 1, 0)]
    runs, at, cycle = [], -before, period(n, mode)
    while at < n + after:
        phase = at % cycle
        length, start, step = (
            (n - phase, phase, 1) if phase < n else (cycle - phase, cycle - phase - (mode == "symmetric"), -1)
        )
        runs.append(Run(min(length, n + after - at), start, step))
        at += length
    return runs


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


def _end_values(name: str, given: Any, data: Operand) -> list[list[Any]]:
    """NumPy promotes with the dtype of one value or one pair, but takes any others as Python's numbers."""
    values = np.asarray(on_host(name, given))
    pairs = _pairs(name, "end_values", values, data.ndim)
    if pairs.size and (
        pairs.dtype.kind not in "biufc" or (pairs.dtype.kind == "c" and data.dtype.kind in "iu")
    ):
        raise TypeError(f"{name}: a ramp of {data.dtype} cannot end at end_values={shown(given)}")
    is_shared = values.ndim < 3 and values.size <= 2 and values.shape != (2, 1)
    return [list(pair) if is_shared else pair.tolist() for pair in pairs]


def _stat_lengths(name: str, given: Any, data: Operand, mode: str) -> list[list[int]]:
    if given is None or not data.size:
        return [[n, n] for n in shape_of(data)]
    pairs = _pairs(name, "stat_length", given, data.ndim)
    if pairs.dtype.kind not in "biuf":
        raise TypeError(f"{name}: stat_length must hold real numbers, not {shown(given)}")
    least, rounded = int(mode in ("maximum", "minimum")), np.rint(pairs.astype(float))
    if not np.all((rounded >= least) & (rounded < 2**63)):
        raise ValueError(
            f"{name}: mode {mode!r} needs lengths of at least {least}, not stat_length={shown(given)}"
        )
    lengths: list[list[int]] = rounded.astype(np.int64).tolist()
    return lengths


def _pairs(name: str, what: str, given: Any, ndim: int) -> NDArray[Any]:
    try:
        return np.broadcast_to(on_host(name, given), (ndim, 2))
    except ValueError:
        raise ValueError(
            f"{name}: {what}={shown(given)} does not give a pair for each of {ndim} axes"
        ) from None
