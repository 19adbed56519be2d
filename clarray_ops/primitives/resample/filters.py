"""Where the outputs of an axis lie, and what they make of the inputs around them.

Positions are exact fractions, so they alone decide which inputs count; only the weights are rounded.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.resampling import Sampling

Indices: TypeAlias = NDArray[np.int64]
Reals: TypeAlias = NDArray[np.float64]


class Filter(NamedTuple):
    diameter: int
    weigh: Callable[[Reals, float], Any]  # of a distance within the radius, and the parameter


def _cubic(u: Reals, a: float) -> Reals:
    return (u - 1) * np.where(u < 1, ((a + 2) * u - 1) * u - 1, a * (u - 2) ** 2)


def _mitchell(u: Reals, _: float) -> Reals:
    return np.where(u < 1, (21 * u - 36) * u * u + 16, (u - 2) ** 2 * (8 - 7 * u))


def _lanczos(lobes: int) -> Filter:
    return Filter(2 * lobes, lambda u, _: np.where(u == np.rint(u), u == 0, np.sinc(u) * np.sinc(u / lobes)))


def _spline(order: int) -> Filter:
    def weigh(u: Reals, _: float) -> Any:
        inward = [np.maximum((order + 1) / 2 - u - k, 0) for k in range(order // 2 + 1)]
        return sum((-1) ** k * math.comb(order + 1, k) * x**order for k, x in enumerate(inward))

    return Filter(order + 1, weigh)


FILTERS = {
    "box": Filter(1, lambda u, _: np.ones_like(u)),
    "linear": Filter(2, lambda u, _: 1 - u),
    "hamming": Filter(2, lambda u, _: np.sinc(u) * (0.54 + 0.46 * np.cos(np.pi * u))),
    "gaussian": Filter(3, lambda u, _: np.exp(-2 * u * u)),
    "cubic": Filter(4, _cubic),
    "mitchell": Filter(4, _mitchell),
    **{f"lanczos{lobes}": _lanczos(lobes) for lobes in (3, 4, 5)},
    **{f"spline{order}": _spline(order) for order in range(1, 6)},
}


class Footprints(NamedTuple):
    """Output i is made of the `width` inputs from firsts[i] on, which may lie outside the operand."""

    firsts: Indices
    width: int
    period: int  # outputs that are this far apart have the same weights
    weigh: Callable[[Indices], NDArray[Any]]  # the weights of those outputs, up to a factor


class Grid(NamedTuple):
    """Output i lies at positions[i] / unit, and step / unit from the next. Both of those are even."""

    positions: NDArray[Any]  # Python's integers, where 64 bits are too few
    step: int
    unit: int

    @classmethod
    def of(cls, sampling: Sampling) -> Grid:
        (begin, end), outputs = map(Fraction, sampling.region or (0, sampling.n)), sampling.outputs
        corners = int(sampling.coords == "align_corners")
        ratio = sampling.step
        if ratio is None:
            ratio = (end - begin - corners) / (sampling.m - corners) if sampling.m > corners else Fraction(0)
        unit = 2 * math.lcm(begin.denominator, ratio.denominator)
        step = int(ratio * unit)
        first = int(begin * unit) + ((step - unit) // 2 if sampling.coords == "half_pixel" else 0)
        huge = abs(first) + (sampling.m + 16) * (step + unit) >= 2**62
        numbers = np.arange(outputs.start, outputs.stop, dtype=object if huge else np.int64)
        return cls(numbers * step + first, step, unit)

    def floor(self, nudge: int) -> Indices:
        return np.asarray((self.positions + nudge) // self.unit, np.int64)


def nearest_indices(sampling: Sampling) -> Indices:
    if sampling.recipe is not None:
        found = sampling.recipe(sampling).firsts[sampling.outputs.start : sampling.outputs.stop]
    else:
        grid = Grid.of(sampling)
        half = grid.unit // 2
        nudges = {"floor": 0, "ceil": grid.unit - 1, "half_up": half, "half_down": half - 1}
        found = grid.floor(nudges[sampling.nearest])
    indices: Indices = np.clip(found, 0, sampling.n - 1) - sampling.inputs.start
    return indices


def footprints(sampling: Sampling) -> Footprints:
    if sampling.method == "nearest":
        return _around_nearest(sampling, np.ones(1))
    if sampling.method == "binomial":
        return _around_nearest(sampling, np.array([1.0, 4, 6, 4, 1]))
    if sampling.method == "blur":
        sigmas = np.arange(-sampling.radius, sampling.radius + 1) / sampling.parameter
        return _around_nearest(sampling, np.exp(sigmas * sigmas / -2))
    if sampling.recipe is None:
        return _by_formula(sampling)
    outputs = sampling.outputs
    firsts, weights = (part[outputs.start : outputs.stop] for part in sampling.recipe(sampling))
    width = int(np.flatnonzero(weights.any(axis=0)).max(initial=0)) + 1
    firsts = firsts - sampling.inputs.start
    return Footprints(firsts, width, len(firsts), lambda chosen: weights[chosen, :width])


def _around_nearest(sampling: Sampling, row: Reals) -> Footprints:
    firsts = nearest_indices(sampling) - len(row) // 2
    return Footprints(firsts, len(row), 1, lambda chosen: np.tile(row, (len(chosen), 1)))


def extents(sampling: Sampling) -> tuple[Indices, Indices]:
    """The first and last input of each output, before the border is settled. The sampling has no window."""
    if sampling.method in ("nearest", "binomial", "blur"):
        centres, radius = nearest_indices(sampling), 2 if sampling.method == "binomial" else sampling.radius
        return centres - radius, centres + radius
    if sampling.recipe is None:
        return _support(sampling, Grid.of(sampling))[2:]
    found = footprints(sampling)
    unused = (found.weigh(np.arange(len(found.firsts)))[:, ::-1] != 0).argmax(axis=1)
    return found.firsts, found.firsts + found.width - 1 - unused


def _support(sampling: Sampling, grid: Grid) -> tuple[int, int, Indices, Indices]:
    """The filter's stretch and reach in the grid's units, and each output's first and last input."""
    method, stretch = sampling.method, max(grid.step, grid.unit) if sampling.antialias else grid.unit
    # An output's interval meets the inputs that lie within half of its own length and half of theirs.
    reach = (FILTERS[method].diameter * stretch if method in FILTERS else grid.step + grid.unit) // 2
    return stretch, reach, grid.floor(-reach) + 1, grid.floor(reach - (method != "box"))


def _by_formula(sampling: Sampling) -> Footprints:
    method, grid = sampling.method, Grid.of(sampling)
    stretch, reach, firsts, lasts = _support(sampling, grid)
    width = max(2, int((lasts - firsts).max()) + 1)
    # Distances are floats, and exact unless the unit is too large for that.
    scale = 1 << max(0, grid.unit.bit_length() - 53)
    wholes, parts = grid.floor(0), np.asarray(grid.positions % grid.unit / scale, float)

    def weigh(chosen: Indices) -> Reals:
        inputs = firsts[chosen, None] + np.arange(width)
        distance = abs((inputs - wholes[chosen, None]) * (grid.unit / scale) - parts[chosen, None])
        if method in FILTERS:
            weights = FILTERS[method].weigh(distance / (stretch / scale), sampling.parameter)
        elif method == "area":
            weights = np.clip(reach / scale - distance, 0, min(grid.step, grid.unit) / scale)
        else:
            weights = 1.0
        return np.where(inputs <= lasts[chosen, None], weights, 0.0)

    period = grid.unit // math.gcd(grid.step, grid.unit)
    return Footprints(firsts - sampling.inputs.start, width, period, weigh)
