"""B-splines at points, tap by tap."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.warps import NEARLY_ONE, TAP_MODES, Warp, affine_map
from clarray_ops.reference.results import cast
from clarray_ops.reference.stencils import exactly, is_beyond_floats, wrapped
from clarray_ops.reference.weights import bspline

FARTHEST = 2.0**62  # a point that is further away has no place in a border that repeats


def compute(
    request: Warp, a: NDArray[Any], map: NDArray[Any], offsets: NDArray[Any] | None = None
) -> NDArray[Any]:
    fill = rounded(np.asarray(request.cval), request.dtype)
    if 0 in request.shape or not a.size:
        return np.full(request.shape, fill)
    with np.errstate(all="ignore"):
        points = map.astype(float) if offsets is None else _mapped(request, a.ndim, map, offsets)
        starts = request.starts or [0] * len(points)
        axes = [
            _taps(request, point + request.margin, start, a.shape[axis])
            for axis, point, start in zip(request.axes, points, starts, strict=True)
        ]
        result = rounded(_interpolated(request, a, [taps for taps, _ in axes]), request.dtype)
    for _, filled in axes:
        result = np.where(filled, fill, result)
    return np.array(np.broadcast_to(result, request.shape), order="C")


def rounded(x: NDArray[Any], dtype: DType) -> NDArray[Any]:
    """Half away from zero, and within the dtype's limits. NaN gives 0. A bool is cast as in C."""
    if dtype.kind not in "iu":
        return wrapped(x * NEARLY_ONE if dtype.kind == "b" and x.dtype.kind == "f" else x, dtype)
    limits = np.iinfo(dtype)
    if x.dtype.kind in "biu":
        own = np.iinfo(np.uint8 if x.dtype == bool else x.dtype)
        return np.asarray(np.clip(x, max(own.min, limits.min), min(own.max, limits.max)), dtype)
    if x.dtype == object:
        nearest = np.frompyfunc(lambda v: (int(2 * v) + (1 if v > 0 else -1) * (int(2 * v) % 2)) // 2, 1, 1)
        return np.asarray(nearest(np.clip(np.where(x == x, x, 0), limits.min, limits.max)), object).astype(
            dtype
        )
    whole = np.nan_to_num(np.trunc(x + np.copysign(0.5, x, dtype=float)))
    return np.where(
        whole >= float(limits.max), dtype.type(limits.max), cast(np.maximum(whole, limits.min), dtype)
    )


def _mapped(
    request: Warp, rank: int, matrix: NDArray[Any], offsets: NDArray[Any]
) -> list[NDArray[np.float64]]:
    matrix, offsets = affine_map(len(request.axes), matrix, offsets)
    grid, first = np.indices(request.shape, sparse=True), request.first or [0] * len(request.shape)
    indices = [grid[axis] + first[axis] + request.centred / 2 for axis in request.columns(rank)]
    return [
        sum(
            (float(entry) * index for entry, index in zip(row, indices, strict=True)),
            np.asarray(offset, float),
        )
        for row, offset in zip(matrix, offsets, strict=True)
    ]


def _taps(request: Warp, x: NDArray[np.float64], start: int, n: int) -> tuple[list[Any], NDArray[np.bool_]]:
    """Each tap's element, or n for the constant, with its weight; and where the result is the constant."""
    mode, order = TAP_MODES[request.mode], request.order
    filled = np.isnan(x) if mode == "edge" else ~(np.abs(x) <= FARTHEST)
    x = np.where(filled, start, np.clip(x, -FARTHEST, FARTHEST))
    rest, upper = x - np.floor(x), x + 0.5 >= np.floor(x) + 1
    whole = np.floor(x).astype(np.int64) - start
    beyond = (whole < 0) | (whole + (rest > 0) >= n)
    if request.mode == "constant":
        filled = filled | beyond
    elif request.mode == "wrap":
        lapped = whole % max(n - 1, 1)
        whole = np.where(beyond, np.where((whole < 0) & (lapped == 0) & (rest == 0), n - 1, lapped), whole)
    period = max(1, {"wrap": n, "reflect": 2 * n - 2}.get(mode, 2 * n))
    if mode in ("reflect", "symmetric"):  # a tie is rounded up after the point has been mirrored
        upper &= (rest != 0.5) | (whole % period < n - ((whole < 0) & (mode == "reflect")))
    line = np.pad(np.arange(n), (0, period), "edge" if mode == "constant" else mode)  # type: ignore[call-overload]
    taps = []
    for tap in range(order + 1):
        step = tap - order // 2 + (upper if order % 2 == 0 else 0)
        place = whole + step
        seen = line[np.clip(place, 0, n - 1) if mode in ("edge", "constant") else place % period]
        taps.append(
            (
                np.where(seen == place, seen, n) if mode == "constant" else seen,
                order and bspline(step - rest, order),
            )
        )
    return taps, filled


def _interpolated(request: Warp, a: NDArray[Any], axes: list[list[Any]]) -> NDArray[Any]:
    index: list[Any] = list(np.indices(request.shape, sparse=True)) if len(axes) < a.ndim else [0] * a.ndim
    is_exact = request.order > 0 and is_beyond_floats(a)
    real = exactly if is_exact else lambda x: np.asarray(x, float)
    total = weights = real(0)
    for taps in itertools.product(*axes):
        outside = np.False_
        for axis, (seen, _) in zip(request.axes, taps, strict=True):
            index[axis], outside = np.minimum(seen, a.shape[axis] - 1), outside | (seen == a.shape[axis])
        if request.order == 0:
            return np.where(
                outside, *[rounded(np.asarray(x), request.dtype) for x in (request.cval, a[*index])]
            )
        weight = real(math.prod([weight for _, weight in taps]))
        values = np.where(outside, real(request.cval), real(a[*index]))
        total, weights = total + np.where(weight != 0, weight * values, 0), weights + weight
    return np.asarray(total / weights if is_exact else total)
