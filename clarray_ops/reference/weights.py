"""The weights of one resampled axis, straight from the formulas in docs/resize.md."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.resampling import Sampling, Windows

RADII = {
    "linear": 1, "cubic": 2, "lanczos3": 3, "lanczos4": 4, "lanczos5": 5, "hamming": 1, "box": 0.5,
    "mitchell": 2, "gaussian": 1.5, **{f"spline{order}": (order + 1) / 2 for order in range(1, 6)},
}  # fmt: skip


def windows(sampling: Sampling) -> Windows:
    """Before the border is settled and the weights are divided by their sum."""
    firsts, weights = _along_whole_axis(sampling)
    return Windows(firsts - sampling.inputs.start, weights)


def _along_whole_axis(sampling: Sampling) -> Windows:
    if sampling.recipe is not None:
        wanted = slice(sampling.outputs.start, sampling.outputs.stop)
        return Windows(*(part[wanted] for part in sampling.recipe(sampling)))
    x, step, unit = _positions(sampling)
    if sampling.overhangs and sampling.mode == "renormalize":
        x = np.minimum(np.maximum(x, -unit // 2), sampling.n * unit - unit // 2)
    if sampling.method in ("area", "adaptive"):
        return _overlaps(x + (unit - step) // 2, step, unit, sampling.method)
    if sampling.method in RADII:
        return _filtered(x, max(step, unit) if sampling.antialias else unit, unit, sampling)
    if sampling.method == "blur":
        row = np.exp(-0.5 * (np.arange(-sampling.radius, sampling.radius + 1) / sampling.parameter) ** 2)
    else:
        row = np.array([1.0, 4, 6, 4, 1] if sampling.method == "binomial" else [1.0])
    centres = _rounded(x, unit, sampling.nearest)
    centres = centres if sampling.overhangs else np.clip(centres, 0, sampling.n - 1)
    return Windows(centres - len(row) // 2, np.broadcast_to(row, (len(x), len(row))))


def _positions(sampling: Sampling) -> tuple[NDArray[Any], int, int]:
    """Each output's position x and the step r between outputs, as numerators over one even denominator."""
    lo, hi = map(Fraction, sampling.region or (0, sampling.n))
    if sampling.step is not None:
        r = sampling.step
    elif sampling.coords == "align_corners":
        r = (hi - lo - 1) / (sampling.m - 1) if sampling.m > 1 else Fraction(0)
    else:
        r = (hi - lo) / sampling.m
    unit = 2 * math.lcm(lo.denominator, r.denominator)
    step, first = int(r * unit), int(lo * unit)
    if sampling.coords == "half_pixel":
        first += (step - unit) // 2
    fits = (abs(first) + (sampling.m + 16) * max(step, unit) + sampling.n * unit) < 2**62
    i = np.arange(sampling.outputs.start, sampling.outputs.stop).astype(np.int64 if fits else object)
    return first + i * step, step, unit


def _rounded(x: NDArray[Any], unit: int, nearest: str) -> NDArray[np.int64]:
    excess = x % unit
    goes_up = {
        "floor": False,
        "ceil": excess > 0,
        "half_up": 2 * excess >= unit,
        "half_down": 2 * excess > unit,
    }[nearest]
    return np.asarray(x // unit + goes_up, np.int64)


def _overlaps(begins: NDArray[Any], step: int, unit: int, method: str) -> Windows:
    begins = begins[:, None]
    edges = (begins // unit + np.arange(step // unit + 2)) * unit
    overlaps = np.maximum(np.minimum(edges + unit, begins + step) - np.maximum(edges, begins), 0)
    weights = overlaps / step if method == "area" else overlaps > 0
    return Windows((begins[:, 0] // unit).astype(np.int64), weights.astype(np.float64))


def _filtered(x: NDArray[Any], stretch: int, unit: int, sampling: Sampling) -> Windows:
    reach = int(Fraction(RADII[sampling.method]) * stretch)
    firsts = (x - reach) // unit + 1
    offsets = (firsts[:, None] + np.arange(-(-2 * reach // unit))) * unit - x[:, None]
    inside = offsets <= reach if sampling.method == "box" else offsets < reach
    u = (abs(offsets) / stretch).astype(np.float64)
    # A distance that only rounds to a whole number is no zero of the filter.
    rests = abs(offsets) - np.rint(u).astype(np.int64).astype(offsets.dtype) * stretch
    u = np.where(u % 1 == 0, np.nextafter(u, u + np.sign(rests).astype(np.float64)), u)
    return Windows(firsts.astype(np.int64), np.where(inside, _kernel(u, sampling), 0.0))


def bspline(x: NDArray[np.float64], order: int) -> Any:
    """Each order is the one before, convolved with a box."""
    if order == 1:
        return np.maximum(1 - np.abs(x), 0)
    half = (order + 1) / 2
    return ((half + x) * bspline(x + 0.5, order - 1) + (half - x) * bspline(x - 0.5, order - 1)) / order


def _kernel(u: NDArray[np.float64], sampling: Sampling) -> Any:
    a = sampling.parameter
    if sampling.method.startswith("spline"):
        return bspline(u, int(sampling.method[-1]))
    match sampling.method:
        case "box":
            return 1.0
        case "linear":
            return 1 - u
        case "cubic":
            return np.where(u < 1, (u - 1) * ((a + 2) * u**2 - u - 1), a * (u - 1) * (u - 2) ** 2)
        case "mitchell":
            return np.where(u < 1, 21 * u**3 - 36 * u**2 + 16, (u - 2) ** 2 * (8 - 7 * u)) / 18
        case "gaussian":
            return np.exp(-2 * u**2)
        case "hamming":
            return np.sinc(u) * (0.54 + 0.46 * np.cos(np.pi * u))
    return np.where((u > 0) & (u % 1 == 0), 0, np.sinc(u) * np.sinc(u / RADII[sampling.method]))


def settled(sampling: Sampling) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each output's inputs, of which n stands for the constant, and their weights, which add up to 1."""
    n, (firsts, weights) = len(sampling.inputs), windows(sampling)
    j = firsts[:, None] + np.arange(weights.shape[1])
    outside = (j < 0) | (j >= n)
    weights = np.where(outside & (sampling.mode == "renormalize"), 0.0, weights)
    weights[weights.sum(axis=1) == 0, (weights.shape[1] - 1) // 2] += 1  # the nearest, if nothing is left
    weights /= weights.sum(axis=1, keepdims=True)
    if not outside.any():
        return j, weights

    margin = max(-j.min(), j.max() - n + 1)
    if sampling.mode == "constant":
        j[outside] = n
    else:
        mode: Any = "edge" if sampling.mode == "renormalize" else sampling.mode
        j = np.pad(np.arange(n), margin, mode)[j + margin]
    # An input that occurs twice gets one weight, or an infinite one would cancel itself.
    rows = np.flatnonzero(outside.any(axis=1))
    _, first, which = np.unique((j[rows] + (n + 1) * rows[:, None]).ravel(), True, True)
    merged = np.zeros(which.size)
    merged[first] = np.bincount(which, weights[rows].ravel())
    weights[rows] = merged.reshape(len(rows), -1)
    return j, weights
