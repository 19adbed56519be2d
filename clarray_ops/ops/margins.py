"""The modes of `pad` whose margins are computed. Each fills the two margins of the first axis of a view."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from clarray_ops.arguments.common import drops_imaginary, shape_of, warn_of_discard
from clarray_ops.arguments.formulas import POSITION
from clarray_ops.core.elements import BOOL
from clarray_ops.core.ordering import laid_out
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.operands import Operand, exact_layout
from clarray_ops.dispatch.precision import affordable
from clarray_ops.dispatch.reductions import average, total
from clarray_ops.dispatch.views import sliced, viewed
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.quantiles import median
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.sorting import in_order
from clarray_ops.ops.universal import Steps

# Given the lines, the widths of their margins, and the mode's option for each side.
Filler: TypeAlias = Callable[[str, Operand, Sequence[int], Sequence[Any]], None]


def with_margins(
    name: str, data: Operand, widths: Sequence[Sequence[int]], order: str, fill: Filler, options: Any
) -> Any:
    """Axis by axis, so a corner is made from the margins of the earlier axes."""
    lengths = shape_of(data)
    shape = tuple([n + sum(pair) for n, pair in zip(lengths, widths, strict=True)])
    result = empty_beside(name, laid_out(order, shape, data.dtype, (exact_layout(name, data),)), [data])
    if not data.size:
        return result
    inside = [slice(before, before + n) for n, (before, _) in zip(lengths, widths, strict=True)]
    assign(name, viewed(name, result, lambda x: x[(*inside, ...)]), data)
    for axis, pair in enumerate(widths):
        if any(pair):
            index = (*[slice(None)] * (axis + 1), *inside[axis + 1 :])
            lines = viewed(name, result, lambda x, index=index, k=axis: np.moveaxis(x[index], k, 0))  # type: ignore[misc]
            fill(name, lines, pair, options[axis])
    return result


def _sides(name: str, lines: Operand) -> tuple[Any, Any]:
    """In each of these views one of the margins comes first."""
    return lines, sliced(name, lines, 0, slice(None, None, -1))


def _stretch(name: str, lines: Operand, start: int, count: int) -> Any:
    return sliced(name, lines, 0, slice(start, start + count))


def ramps(name: str, lines: Operand, widths: Sequence[int], ends: Sequence[Any]) -> None:
    """As `numpy.linspace` rounds them, on which an integer's floor depends."""
    for side, width, end in zip(_sides(name, lines), widths, ends, strict=True):
        if not width:
            continue
        edge, dtype = _stretch(name, side, width, 1), lines.dtype
        work = affordable(name, np.result_type(end, dtype, 1.0), dtype, [lines])
        if drops_imaginary(work, dtype):
            warn_of_discard(name)
        first, count = np.asarray(end, work), np.asarray(width, work)
        steps = Steps(name)
        step = steps(
            u.divide, steps(u.subtract, steps.term(edge, work), steps.term(first)), steps.term(count)
        )
        any_is_flat = total(name, "any", steps.run(steps(u.equal, step, 0)), dtype=BOOL)

        steps = Steps(name)
        start, intervals = steps.term(first), steps.term(count)
        rise = steps(u.subtract, steps.term(edge, work), start)
        index = steps(u.floor_divide, POSITION, int(edge.size)).cast(work)
        by_shares = steps(u.multiply, steps(u.divide, index, intervals), rise)
        by_steps = steps(u.multiply, index, steps(u.divide, rise, intervals))
        ramp = steps(u.add, chosen(steps.term(any_is_flat), by_shares, by_steps), start)
        steps.run(steps(u.floor, ramp) if dtype.kind in "iu" else ramp, _stretch(name, side, 0, width))


def statistics(mode: str, name: str, lines: Operand, widths: Sequence[int], lengths: Sequence[int]) -> None:
    """Of at most that many elements at each end."""
    n, found = int(lines.shape[0]) - sum(widths), {}
    for is_after, (width, length) in enumerate(zip(widths, lengths, strict=True)):
        count = min(length, n)
        start = widths[0] + (n - count) * is_after
        if width:
            if (start, count) not in found:
                found[start, count] = _statistic(name, mode, _stretch(name, lines, start, count))
            assign(name, _stretch(name, lines, (widths[0] + n) * is_after, width), found[start, count])


def _statistic(name: str, mode: str, rows: Operand) -> Any:
    count, kind = int(rows.shape[0]), rows.dtype.kind
    if mode in ("maximum", "minimum"):
        return total(name, mode[:3], rows, 0, keepdims=True)
    if kind in "fc" or not count:
        is_mean = mode == "mean" or not count
        return (
            average(name, "mean", rows, 0, None, None, 0, True, True)
            if is_mean
            else median(rows, 0, keepdims=True)
        )
    if mode == "median":
        rows = _stretch(name, in_order(name, rows, 0), (count - 1) // 2, 2 - count % 2)
    return total(name, "any", rows, 0, BOOL, keepdims=True) if kind == "b" else _rounded_mean(name, rows)


def _rounded_mean(name: str, rows: Operand) -> Any:
    """Of integers, exactly, with ties to even. Where a sum could overflow, each is divided first."""
    count, wide = int(rows.shape[0]), np.dtype(f"{rows.dtype.kind}8")
    is_narrow = 8 * rows.dtype.itemsize + math.log2(count) < 63
    parts = [rows] if is_narrow else u.divmod(rows, np.asarray(count, wide))
    steps = Steps(name)
    *wholes, rests = [steps.term(total(name, "sum", x, 0, wide, keepdims=True)) for x in parts]
    n = steps.term(count, wide)
    below = steps(u.floor_divide, rests, n)
    below = steps(u.add, below, wholes[0]) if wholes else below
    twice = steps(u.multiply, steps(u.remainder, rests, n), 2)
    rises = steps(u.greater, steps(u.add, twice, steps(u.bitwise_and, below, 1)), n)
    return steps.run(steps(u.add, below, rises))


def odd_reflections(repeats_edge: bool, name: str, lines: Operand, widths: Sequence[int], _: Any) -> None:
    """Each round turns whole periods of what is known about its ends, which is how NumPy rounds."""
    length, skipped, missing = int(lines.shape[0]), int(not repeats_edge), list(widths)
    n = length - sum(widths)
    while any(missing):
        known = length - sum(missing) - skipped
        for k, side in enumerate(_sides(name, lines)):
            count = missing[k] if n == 1 else min(missing[k], known - known % (n - skipped))
            if count:
                steps = Steps(name)
                term = steps.term(_stretch(name, side, missing[k], 1))
                if n > 1:
                    mirrored = _sides(name, _stretch(name, side, missing[k] + skipped, count))[1]
                    term = steps(u.subtract, steps(u.multiply, 2, term), steps.term(mirrored))
                missing[k] -= count
                steps.run(term, _stretch(name, side, missing[k], count))
