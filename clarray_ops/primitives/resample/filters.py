"""Where the outputs of an axis lie, and which inputs they have. The device works out the weights.

Positions are exact fractions, as in kernels/resample/filters.h, so they alone decide which inputs count.
"""

from __future__ import annotations

import math
import struct
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.methods import NEAREST
from clarray_ops.arguments.resampling import Sampling, Windows
from clarray_ops.core import borders
from clarray_ops.core.arithmetic import ceil_div

Indices: TypeAlias = NDArray[np.int64]

# Each method's number in kernels/resample/filters.h, and its diameter.
METHODS = {
    "nearest": (0, 1), "binomial": (1, 5), "blur": (2, 1), "area": (3, 0), "adaptive": (4, 0), "box": (5, 1),
    "linear": (6, 2), "hamming": (7, 2), "gaussian": (8, 3), "cubic": (9, 4), "mitchell": (10, 4),
    **{f"lanczos{lobes}": (11, 2 * lobes) for lobes in (3, 4, 5)},
    **{f"spline{order}": (12, order + 1) for order in range(1, 6)},
}  # fmt: skip
AROUND_NEAREST = ("nearest", "binomial", "blur")

POINT = 64  # bits after it
_SCALE, _FAR = 2.0**POINT, 2**63 - 1 << POINT
_MODES = {mode: k for k, mode in enumerate((*borders.MODES, "renormalize"))}
_NEAREST = {name: k for k, name in enumerate(NEAREST)}
_ALONG = struct.Struct("<16s16s10qd").pack


class Footprints(NamedTuple):
    """Output i lies at x / unit, counted from the operand's first input, where x is first + i * step.

    x is kept from `low` to `high`. Its inputs are those from (x + before) // unit to (x + after) // unit,
    which may lie outside the operand.
    """

    sampling: Sampling  # which has no recipe
    first: int
    step: int
    unit: int
    low: int
    high: int
    before: int
    after: int
    width: int  # the most inputs that an output has

    @classmethod
    def of(cls, sampling: Sampling) -> Footprints:
        _, n, m, method, coords, antialias, mode, nearest, _, radius, region, ratio, _, kept, window = (
            sampling
        )
        end = n << POINT
        lo, hi = (int(region[0] * _SCALE), int(region[1] * _SCALE)) if region else (0, end)
        if ratio is not None:  # too long a denominator makes no tie, so such a ratio may be rounded
            count = min(ratio.denominator, 2**58 // (n + math.ceil(ratio)))
            span = (ratio.numerator * count << POINT) // ratio.denominator
        elif coords == "align_corners":
            count, span = (m - 1, hi - lo - (1 << POINT)) if m > 1 else (1, 0)
        else:
            count, span = (m, hi - lo) if region or m != n else (1, 1 << POINT)
        half = count << POINT
        step, unit, first = (
            2 * span,
            2 * half,
            2 * count * lo + (span - half if coords == "half_pixel" else 0),
        )
        overhangs, low, high = lo < 0 or hi > end, -_FAR, _FAR
        if overhangs and mode == "renormalize":
            low, high = -half, n * unit - half

        diameter = METHODS[method][1] + 2 * radius * (method == "blur")
        if method in AROUND_NEAREST:
            low, high = (low, high) if overhangs else (0, (n - 1) * unit)
            before = (0, unit - 1, half, half - 1)[_NEAREST[nearest]] - diameter // 2 * unit
            after, width = before + (diameter - 1) * unit, diameter
        else:
            widens = not diameter or (antialias and span > half)
            reach = (diameter * span if widens else diameter * half) if diameter else span + half
            before, after, width = unit - reach, reach - (method != "box"), diameter
            if widens:  # the positions' remainders lie this far apart
                gap = math.gcd(step, unit) if high == _FAR and not span % (1 << POINT) else 1
                width = ((first - reach) % gap + unit - gap + reach + after) // unit
            width = max(width, 2)

        if kept or window:
            shift = sampling.inputs.start * unit
            first += sampling.outputs.start * step - shift
            low, high = (low, high) if high == _FAR else (low - shift, high - shift)
        return cls(sampling, first, step, unit, low, high, before, after, width)

    @property
    def period(self) -> int:
        """Outputs that are this far apart have the same weights, but for the border."""
        return self.unit // math.gcd(self.step, self.unit)

    @property
    def interior(self) -> range:
        """The outputs that have no tap outside the operand."""
        first, step, m = self.first + self.before, self.step, len(self.sampling.outputs)
        end = (len(self.sampling.inputs) - self.width + 1) * self.unit
        return (
            range(max(ceil_div(-first, step), 0), min(ceil_div(end - first, step), m)) if step else range(0)
        )

    def extent(self, output: int) -> tuple[int, int]:
        """Its first and last input."""
        x = min(max(self.first + output * self.step, self.low), self.high)
        return (x + self.before) // self.unit, (x + self.after) // self.unit

    def firsts(self) -> Indices:
        """Of every output."""
        return self._inputs(self.before)

    def lasts(self) -> Indices:
        return self._inputs(self.after)

    def _inputs(self, reach: int) -> Indices:
        gap, m = math.gcd(self.step, self.unit), len(self.sampling.outputs)
        first, step, unit = (self.first + reach) // gap, self.step // gap, self.unit // gap
        found = np.arange(m, dtype=np.int64 if abs(first) + m * step + unit < 2**63 else object)
        found *= step
        found += first
        found //= unit
        if self.high != _FAR:
            found = found.clip((self.low + reach) // self.unit, (self.high + reach) // self.unit)
        return np.asarray(found, np.int64)

    def record(self) -> bytes:
        """The Along of kernels/taps/taps.h."""
        sampling, first, step, unit, low, high, _, _, width = self
        _, n, _, method, _, antialias, mode, nearest, parameter, _, _, _, _, _, window = sampling
        number, diameter = METHODS[method]
        if method == "blur":
            diameter, parameter = width, 1 / max(parameter, 1e-30)
        return _ALONG(
            first.to_bytes(16, "little", signed=True), (step >> 1).to_bytes(16, "little"), unit >> POINT + 1,
            low >> POINT, high >> POINT, len(window) if window else n, width, number, diameter, antialias,
            _NEAREST[nearest], _MODES[mode], parameter,
        )  # fmt: skip


def recipe_windows(sampling: Sampling) -> Windows:
    """Another library's taps for the outputs that are kept, counted from the operand's first input."""
    assert sampling.recipe
    firsts, weights = sampling.recipe(sampling)
    if kept := sampling.kept:
        firsts, weights = firsts[kept.start : kept.stop], weights[kept.start : kept.stop]
    if sampling.method == "nearest":
        firsts = np.minimum(np.maximum(firsts, 0), sampling.n - 1)
    width = weights.shape[1]
    while width > 1 and not np.count_nonzero(weights[:, width - 1]):
        width -= 1
    return Windows(firsts - sampling.window.start if sampling.window else firsts, weights[:, :width])


def nearest_indices(sampling: Sampling) -> Indices:
    """Under "constant" they may lie outside the operand."""
    if sampling.recipe:
        return recipe_windows(sampling).firsts
    found: Any = Footprints.of(sampling).firsts()
    if sampling.overhangs and sampling.mode != "constant":
        found = borders.seen_at(found, len(sampling.inputs), sampling.mode)
    return np.asarray(found)
