"""Parts of the recipes that several libraries share."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.resampling import FixedPoint, Sampling, Windows

Reals: TypeAlias = NDArray[Any]
Filter: TypeAlias = Callable[[Reals], Reals]

PILLOW_BITS = 22
PILLOW_PASS = FixedPoint(PILLOW_BITS, 2 ** (PILLOW_BITS - 1))


def outputs(sampling: Sampling, dtype: Any = np.float64) -> Reals:
    return np.arange(sampling.m).astype(dtype)


def picks(positions: Reals) -> Windows:
    """The inputs in which those positions lie."""
    return Windows(np.floor(positions).astype(np.int64), np.ones((len(positions), 1)))


def running_picks(begin: float, step: float, m: int) -> Windows:
    """Pixel centres that are found by adding the step again and again, with the error of that."""
    terms = np.full(m, step)
    terms[0] = begin + step * 0.5
    return picks(np.cumsum(terms))


def pairs(firsts: Reals, seconds: Reals, whole: float) -> Windows:
    """Two taps that add up to `whole`, from the weight of the second."""
    return Windows(firsts.astype(np.int64), np.stack([whole - seconds, seconds], axis=1))


def triangle(t: Reals) -> Reals:
    return np.maximum(1 - abs(t), 0)


def sinc(t: Reals) -> Reals:
    angle = np.where(t == 0, 1, t * math.pi)
    return np.where(t == np.rint(t), t == 0, np.sin(angle) / angle)


def lanczos3(t: Reals) -> Reals:
    return np.where(abs(t) < 3, sinc(t) * sinc(t / 3), 0)


def convolution(n: int, centres: Reals, step: float, radius: float, weigh: Filter) -> Windows:
    """Pillow's windows, in its order of operations. `centres` count from the edge of the first pixel."""
    stretch = max(step, 1.0)
    firsts = np.clip((centres - radius * stretch + 0.5).astype(np.int64), 0, n - 1)
    ends = np.minimum((centres + radius * stretch + 0.5).astype(np.int64), n)
    inputs = firsts[:, None] + np.arange(max(1, (ends - firsts).max()))
    weights = np.where(inputs < ends[:, None], weigh((inputs - centres[:, None] + 0.5) * (1 / stretch)), 0.0)
    totals = weights.cumsum(axis=1)[:, -1:]  # from left to right, as `sum` is not
    return Windows(firsts, weights / np.where(totals == 0, 1, totals))


def in_fixed_point(windows: Windows, bits: int = PILLOW_BITS) -> Windows:
    """Weights that are rounded to that many bits, ties away from zero, for `PILLOW_PASS`."""
    rounded = (windows.weights * 2.0**bits + np.copysign(0.5, windows.weights)).astype(np.int32)
    return Windows(windows.firsts, rounded << (PILLOW_BITS - bits))
