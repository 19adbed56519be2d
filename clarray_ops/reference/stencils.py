"""Stencils, cell by cell of the window, on a padded copy."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.stencils import BINARY, Stencil
from clarray_ops.reference.results import cast

BLOCK = 2**22  # values that are ranked at a time


def compute(request: Stencil, a: NDArray[Any], second: NDArray[Any] | None = None) -> NDArray[Any]:
    if 0 in request.shape:
        return np.empty(request.shape, request.dtype)
    if second is not None and request.kind not in BINARY:
        second = (np.flip(second) if request.flipped else second).reshape(request.sizes)
    with np.errstate(all="ignore"):
        if request.kind in BINARY:
            result = _binary(request, a != 0, second)
        elif request.kind in ("weighted", "mean"):
            result = _summed(request, a, np.ones(request.sizes) if second is None else second.astype(float))
        else:
            result = _ranked(request, a) if request.kind == "rank" else _extreme(request, a, second)
        return np.array(wrapped(np.asarray(result), request.dtype), order="C")


def padded(a: NDArray[Any], axis: int, places: NDArray[np.int64], mode: Any, cval: Any) -> NDArray[Any]:
    """What is seen at those places of an axis, which may lie outside it."""
    n = a.shape[axis]
    margin = max(0, -int(places.min()), int(places.max()) - n + 1)
    fill = {"constant_values": n} if mode == "constant" else {}
    seen = np.pad(np.arange(n), margin, mode, **fill)[places + margin]
    result: NDArray[Any] = a.take(np.minimum(seen, n - 1), axis)
    if (seen == n).any():
        result[(slice(None),) * axis + (seen == n,)] = cval
    return result


def wrapped(x: NDArray[Any], dtype: DType) -> NDArray[Any]:
    """Cast as C casts: toward zero, and then modulo the range of an integer or of a bool's byte.

    A float goes through int32 if that holds the dtype. What does not fit becomes its lowest value, as on x86.
    """
    if dtype.kind == "b":
        return np.asarray(wrapped(x, np.dtype(np.uint8)) != 0)
    if x.dtype == object:
        return x.astype(dtype) if dtype.kind == "f" else cast(_map(_modulo, x).astype(np.uint64), dtype)
    if x.dtype.kind == "f" and dtype.kind in "iu":
        x = x.astype(float)
        if np.can_cast(dtype, np.int32):
            return cast(np.where(np.abs(x) < 2.0**31, x, -(2.0**31)).astype(np.int32), dtype)
        x = np.where(x < 2.0**63, cast(x, np.dtype(np.int64)).view(np.uint64), cast(x, np.dtype(np.uint64)))
    return cast(x, dtype)


def exactly(x: Any) -> Any:
    """As Python's integers and fractions, in which 64-bit data loses nothing."""
    return _map(
        lambda number: Fraction(number) if math.isfinite(number) else number, np.asarray(x).astype(object)
    )


def _map(function: Any, x: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.frompyfunc(function, 1, 1)(x), object)


def _modulo(number: Any) -> int:
    return int(number) % 2**64 if math.isfinite(number) else 2**63


def is_beyond_floats(a: NDArray[Any]) -> bool:
    """Whether it has integers so large that sums of them in float64 would be off by more than a fraction."""
    return a.dtype.kind in "iu" and a.size > 0 and max(-int(a.min()), int(a.max())) > 2**40


def _windows(request: Stencil, a: NDArray[Any], cval: Any) -> NDArray[Any]:
    """The result's axes, and then the window's."""
    for axis, (m, (size, start, mode)) in enumerate(zip(request.shape, request.windows, strict=True)):
        a = padded(a, axis, np.arange(start, start + m + size - 1), mode, cval)
    return sliding_window_view(a, request.sizes)


def _cells(request: Stencil, a: NDArray[Any], cval: Any) -> Iterator[tuple[Any, NDArray[Any]]]:
    """Each cell of the footprint, and what all results see there."""
    windows = _windows(request, a, cval)
    return ((tuple(cell), windows[..., *cell]) for cell in np.argwhere(request.cells))


def _summed(request: Stencil, a: NDArray[Any], weights: NDArray[Any]) -> Any:
    terms, cval = math.prod(request.sizes), request.cval
    is_exact = is_beyond_floats(a)
    a, weights, cval = (
        (exactly(a), exactly(weights), exactly(cval)) if is_exact else (a.astype(float), weights, cval)
    )
    # A mean is scaled down by a power of two, so that its sum cannot overflow.
    scale = 2 ** terms.bit_length() if request.kind == "mean" else 1
    total = np.zeros(request.shape, a.dtype)
    for cell, values in _cells(request, a, cval):
        if weights[cell] != 0:
            total += weights[cell] / scale * values
    if request.kind == "mean":
        total = total / terms * scale
    if is_exact or request.exact or request.dtype.kind == "f":
        return total
    # A sum that misses an integer only by its rounding errors counts as that integer.
    return total + np.clip(total * (2 + math.sqrt(terms)) * 2.0**-53, -1 / 16, 1 / 16)


def _extreme(request: Stencil, a: NDArray[Any], structure: NDArray[Any] | None) -> Any:
    combine, sign = (np.minimum, -1) if request.kind == "minimum" else (np.maximum, 1)
    if structure is None:
        return functools.reduce(combine, (values for _, values in _cells(request, a, request.cval)))
    a = a.view(np.uint8) if a.dtype == bool else a
    heights = sign * (structure.astype(float) if structure.dtype.kind in "bf" else structure.astype(np.int64))
    result = None
    for cell, values in _cells(request, a, request.cval):
        if a.dtype.kind == "f" or (result is None and (a.itemsize < 8 or request.dtype.kind == "f")):
            raised = values.astype(float) + heights[cell]
        else:
            raised = values + wrapped(np.asarray(heights[cell]), a.dtype)
            fraction = np.fmod(heights[cell], 1) if result is None else 0
            raised = raised + ((fraction > 0) & (raised < 0)) - ((fraction < 0) & (raised > 0))
        result = raised if result is None else combine(result, raised)
    return result


def _ranked(request: Stencil, a: NDArray[Any]) -> NDArray[Any]:
    windows, cells = _windows(request, a, request.cval), request.cells
    result = np.empty(math.prod(request.shape), a.dtype)
    step = max(1, BLOCK // cells.size)
    for first in range(0, result.size, step):
        places = np.unravel_index(np.arange(first, min(first + step, result.size)), request.shape)
        result[first : first + step] = np.partition(windows[places][:, cells], request.rank)[:, request.rank]
    return result.reshape(request.shape)


def _binary(request: Stencil, a: NDArray[Any], mask: NDArray[Any] | None) -> NDArray[Any]:
    combine = np.logical_and if request.kind == "erosion" else np.logical_or
    for _ in range(request.iterations):
        seen = (values for _, values in _cells(request, np.asarray(a), request.cval))
        stepped = functools.reduce(combine, seen, np.full(request.shape, combine.identity))
        a = stepped if mask is None else np.where(mask != 0, stepped, a)
    return a
