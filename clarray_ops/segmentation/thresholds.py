"""Choosing a threshold from an image's histogram."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.formulas import constant, input_term
from clarray_ops.arguments.segmentation import check_otsu
from clarray_ops.core.elements import bits_of
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.config import profile_of
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.operands import Data, Operand, optional_operand
from clarray_ops.dispatch.reductions import total
from clarray_ops.errors import named
from clarray_ops.ops import ufuncs
from clarray_ops.ops.counting import histogram, tally
from clarray_ops.ops.rules import chosen, is_negative
from clarray_ops.ops.sets import unique_counts
from clarray_ops.ops.shapes import flattened, reinterpreted
from clarray_ops.ops.universal import Steps
from clarray_ops.primitives.interpret import size_limit
from clarray_ops.reference.thresholds import best_split, given_histogram
from clarray_ops.runtime.arrays import ArrayBase, stream_of

NAME = "segmentation.threshold_otsu"
MOST_BINS = 2**20  # integers of a wider range are sorted, so that only those that occur have bins


@named
def threshold_otsu(image: Data | None = None, nbins: int = 256, *, hist: Any = None) -> Any:
    """The value that splits the histogram best (Otsu, 1979), as a NumPy scalar. Integers have a bin each.

    The device counts, and only the counts are downloaded.

    >>> clo.segmentation.threshold_otsu(clo.asarray([1, 2, 2, 3, 8, 9, 9]))
    np.int64(3)
    """
    data = optional_operand(NAME, image)
    check_otsu(data, hist)
    if data is not None:
        low, high = _extremes(data)
        if low == high:
            return low
        if hist is None:
            return best_split(*_histogram(flattened(NAME, data), nbins, low, high))
    return best_split(*given_histogram(NAME, on_host(NAME, hist)))


def _extremes(data: Operand) -> tuple[Any, Any]:
    """Few floats on a device are compared as integers, whose reductions need no kernels of their own."""
    is_few = isinstance(data, ArrayBase) and data.size < size_limit(profile_of(stream_of(data)))
    is_keyed = is_few and data.dtype.kind == "f"
    ends = np.array([values_of(NAME, x) for x in call(_ENDS, (data, is_keyed))])
    if is_keyed:
        ends = np.where(ends < 0, ends ^ np.iinfo(ends.dtype).max, ends).view(data.dtype)
        ends[np.isnan(ends[::-1])] = np.nan
    return ends[0], ends[1]


def _ends(data: Operand, is_keyed: bool) -> tuple[Any, Any]:
    key = None
    if is_keyed:
        data = reinterpreted(data, np.dtype(f"i{data.dtype.itemsize}"))
        bits, highest = input_term(0, data.dtype), constant(np.iinfo(data.dtype).max, data.dtype)
        key = chosen(is_negative(bits), Steps(NAME)(ufuncs.bitwise_xor, bits, highest), bits)
    return total(NAME, "min", data, before=key), total(NAME, "max", data, before=key)


_ENDS = Operation(NAME, _ends)


def _histogram(data: Operand, nbins: int, low: Any, high: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    if data.dtype.kind not in "iu":
        if data.dtype.kind == "b":
            ones = int(values_of(NAME, total(NAME, "sum", data)))
            counts, edges = np.histogram([0, 1], nbins, weights=[data.size - ones, ones])
        else:
            edges = np.histogram_bin_edges(np.array([low, high], data.dtype), nbins)
            counts = values_of(NAME, histogram(data, nbins, edges[[0, -1]])[0])
        return counts, (edges[:-1] + edges[1:]) / 2.0
    centres = np.dtype(np.uint64 if high > np.iinfo(np.int64).max else np.int64)
    if int(high) - int(low) >= MOST_BINS:
        values, counts = (values_of(NAME, x) for x in unique_counts(data))
        return counts, values.astype(centres)
    count, unsigned = int(high) - int(low) + 1, bits_of(data.dtype)
    if low:
        data = ufuncs.subtract(data, low, dtype=unsigned, casting="unsafe")
    return values_of(NAME, tally(NAME, data, count)), np.arange(count, dtype=centres) + centres.type(low)
