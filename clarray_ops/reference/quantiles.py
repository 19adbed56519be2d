"""NumPy's medians and quantiles, mended where they are lost to an infinite neighbour or to an overflow."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.quantiles import DISCRETE, in_precision, neighbours_of


def median(
    a: ArrayLike, axis: Ints | None = None, out: NDArray[Any] | None = None, overwrite_input: bool = False,
    keepdims: bool = False,
) -> Any:  # fmt: skip
    """See `clarray_ops.median`."""
    data = np.array(a)  # a copy, since `out` may overlap it
    with np.errstate(all="ignore"):
        found = np.median(data, axis, out, keepdims=keepdims)
        if data.dtype.kind not in "fc" or not data.size or np.isfinite(found).all():
            return found
        lines = _sorted_lines(data, axis)
        low, high = lines[(len(lines) - 1) // 2], lines[len(lines) // 2]
        middle = np.empty_like(low)
        middle.real = _halfway(low.real, high.real)
        if data.dtype.kind == "c":
            middle.imag = _halfway(low.imag, high.imag)
        return _mended(found, middle, lines, out)


def quantile(
    a: ArrayLike, q: ArrayLike, axis: Ints | None = None, out: NDArray[Any] | None = None,
    overwrite_input: bool = False, method: str = "linear", keepdims: bool = False, *,
    weights: ArrayLike | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.quantile`."""
    return _quantiles(np.quantile, 1, a, q, axis, out, method, keepdims, weights)


def percentile(
    a: ArrayLike, q: ArrayLike, axis: Ints | None = None, out: NDArray[Any] | None = None,
    overwrite_input: bool = False, method: str = "linear", keepdims: bool = False, *,
    weights: ArrayLike | None = None,
) -> Any:  # fmt: skip
    """What `numpy.percentile` gives for a device array."""
    return _quantiles(np.percentile, 100, a, q, axis, out, method, keepdims, weights)


def nanmedian(
    a: ArrayLike, axis: Ints | None = None, out: NDArray[Any] | None = None, overwrite_input: bool = False,
    keepdims: bool = False,
) -> Any:  # fmt: skip
    """What `numpy.nanmedian` gives for a device array."""
    data = np.array(a)
    if not data.size:
        return np.nanmedian(data, axis, out, keepdims=keepdims)
    return _of_numbers(median, data, axis, out, keepdims)


def nanquantile(
    a: ArrayLike, q: ArrayLike, axis: Ints | None = None, out: NDArray[Any] | None = None,
    overwrite_input: bool = False, method: str = "linear", keepdims: bool = False, *,
    weights: ArrayLike | None = None,
) -> Any:  # fmt: skip
    """What `numpy.nanquantile` gives for a device array."""
    return _nanquantiles(np.nanquantile, quantile, a, q, axis, out, method, keepdims, weights)


def nanpercentile(
    a: ArrayLike, q: ArrayLike, axis: Ints | None = None, out: NDArray[Any] | None = None,
    overwrite_input: bool = False, method: str = "linear", keepdims: bool = False, *,
    weights: ArrayLike | None = None,
) -> Any:  # fmt: skip
    """What `numpy.nanpercentile` gives for a device array."""
    return _nanquantiles(np.nanpercentile, percentile, a, q, axis, out, method, keepdims, weights)


def _nanquantiles(
    numpys: Callable[..., Any], plain: Callable[..., Any], a: Any, q: Any, axis: Any, out: Any, method: str,
    keepdims: Any, weights: Any,
) -> Any:  # fmt: skip
    data = np.array(a)
    if not data.size or weights is not None:
        return numpys(data, q, axis, out, method=method, keepdims=keepdims, weights=weights)
    return _of_numbers(functools.partial(plain, q=q, method=method), data, axis, out, keepdims)


def _of_numbers(plain: Callable[..., Any], data: NDArray[Any], axis: Any, out: Any, keepdims: Any) -> Any:
    """The plain function of each slice's numbers, or of one NaN if it has none."""
    result = np.array(plain(data, axis=axis, keepdims=keepdims), order="C")
    lines = _sorted_lines(data, axis)
    counts, columns = np.count_nonzero(lines == lines, axis=0), result.reshape(-1, lines.shape[1])
    for count in np.unique(counts[counts < len(lines)]):
        found = plain(lines[: max(count, 1), counts == count], axis=0)
        columns[:, counts == count] = found.reshape(-1, found.shape[-1])
    if out is None:
        return result[()]
    out[...] = result
    return out


def _quantiles(
    function: Callable[..., Any], whole: int, a: Any, q: Any, axis: Any, out: Any, method: str, keepdims: Any,
    weights: Any,
) -> Any:  # fmt: skip
    data, shares = np.array(a), np.array(q)  # copies, since `out` may overlap them
    with np.errstate(all="ignore"):
        found = function(data, q, axis, out, method=method, keepdims=keepdims, weights=weights)
        if data.dtype.kind != "f" or not data.size or method in DISCRETE or np.isfinite(found).all():
            return found
        lines = _sorted_lines(data, axis)
        shares = in_precision(np.asarray(shares if whole == 1 else np.divide(shares, whole)), len(lines))
        beside = neighbours_of(method, shares, np.int64(len(lines)))
        low, high = (lines[k].astype(np.float64) for k in (beside.first, beside.second))
        part, on_one = beside.part[..., None].astype(np.float64), beside.on_one[..., None]
        nearer, share = np.where(part < 0.5, low, high), np.where(part < 0.5, part, part - 1)
        infinite = np.where(on_one, nearer, low + high)
        finite = 2 * (nearer / 2 + (high / 2 - low / 2) * share)
        return _mended(found, np.where(np.isinf(low) | np.isinf(high), infinite, finite), lines, out)


def _sorted_lines(data: NDArray[Any], axis: Any) -> NDArray[Any]:
    """A column for each slice."""
    axes = np.arange(data.ndim) if axis is None else np.ravel(axis).astype(int)
    moved = np.moveaxis(data, tuple(axes), tuple(range(len(axes))))
    lines: NDArray[Any] = moved.reshape(math.prod(moved.shape[: len(axes)]), -1)
    return np.sort(lines, 0)


def _halfway(low: NDArray[Any], high: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.where(np.isfinite(low + high), (low + high) / 2, low / 2 + high / 2))


def _mended(found: Any, right: NDArray[Any], lines: NDArray[Any], out: NDArray[Any] | None) -> Any:
    """NumPy's result stays where it is finite, and for a slice that has a NaN."""
    result = np.asarray(found) if out is None else out
    has_nan = np.broadcast_to(np.isnan(lines[-1]), right.shape).reshape(result.shape)
    np.copyto(result, right.reshape(result.shape), "unsafe", ~np.isfinite(result) & ~has_nan)
    return result[()] if out is None else out
