"""Tap tables: for each output along an axis, the inputs that it is made of and their weights.

Positions are exact fractions; only the weights are rounded.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.resize import Sampling
from clarray_ops.plan.arithmetic import ceil_div

Indices: TypeAlias = NDArray[np.int64]
Reals: TypeAlias = NDArray[np.float64]

# Tables are built this many weights at a time, which bounds the temporary arrays.
BLOCK = 2**18


class Filter(NamedTuple):
    radius: int
    weigh: Callable[[Reals], Reals]  # of a distance below the radius


FILTERS = {"linear": Filter(1, lambda distance: 1 - distance)}


class Taps(NamedTuple):
    """out[i] = sum(weights[i, k] * in[starts[i] + k] for k) + shares[i] * cval, within the axis."""

    starts: Indices
    weights: NDArray[Any]
    shares: NDArray[Any]

    @property
    def width(self) -> int:
        return int(self.weights.shape[1])

    def mirrored(self, n: int) -> Taps:
        """For the same input of length n, read from its other end."""
        return Taps(n - self.width - self.starts, self.weights[:, ::-1], self.shares)

    def widened(self, width: int) -> Taps:
        """With zero weights appended, which may reach past the axis."""
        return self._replace(weights=np.pad(self.weights, ((0, 0), (0, width - self.width))))


class Grid(NamedTuple):
    """Output i lies at (first + i * step) / unit."""

    first: int
    step: int
    unit: int

    @classmethod
    def of(cls, n: int, m: int, coords: str) -> Grid:
        if coords == "align_corners":
            return cls(0, n - 1, m - 1) if m > 1 else cls(0, 0, 1)
        return cls(n - m, 2 * n, 2 * m) if coords == "half_pixel" else cls(0, n, m)

    def numerators(self, start: int, stop: int) -> Indices:
        return self.first + np.arange(start, stop, dtype=np.int64) * self.step


def nearest_indices(n: int, m: int, sampling: Sampling) -> Indices:
    grid = Grid.of(n, m, sampling.coords)
    nudges = {"floor": 0, "ceil": grid.unit - 1, "half_up": grid.unit // 2, "half_down": (grid.unit - 1) // 2}
    indices: Indices = np.clip((grid.numerators(0, m) + nudges[sampling.nearest]) // grid.unit, 0, n - 1)
    return indices


def tap_table(n: int, m: int, sampling: Sampling, real: DType) -> Taps:
    """From n inputs to m outputs, with weights of the dtype `real`."""
    if sampling.method == "nearest":
        return Taps(nearest_indices(n, m, sampling), np.ones((m, 1), real), np.zeros(m, real))
    grid, (radius, weigh) = Grid.of(n, m, sampling.coords), FILTERS[sampling.method]
    stretch = max(grid.step, grid.unit) if sampling.antialias else grid.unit
    width = ceil_div(2 * radius * stretch, grid.unit)
    table = Taps(np.empty(m, np.int64), np.empty((m, min(width, n)), real), np.empty(m, real))
    rows = ceil_div(BLOCK, width)
    for start in range(0, m, rows):
        x = grid.numerators(start, min(start + rows, m))[:, None]
        inputs = (x - radius * stretch) // grid.unit + 1 + np.arange(width)
        distance = np.abs(inputs * grid.unit - x) / stretch
        weights = np.where(distance < radius, weigh(distance), 0)
        for whole, part in zip(table, _within(n, inputs, weights, sampling.mode), strict=True):
            whole[start : start + rows] = part
    return table


def _within(n: int, inputs: Indices, weights: Reals, mode: str) -> Taps:
    """Settle the taps that lie outside an axis of length n, and make each row add up to 1."""
    rows, width = len(inputs), min(inputs.shape[1], n)
    outside = np.where((inputs < 0) | (inputs >= n), weights, 0)
    kept = weights if mode == "edge" else weights - outside
    totals = (kept if mode == "renormalize" else weights).sum(axis=1)
    starts = np.clip(inputs[:, 0], 0, n - width)
    cells = np.clip(inputs, 0, n - 1) + (np.arange(rows) * width - starts)[:, None]
    folded = np.bincount(cells.ravel(), kept.ravel(), rows * width).reshape(rows, width)
    shares = outside.sum(axis=1) / totals if mode == "constant" else np.zeros(rows)
    return Taps(starts, folded / totals[:, None], shares)
