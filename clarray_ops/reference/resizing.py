"""resize, one axis at a time, straight from the formulas in docs/operations.md."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clarray_ops.arguments.common import DType, Ints
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.resize import Resize, Sampling, check_resize
from clarray_ops.reference.results import cast, deliver, optional_out


def resize(
    a: ArrayLike, new_shape: Ints | None = None, *, scale: ArrayLike | None = None, axes: Ints | None = None,
    layout: str | None = None, method: str = "linear", coords: str | None = None,
    antialias: bool | None = None, mode: str | None = None, cval: complex = 0, cubic_a: float | None = None,
    nearest: str | None = None, roi: ArrayLike | None = None, dtype: DTypeLike | None = None,
    rounding: str | None = None, compat: str | None = None, out: NDArray[Any] | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.resize`."""
    a, out = host_array("resize", a), optional_out("resize", out)
    request = check_resize(
        a, new_shape, scale, axes, layout, method, coords, antialias, mode, cval, cubic_a, nearest, roi,
        dtype, rounding, compat, out,
    )  # fmt: skip
    return deliver(compute(request, a), out)


def compute(request: Resize, a: NDArray[Any]) -> NDArray[Any]:
    result = np.empty(request.shape, request.dtype)
    if result.size == 0:
        return result
    cval = np.frombuffer(request.cval, np.complex128)[0]
    changed = [axis for axis in range(a.ndim) if a.shape[axis] != request.shape[axis]]
    with np.errstate(all="ignore"):
        for axis in sorted(changed, key=lambda axis: request.shape[axis] / a.shape[axis]):
            if request.sampling.method == "nearest":
                a = a.take(_nearest(a.shape[axis], request.shape[axis], request.sampling), axis)
            else:
                border = cval if request.dtype.kind == "c" else cval.real
                a = _linear(a, axis, request.shape[axis], request.sampling, border)
        if a.dtype.kind in "iu" and request.dtype.kind in "iu":
            own, limits = np.iinfo(a.dtype), np.iinfo(request.dtype)
            a = np.clip(a, max(own.min, limits.min), min(own.max, limits.max))
        elif request.dtype.kind in "iu":
            a = _to_integer(a.astype(np.float64), request.dtype, request.rounding)
    result[...] = cast(a, request.dtype)
    return result


def _positions(n: int, m: int, coords: str) -> tuple[NDArray[np.int64], int, int]:
    """Each output's position x and the step r between outputs, as numerators over one denominator."""
    i = np.arange(m, dtype=np.int64)
    if coords == "half_pixel":
        return (2 * i + 1) * n - m, 2 * n, 2 * m
    if coords == "asymmetric":
        return i * n, n, m
    return (i * (n - 1), n - 1, m - 1) if m > 1 else (i, 0, 1)


def _nearest(n: int, m: int, sampling: Sampling) -> NDArray[np.int64]:
    x, _, denominator = _positions(n, m, sampling.coords)
    below, excess = np.divmod(x, denominator)
    goes_up = {
        "floor": False,
        "ceil": excess > 0,
        "half_up": 2 * excess >= denominator,
        "half_down": 2 * excess > denominator,
    }[sampling.nearest]
    index: NDArray[np.int64] = np.clip(below + goes_up, 0, n - 1)
    return index


def _linear(a: NDArray[Any], axis: int, m: int, sampling: Sampling, cval: complex) -> NDArray[Any]:
    n = a.shape[axis]
    x, step, denominator = _positions(n, m, sampling.coords)
    radius = max(step, denominator) if sampling.antialias else denominator
    j = ((x - radius) // denominator + 1)[:, None] + np.arange(-(-2 * radius // denominator))
    weights = np.maximum(radius - np.abs(j * denominator - x[:, None]), 0).astype(np.float64)
    outside = (j < 0) | (j >= n)
    if sampling.mode == "renormalize":
        weights[outside] = 0
    weights /= weights.sum(axis=1, keepdims=True)

    def terms(rows: slice, taps: slice) -> NDArray[Any]:
        """Weighted values, with the chosen outputs or taps along the last axis."""
        w = weights[rows, taps].ravel()
        values = lines[..., np.clip(j[rows, taps].ravel(), 0, n - 1)]
        if sampling.mode == "constant":
            values = np.where(outside[rows, taps].ravel(), cval, values)
        if values.dtype.kind == "c":  # part by part, or an infinite one would make the other NaN
            found = np.empty(values.shape, np.complex128)
            found.real, found.imag = values.real * w, values.imag * w
        else:
            found = values * w
        found[..., w == 0] = 0
        return found

    # Loop over the taps or over the outputs, whichever are fewer.
    lines, everything = np.moveaxis(a, axis, -1), slice(None)
    if j.shape[1] <= m:
        result = terms(everything, slice(0, 1))
        for k in range(1, j.shape[1]):
            result += terms(everything, slice(k, k + 1))
    else:
        result = np.stack([terms(slice(i, i + 1), everything).sum(axis=-1) for i in range(m)], axis=-1)
    return np.moveaxis(result, -1, axis)


def _to_integer(x: NDArray[np.float64], dtype: DType, rounding: str) -> NDArray[Any]:
    whole = np.rint(x)
    if rounding == "half_up":
        whole = np.floor(x) + (x - np.floor(x) >= 0.5)
    elif rounding == "trunc":
        # A sum that misses an integer only by the rounding of its weights counts as that integer.
        whole = np.where(np.abs(x - whole) <= np.abs(x) * 2.0**-48, whole, np.trunc(x))
    limits = np.iinfo(dtype)
    inside = (whole > limits.min) & (whole < float(limits.max))
    result = np.where(inside, whole, 0).astype(dtype)
    result[whole <= limits.min] = limits.min
    result[whole >= float(limits.max)] = limits.max
    return result
