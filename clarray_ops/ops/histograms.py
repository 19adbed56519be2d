"""Histograms of several variables: each sample's cell, and a count of those."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.common import MOST_AXES, check_size, shape_of
from clarray_ops.arguments.formulas import constant
from clarray_ops.core.elements import FLOAT64
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.operands import Data, Operand, operand, optional_operand
from clarray_ops.dispatch.reductions import total
from clarray_ops.dispatch.views import as_ours, rows_of, sliced
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import beside
from clarray_ops.ops.copies import converted
from clarray_ops.ops.counting import tally
from clarray_ops.ops.digitizing import FALLS, edges_passed, trend_of
from clarray_ops.ops.positions import INT32, INT64
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.scans import diff
from clarray_ops.ops.shapes import reshape, transpose
from clarray_ops.ops.universal import Steps

_COMPLEX = "a histogram of complex data or with complex edges"


@narrowed
@named
def histogramdd(
    sample: Data, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Data | None = None
) -> tuple[Result, list[Result]] | Any:
    """`numpy.histogramdd`. It waits for the extremes that `range` lacks, and to check edges on a device.

    >>> np.histogramdd(clo.asarray([[0.5, 1], [1.5, 1], [2, 4]]), (2, [0, 3, 4]), [(0, 2), None])[0]
    Array([[1., 0.],
           [1., 1.]])
    """
    name = "histogramdd"
    found = _histogram(name, _variables(name, sample), bins, range, density, weights)
    return found or by_numpy(name, np.histogramdd, (sample, bins, range, density, weights), {}, _COMPLEX)


@narrowed
@named
def histogram2d(
    x: Data, y: Data, bins: Any = 10, range: Any = None, density: bool | None = None,
    weights: Data | None = None,
) -> tuple[Result, ...] | Any:  # fmt: skip
    """`numpy.histogram2d`. It waits as `histogramdd` does.

    >>> np.histogram2d(clo.asarray([0.5, 1.5, 2]), [0, 0, 2], [0, 1, 2])[0]
    Array([[1., 0.],
           [1., 1.]])
    """
    name = "histogram2d"
    pair = [operand(name, x), operand(name, y)]
    if pair[0].ndim != 1 or pair[0].shape != pair[1].shape:
        error = ValueError if pair[0].ndim and pair[1].ndim else TypeError
        shapes = " and ".join(str(shape_of(one)) for one in pair)
        raise error(f"{name}: x and y must have one axis of the same length, not shapes {shapes}")
    each = bins if _length(bins) in (None, 1, 2) else [bins, bins]
    if found := _histogram(name, pair, each, range, density, weights):
        return found[0], *found[1]
    return by_numpy(name, np.histogram2d, (x, y, bins, range, density, weights), {}, _COMPLEX)


def _variables(name: str, sample: Any) -> list[Operand]:
    """An array has them in its columns, and a sequence in its items."""
    if isinstance(sample, list | tuple) and 0 < len(sample) <= MOST_AXES:
        items = [operand(name, x) for x in sample]
        if all(x.ndim == 1 and x.shape == items[0].shape for x in items):
            return items
    data: Any = operand(name, sample)
    if data.ndim < 2:
        return [reshape(data, -1)]
    data = data if hasattr(sample, "shape") else transpose(data)
    if data.ndim > 2 or not 0 < data.shape[1] <= MOST_AXES:
        raise ValueError(f"{name}: the sample must have 1 to {MOST_AXES} columns, not shape {shape_of(data)}")
    return [sliced(name, data, 1, k) for k in range(data.shape[1])]


def _length(x: Any) -> int | None:
    """None for a number."""
    if hasattr(x, "shape"):
        return int(x.shape[0]) if x.shape else None
    return len(x) if hasattr(x, "__len__") else None


def _for_each(name: str, what: str, given: Any, count: int) -> list[Any]:
    if _length(given) != count:
        raise ValueError(
            f"{name}: {what} must have an entry for each of {count} variables, not {_length(given)}"
        )
    return rows_of(name, operand(name, given)) if hasattr(given, "shape") else list(given)


def _histogram(
    name: str, variables: Sequence[Operand], bins: Any, limits: Any, density: Any, weights: Any
) -> tuple[Any, list[Any]] | None:
    """None if something is complex."""
    count, dtype = len(variables), np.result_type(*[x.dtype for x in variables])
    bins = [bins] * count if _length(bins) is None else _for_each(name, "bins", bins, count)
    if limits is not None and _length(limits) is None:
        raise TypeError(f"{name}: range must be a sequence of pairs, not a {type(limits).__name__}")
    limits = [None] * count if limits is None else _for_each(name, "range", limits, count)
    shares = optional_operand(name, weights)
    if shares is not None and shares.dtype.kind == "c":
        raise TypeError(f"{name}: weights must be real, not {shares.dtype}")
    if shares is not None and shares.shape != variables[0].shape:
        raise ValueError(
            f"{name}: weights have shape {shape_of(shares)}, but there are {variables[0].size} samples"
        )
    if dtype.kind == "c":
        return None

    variables = [converted(name, x, dtype, "K", copy=False) for x in variables]
    edges = [_edges(name, k, *one) for k, one in enumerate(zip(variables, bins, limits, strict=True))]
    if any(x.dtype.kind == "c" for x in edges):
        return None
    check_size(name, tuple([int(x.size) + 1 for x in edges]), FLOAT64)
    everything = [*variables, *edges, *([] if shares is None else [shares])]
    variables, edges = ([as_ours(beside(name, x, everything)) for x in some] for some in (variables, edges))
    return call(_COUNTS, (name, variables, edges, shares, bool(density))), edges


def _edges(name: str, number: int, data: Operand, bins: Any, limits: Any) -> Operand:
    """Of one variable."""
    if _length(bins) is not None and (given := operand(name, bins)).ndim == 1:
        if not given.size:
            raise IndexError(f"{name}: bins[{number}] has no edges")
        if given.dtype.kind != "c" and trend_of(name, given) & FALLS:
            raise ValueError(f"{name}: bins[{number}] must be monotonically increasing")
        return given
    count, limits, extremes = on_host(name, bins), on_host(name, limits), []
    if limits is None and data.size:
        extremes = [values_of(name, total(name, op, data)) for op in ("min", "max")]
    try:  # NumPy checks the count and the range, and spaces the edges in its own precision
        return operand(name, np.histogramdd(np.array(extremes, data.dtype), [count], [limits])[1][0])
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(str(error).replace("bins[0]", f"bins[{number}]")) from None


def _counts(
    name: str, variables: Sequence[Operand], edges: Sequence[Operand], weights: Operand | None, density: bool
) -> Any:
    shape = tuple([int(x.size) - 1 for x in edges])
    cells, size = None, math.prod(shape)
    for data, own in zip(variables, edges, strict=True):
        cells = _with_variable(name, cells, data, own, size < 2**31)
    assert cells is not None
    counts = reshape(converted(name, tally(name, cells, size, weights), FLOAT64, "C", copy=False), shape)
    if not density:
        return counts
    whole = total(name, "sum", counts)
    for k, own in enumerate(edges):
        counts = u.divide(counts, reshape(diff(own), (shape[k], *[1] * (len(shape) - k - 1))))
    return u.divide(counts, whole)


_COUNTS = Operation("histogramdd", _counts)


def _with_variable(name: str, cells: Operand | None, data: Operand, edges: Operand, is_small: bool) -> Any:
    """Each sample's cell in C order, with one more axis; -1 if it is in none. The last bin is closed."""
    steps, bins, dtype = Steps(name), int(edges.size) - 1, INT32 if is_small else INT64
    on_last = steps(u.equal, steps.term(data), steps.term(sliced(name, edges, 0, -1)))
    passed = steps(u.subtract, steps.term(edges_passed(name, edges, data, False), dtype), on_last)
    cell = steps(u.subtract, passed, 1)
    inside = steps(u.bitwise_and, steps(u.greater_equal, cell, 0), steps(u.less, cell, bins))
    if cells is not None:
        outer = steps.term(cells)
        inside = steps(u.bitwise_and, inside, steps(u.greater_equal, outer, 0))
        cell = steps(u.add, steps(u.multiply, outer, bins), cell)
    return steps.run(chosen(inside, cell, constant(-1, dtype)))
