"""Integers from PCG64's own stream, by Lemire's method.

It rejects some units, so only the device knows how far a call has read. The call waits for that number.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, Shape, check_real
from clarray_ops.arguments.random import (
    INT64,
    TRAILING_WORDS,
    UINT64,
    Places,
    Ranges,
    Reading,
    check_bounds,
    result_shape,
    unit_bits,
)
from clarray_ops.dispatch.device import values_of
from clarray_ops.dispatch.operands import holds_device_array, operand
from clarray_ops.dispatch.views import as_ours, sliced
from clarray_ops.ops import ufuncs
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.shapes import reshape
from clarray_ops.primitives.random import Place, Read, ReadRanges
from clarray_ops.primitives.random.pcg import LONG, State
from clarray_ops.primitives.random.stream import piece_for, pieces_for
from clarray_ops.random.draws import Draw, fill, finished, is_explained
from clarray_ops.random.parameters import cast, has_values

SPARE_DEVIATIONS = 6  # of the number of rejections, for which there is room at the first attempt


def integers(draw: Draw, low: Any, high: Any, size: Any, dtype: DType, endpoint: bool) -> Any:
    name = draw.name
    low, high = _bound(name, "low", low), _bound(name, "high", high)
    arrays = [x for x in (low, high) if type(x) is not int]
    draw.follow(*arrays)
    shape = result_shape(name, size, dtype, None)
    if 0 not in shape:
        shape = result_shape(name, size, dtype, None, *arrays)
    if 0 in shape:  # NumPy does not look at the bounds then
        return draw.new(shape, dtype)
    if arrays:
        return finished(_in_ranges(draw, low, high, shape, dtype, endpoint), size)
    last = high - (not endpoint)
    check_bounds(name, dtype, low, last)
    if low > last:
        raise _no_integers(name, endpoint, f"low={low} and high={high}")
    return finished(in_range(draw, low, last - low, shape, dtype), size)


def in_range(draw: Draw, low: int, span: int, shape: Shape, dtype: DType) -> Any:
    """From `low` to `low + span`."""
    if span == 0 or 0 in shape:
        result = draw.new(shape, dtype)
        assign(draw.name, result, dtype.type(low))
        return result
    bits = unit_bits(dtype, span)
    return scaled(draw, low, span, shape, dtype, bits, threshold=2**bits % (span + 1))


def scaled(draw: Draw, low: int, span: int, shape: Shape, dtype: DType, bits: int, threshold: int = 0) -> Any:
    """Without a threshold no unit is rejected, and each value's chance is right to within 2^-bits."""
    result, count = draw.new(shape, dtype), math.prod(shape)
    pieces, words = pieces_for(count, bits), draw.state.words(bits)
    if threshold:
        piece, places, units = _placed(draw, count, pieces, bits, span, threshold)
        rejecting = [np.uint64(threshold), places]
    else:
        piece, units, rejecting = piece_for(count, bits, pieces), count, []
    scalars = map(np.uint64, (piece, low & LONG, span))
    fill(Read, Reading(draw.name, shape, dtype, bits, pieces), result, *words, *scalars, *rejecting)
    draw.state = draw.state.after(units, bits)
    return result


def _placed(
    draw: Draw, count: int, pieces: int, bits: int, span: int, threshold: int
) -> tuple[int, Any, int]:
    """The words in a piece, the pieces' places in the result, and the units that the call reads."""
    name, loss = draw.name, threshold / 2**bits
    room = math.ceil((count + SPARE_DEVIATIONS * (math.sqrt(count * loss) + 1)) / (1 - loss))
    request = Places(name, (pieces + 2,), INT64, bits, count)
    while True:
        piece, places = piece_for(room, bits, pieces), draw.new(request.shape, INT64)
        fill(Place, request, places, *draw.state.words(bits), *map(np.uint64, (piece, span, threshold)))
        if units := count if is_explained() else int(values_of(name, sliced(name, places, 0, -1))):
            return piece, places, units
        room *= 2


class _Bound(NamedTuple):
    bits: Any  # as uint64, in which negative ones have wrapped round
    least: int
    most: int


def _bound(name: str, what: str, value: Any) -> Any:
    """A Python integer, or an array. On the host that may hold Python integers."""
    if type(value) is int:
        return value
    is_listed = isinstance(value, list | tuple) and not holds_device_array(value)
    data: Any = np.asarray(value) if is_listed else value
    if not (isinstance(data, np.ndarray) and data.dtype == object):
        data = as_ours(operand(name, data))
        check_real(name, what, data)
    return int(data) if not data.ndim and has_values(data) else data


def _measured(name: str, bound: Any, less: int) -> _Bound:
    """Of `bound - less`. Floats are truncated first."""
    if type(bound) is int:
        return _Bound(np.uint64(bound - less & LONG), bound - less, bound - less)
    least, most = (int(bound.min()), int(bound.max())) if has_values(bound) else (less, less)
    if bound.dtype.kind in "fO" and -(2**63) <= least <= most < 2**63:
        bound = cast(name, bound, INT64)
    elif bound.dtype.kind in "fO":
        wrapped = [int(x) & LONG for x in values_of(name, bound).flat]
        bound = np.array(wrapped, UINT64).reshape(bound.shape)
    bits = cast(name, bound, UINT64)
    return _Bound(_minus(bits, np.uint64(1)) if less else bits, least - less, most - less)


def _minus(a: Any, b: Any) -> Any:
    on_host = isinstance(a, np.ndarray | np.generic) and isinstance(b, np.ndarray | np.generic)
    return np.subtract(a, b) if on_host else ufuncs.subtract(a, b)


def _in_ranges(draw: Draw, low: Any, high: Any, shape: Shape, dtype: DType, endpoint: bool) -> Any:
    name, count = draw.name, math.prod(shape)
    first, last = _measured(name, low, 0), _measured(name, high, not endpoint)
    check_bounds(name, dtype, first.least, last.most)
    if has_values(first.bits, last.bits) and first.most > last.least:
        # Where the extremes are in order, all bounds fit the dtype.
        is_disordered = first.least > last.least or first.most > last.most
        if is_disordered or (cast(name, first.bits, dtype) > cast(name, last.bits, dtype)).any():
            given = f"low from {first.least} to {first.most} and high from {last.least + (not endpoint)}"
            raise _no_integers(name, endpoint, f"some of {given} to {last.most + (not endpoint)}")

    request = Ranges(name, (count + TRAILING_WORDS,), UINT64, shape, dtype)
    made, result = draw.new(request.shape, UINT64), draw.new(shape, dtype)
    fill(ReadRanges, request, made, *draw.state.words(32), first.bits, _minus(last.bits, first.bits))
    if not is_explained():
        lower, upper, carried = map(int, values_of(name, sliced(name, made, 0, slice(count, None))))
        draw.state = State(upper << 64 | lower, draw.state.increment, bool(carried & 1), carried >> 32)
    assign(name, result, reshape(sliced(name, made, 0, slice(count)), shape))
    return result


def _no_integers(name: str, endpoint: bool, given: str) -> ValueError:
    return ValueError(f"{name}: low {'>' if endpoint else '>='} high, with {given}")
