"""Tap tables: for each output along an axis, the inputs that it is made of and their weights."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.resampling import Sampling
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.borders import PERIODIC, period, seen_at
from clarray_ops.primitives.resample.filters import Footprints, Indices, footprints

# Tables are built this many weights at a time, which bounds the temporary arrays.
BLOCK = 2**18


class Taps(NamedTuple):
    """out[i] = sum(weights[i, k] * in[starts[i] + k] for k) + shares[i] * cval, along an axis of length n."""

    n: int
    starts: Indices
    weights: NDArray[Any]
    shares: NDArray[Any] | None = None
    rows: Indices | None = None  # if outputs share rows of `weights` and `shares`, which one each has
    outside: str | None = None  # if taps leave the axis, the mode by which the kernel settles them
    sliding: range = range(0)  # outputs that have the same weights, and each start one input later

    @property
    def width(self) -> int:
        return int(self.weights.shape[1])

    @property
    def period(self) -> int:
        return period(self.n, self.outside)

    @property
    def span(self) -> range:
        """The inputs that are read."""
        if self.outside:
            return range(self.n)
        return range(int(self.starts.min()), int(self.starts.max()) + self.width)

    def within(self, span: range) -> Taps:
        """For an input that is only that part of the axis."""
        return self._replace(n=len(span), starts=self.starts - span.start)

    def cropped(self, kept: range) -> Taps:
        """For only those outputs, which rise. Each keeps its taps, zero weights included."""
        part, sliding = slice(kept.start, kept.stop, kept.step), range(0)
        if self.sliding and kept.step == 1:
            sliding = range(*np.searchsorted(kept, [self.sliding.start, self.sliding.stop]).tolist())
        taps = self._replace(starts=self.starts[part], sliding=sliding)
        if self.rows is not None:
            return taps._replace(rows=self.rows[part])
        return taps._replace(
            weights=self.weights[part], shares=None if self.shares is None else self.shares[part]
        )

    def mirrored(self) -> Taps:
        """For the same input, read from its other end."""
        starts = self.n - self.width - self.starts
        return self._replace(starts=starts, weights=self.weights[:, ::-1], sliding=range(0)).lapped()

    def lapped(self) -> Taps:
        """Where the border repeats, with the starts moved by whole periods so that none is negative."""
        if self.outside not in PERIODIC:
            return self
        return self._replace(starts=self.starts - self.starts.min() // self.period * self.period)

    def widened(self, width: int) -> Taps:
        """With zero weights appended, which may reach past the axis."""
        weights = np.zeros((len(self.weights), width), self.weights.dtype)
        weights[:, : self.width] = self.weights
        return self._replace(weights=weights)


def tap_table(sampling: Sampling, dtype: DType, most_unshared: float) -> Taps:
    """With weights of that dtype. In a table of more than `most_unshared`, equal rows are kept once."""
    n, mode, found = len(sampling.inputs), sampling.mode, footprints(sampling)
    m, width = len(found.firsts), min(found.width, n)
    distinct, rows = np.arange(m), None
    if width > 2 and m * width > most_unshared:
        distinct, rows = _distinct_rows(found, n)

    starts = found.firsts.copy()
    weights, shares = np.empty((len(distinct), width), dtype), np.zeros(len(distinct), dtype)
    block = ceil_div(BLOCK, found.width)
    for first in range(0, len(distinct), block):
        part = slice(first, first + block)
        chosen = distinct[part]
        starts[chosen], weights[part], shares[part] = _folded(n, starts[chosen], found.weigh(chosen), mode)
    outside = mode if mode == "wrap" else None
    sliding = _interior(found, n) if sampling.method == "blur" else range(0)
    return Taps(n, starts, weights, shares if mode == "constant" else None, rows, outside, sliding).lapped()


def unfolded_table(sampling: Sampling, dtype: DType) -> Taps:
    """For terms that are rounded one by one, so that two taps on the edge are not the same as their sum."""
    found = footprints(sampling)
    weights = found.weigh(np.arange(len(found.firsts)))
    return Taps(len(sampling.inputs), found.firsts, weights.astype(dtype), outside="edge")


def one_row_table(sampling: Sampling, dtype: DType) -> Taps:
    """For a blur so wide that a row of weights for each output near the border would be too many."""
    found = footprints(sampling)
    row = found.weigh(np.zeros(1, np.int64))
    n, rows = len(sampling.inputs), np.zeros_like(found.firsts)
    return Taps(n, found.firsts, (row / row.sum()).astype(dtype), None, rows, sampling.mode).lapped()


def _interior(found: Footprints, n: int) -> range:
    """The outputs that have no tap outside the axis."""
    return range(*np.searchsorted(found.firsts, [0, n - found.width + 1]).tolist())


def _distinct_rows(found: Footprints, n: int) -> tuple[Indices, Indices | None]:
    """The outputs whose weights have to be worked out, and which of them each output is like."""
    m, interior = len(found.firsts), _interior(found, n)
    begin, end = interior.start, interior.stop
    repeats = end - begin - found.period
    if 2 * repeats < m:
        return np.arange(m), None
    rows = np.arange(m)
    rows[begin:end] = begin + np.arange(end - begin) % found.period
    rows[end:] -= repeats
    return np.concatenate([np.arange(begin + found.period), np.arange(end, m)]), rows


def _folded(n: int, firsts: Indices, weights: NDArray[Any], mode: str) -> tuple[Indices, NDArray[Any], Any]:
    """Starts, weights and shares once the taps outside an axis of length n are settled."""
    count, width = len(firsts), min(weights.shape[1], n)
    inputs = firsts[:, None] + np.arange(weights.shape[1])
    outside = (inputs < 0) | (inputs >= n)
    if mode == "renormalize":
        weights = np.where(outside, 0, weights)
    if weights.dtype.kind == "f":
        totals = weights.sum(axis=1)
        empty = totals == 0  # as when a box lies outside; the tap in the middle then serves
        weights[empty, (weights.shape[1] - 1) // 2] += 1
        weights = weights / (totals + empty)[:, None]
    shares = 0
    if mode == "constant":
        shares, weights = (weights * outside).sum(axis=1), np.where(outside, 0, weights)
    if mode == "wrap" and weights.shape[1] <= n:
        return firsts, weights, shares

    inputs = seen_at(inputs, n, mode)
    starts = np.minimum(inputs.min(axis=1), n - width)
    cells = inputs + (np.arange(count) * width - starts)[:, None]
    return starts, np.bincount(cells.ravel(), weights.ravel(), count * width).reshape(count, width), shares
