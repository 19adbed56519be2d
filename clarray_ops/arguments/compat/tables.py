"""Parts of the recipes that several libraries share.

Weights are worked out tap by tap and in place: NumPy is slow along the few taps of an output, and in `where`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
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
    return Windows(firsts.astype(np.int64), np.array([whole - seconds, seconds]).T)


def triangle(t: Reals) -> Reals:
    weights = abs(t)
    np.subtract(1, weights, out=weights)
    np.maximum(weights, 0.0, out=weights)
    return weights


def sinc(t: Reals) -> Reals:
    angle = t * math.pi
    weights, whole = np.sin(angle), t == np.rint(t)
    if whole.any():
        angle[whole], weights[whole] = 1, t[whole] == 0
    weights /= angle
    return weights


def lanczos3(t: Reals) -> Reals:
    """From one sine, since sin 3x = sin x (3 - 4 sin^2 x)."""
    angle = t * (math.pi / 3)
    squares, zeros = np.sin(angle), t == np.rint(t)
    zeros |= abs(t) >= 3
    angle[zeros] = 1
    weights = np.divide(squares, angle, out=angle)
    weights *= weights
    squares *= squares
    squares *= -4 / 3
    squares += 1
    weights *= squares
    np.copyto(weights, t == 0, where=zeros)
    return weights


def cubic(u: Reals, inner: Sequence[float], outer: Sequence[float], factor: float = 1) -> Reals:
    """Of distances: ((a u + b) u + c) u + d by `inner` below 1, and then that times `factor` by `outer`."""
    near, far = u * inner[0], u * outer[0]
    for weights, terms in (near, inner), (far, outer):
        for term in terms[1:-1]:
            if term:
                weights += term
            weights *= u
        weights += terms[-1]
    if factor != 1:
        far *= factor
    np.copyto(far, near, where=u < 1)
    far[u >= 2] = 0
    return far


def convolution(n: int, centres: Reals, step: float, radius: float, weigh: Filter) -> Windows:
    """Pillow's windows, in its order of operations. `centres` count from the edge of the first pixel."""
    stretch = max(step, 1.0)
    bounds = centres + np.array([[-radius * stretch], [radius * stretch]])
    bounds += 0.5
    np.trunc(bounds, out=bounds)
    firsts, ends = np.minimum(np.maximum(bounds[0], 0.0), n - 1.0), np.minimum(bounds[1], float(n))
    lengths = ends - firsts
    width = max(1.0, lengths[lengths.argmax()])
    starts = np.minimum(firsts, n - width)  # so that no tap is outside
    t = starts + np.arange(width)[:, None]
    unused = t < firsts
    unused |= t >= ends
    t -= centres
    t += 0.5
    if stretch != 1:
        t *= 1 / stretch
    weights = np.asarray(weigh(t), np.float64)
    weights[unused] = 0
    # From left to right, as NumPy adds rows up but not a column.
    totals = np.add.reduce(weights) if len(centres) > 1 else weights.cumsum()[-1:]
    weights /= totals if np.count_nonzero(totals) == len(totals) else totals + (totals == 0)
    return Windows(starts.astype(np.int64), weights.T)


def in_fixed_point(windows: Windows, bits: int = PILLOW_BITS) -> Windows:
    """Weights that are rounded to that many bits, ties away from zero, for `PILLOW_PASS`."""
    scaled = windows.weights * 2.0**bits
    scaled += np.copysign(0.5, scaled)
    rounded = scaled.astype(np.int32)
    return Windows(windows.firsts, rounded << PILLOW_BITS - bits if bits < PILLOW_BITS else rounded)
