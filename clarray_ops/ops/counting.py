"""Counting into bins."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from clarray_ops.arguments.bins import Tally
from clarray_ops.arguments.common import integer, shape_of
from clarray_ops.arguments.formulas import input_term
from clarray_ops.core.elements import FLOAT64, bits_of
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.device import on_host, read_item, values_of
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.operands import Data, Operand, operand, optional_operand
from clarray_ops.dispatch.reductions import total
from clarray_ops.dispatch.views import sliced
from clarray_ops.errors import named, naming_errors
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops import ufuncs
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.copies import converted
from clarray_ops.ops.positions import index_operand
from clarray_ops.ops.shapes import flattened
from clarray_ops.primitives.bins import Histogram
from clarray_ops.runtime.arrays import ArrayBase

_FEWEST_BINS, _FEW_BINS = 2**8, 2**12
_TOO_GREAT = 2**31  # for a survey to tell

# The narrowest sums of each kind of weights.
_SUMS = {kind: np.dtype(code) for kind, code in zip("biufc", ("i8", "i8", "u8", "f4", "c8"), strict=True)}


@narrowed
@named
def bincount(x: Data, /, weights: Data | None = None, minlength: int = 0) -> Result:
    """`numpy.bincount`. It waits for the largest value, unless `minlength` covers the whole dtype.

    >>> clo.bincount(clo.asarray([1, 3, 1]))
    Array([0, 2, 0, 1])
    """
    name = "bincount"
    values, shares = index_operand(name, x), optional_operand(name, weights)
    count = integer(name, "minlength", minlength)
    if values.ndim != 1:
        raise ValueError(f"{name}: x must have one axis, not shape {shape_of(values)}")
    if values.dtype.kind not in "biu":
        raise TypeError(f"{name}: x needs an integer dtype, not {values.dtype}")
    if count < 0:
        raise ValueError(f"{name}: minlength must not be negative, but is {count}")
    _check_weights(name, values, shares)
    if shares is not None and shares.dtype.kind == "c":
        raise TypeError(f"{name}: weights must be real, not {shares.dtype}")
    if not values.size:
        return tally(name, values, count)
    if values.dtype.kind != "i" and 256**values.dtype.itemsize <= count <= sys.maxsize:  # all have bins
        return tally(name, values, count, shares)
    greatest = _TOO_GREAT
    if shares is None and count <= _FEW_BINS:
        # Most bincounts have few bins, and the reading that finds the greatest value can count into those.
        is_small = values.dtype.itemsize == 1 or values.size < _FEW_BINS
        guess = max(count, _FEWEST_BINS if is_small else _FEW_BINS)
        counts, last = call(_SURVEY, (name, guess, values))
        greatest = read_item(name, last) if isinstance(last, ArrayBase) else values_of(name, last).item()
        if greatest < guess:
            used = sliced(name, counts, 0, slice(max(count, greatest + 1)))
            # A view would keep all the bins alive.
            return converted(name, used, used.dtype, "C", copy=guess > max(_FEWEST_BINS, 2 * used.size))
    if greatest >= _TOO_GREAT:
        greatest = int(values_of(name, call(_GREATEST, (name, values))))
    if values.dtype.kind == "i" and greatest > np.iinfo(values.dtype).max:
        lowest = values_of(name, total(name, "min", values))
        raise ValueError(f"{name}: x must have no negative element, but has {lowest}")
    count = max(count, greatest + 1)
    if count > sys.maxsize:
        raise ValueError(f"{name}: {count} bins are too many")
    return tally(name, values, count, shares)


def tally(name: str, values: Operand, count: int, weights: Operand | None = None) -> Any:
    """How often each of range(count) occurs in a 1-D array, or its total weight. Others are left out."""
    return call(_TALLY, (name, count, values) if weights is None else (name, count, values, weights))


def _tally(name: str, count: int, values: Operand, *weights: Operand) -> Any:
    dtype = FLOAT64 if weights else np.dtype(np.intp)
    return bind(Histogram(Tally(name, (count,), dtype, None, bool(weights))), values, *weights)


def _survey(name: str, count: int, values: Operand) -> tuple[Any, Any]:
    found = bind(Histogram(Tally(name, (count + 1,), np.dtype(np.intp), None, False, True)), values)
    return found, sliced(name, found, 0, slice(count, None))


def _greatest_bits(name: str, values: Operand) -> Any:
    """As an unsigned integer, so that a negative value wins."""
    unsigned = input_term(0, values.dtype).cast(bits_of(values.dtype))
    return total(name, "max", values, before=unsigned if values.dtype.kind == "i" else None)


_TALLY, _GREATEST = Operation("tally", _tally), Operation("max", _greatest_bits)
_SURVEY = Operation("bincount", _survey)


@narrowed
@named
def histogram(
    a: Data, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Data | None = None
) -> tuple[Result, ...]:
    """`numpy.histogram`, for a number of bins or their edges. Without `range` it waits for the extremes.

    >>> clo.histogram(clo.asarray([0.5, 1.5, 1.7, 9]), 2, (0, 2))
    (Array([1, 2]), Array([0., 1., 2.]))
    """
    # Staged, the edges stay on the device. NumPy warns of bools, which a staged call would do only once.
    is_numeric = isinstance(a, ArrayBase) and a.dtype.kind != "b"
    if is_numeric and range is not None and type(bins) is int and bins <= _FEW_BINS:
        return call(_HISTOGRAM, (a, bins, range, density, weights))
    return _histogram(a, bins, range, density, weights)


def _histogram(a: Data, bins: Any, range: Any, density: bool | None, weights: Data | None) -> tuple[Any, Any]:
    name = "histogram"
    data, shares = operand(name, a), optional_operand(name, weights)

    def without_kernel(what: str) -> tuple[Any, Any]:
        found: tuple[Any, Any] = by_numpy(name, np.histogram, (data, bins, range, density, shares), {}, what)
        return found

    if isinstance(bins, str) or data.dtype.kind == "c":
        return without_kernel("a histogram of complex data or with estimated bins")
    _check_weights(name, data, shares)
    given, limits, sample = on_host(name, bins), on_host(name, range), []
    if limits is None and np.ndim(given) == 0 and data.size:
        sample = [values_of(name, total(name, op, data)) for op in ("min", "max")]
    with naming_errors(name):
        host_edges = operand(name, np.histogram_bin_edges(np.array(sample, data.dtype), given, limits))
    if host_edges.dtype.kind == "c":
        return without_kernel("a histogram with complex edges")

    arrays = [flattened(name, x) for x in (data, shares) if x is not None]
    beside = [*arrays, *([] if np.ndim(given) == 0 else [operand(name, bins)])]
    edges = empty_beside(name, Layout.contiguous(host_edges.shape, host_edges.dtype), beside)
    assign(name, edges, host_edges)
    summed = _SUMS["i"] if shares is None else np.promote_types(shares.dtype, _SUMS[shares.dtype.kind])
    compared = np.result_type(data.dtype, edges.dtype)
    request = Tally(name, (max(edges.size - 1, 0),), summed, compared, shares is not None)
    counts = bind(Histogram(request), arrays[0], edges, *arrays[1:])
    if shares is not None:
        counts = converted(name, counts, shares.dtype, "C", copy=False)
    if density:
        widths = np.diff(values_of(name, host_edges)).astype(float)
        counts = ufuncs.divide(ufuncs.divide(counts, widths), total(name, "sum", counts))
    return counts, edges


_HISTOGRAM = Operation("histogram", _histogram)


def _check_weights(name: str, data: Operand, weights: Operand | None) -> None:
    if weights is not None and weights.shape != data.shape:
        raise ValueError(f"{name}: weights have shape {shape_of(weights)}, but the data has {shape_of(data)}")
