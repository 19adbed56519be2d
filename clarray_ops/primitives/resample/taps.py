"""Tap tables: for each output along an axis, the inputs that it is made of and their weights."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.resampling import Sampling
from clarray_ops.core.arithmetic import round_up
from clarray_ops.core.borders import PERIODIC, period, seen_at
from clarray_ops.core.tuning import Tuning
from clarray_ops.primitives.resample.fills import Entries
from clarray_ops.primitives.resample.filters import Footprints, Indices, recipe_windows
from clarray_ops.primitives.resample.table_sizes import tap_count

# Images of new shapes have few lengths between them, so the tables of recipes are kept.
TABLES_KEPT, MOST_KEPT_WEIGHTS = 512, 2**13


class Taps(NamedTuple):
    """out[i] = sum(weights[i, k] * in[starts[i] + k] for k) + shares[i] * cval, along an axis of length n."""

    n: int
    starts: Indices
    weights: NDArray[Any]
    shares: NDArray[Any] | None = None
    rows: Indices | None = None  # if outputs share rows of `weights` and `shares`, which one each has
    outside: str | None = None  # if taps leave the axis, the mode by which the kernel settles them
    sliding: range | None = (
        None  # of a blur: outputs that have the same weights, and each start an input later
    )
    entries: Entries | None = None  # if `weights` and `shares` are zeros, which the device replaces
    leads: Indices | None = None  # of such entries, the zeros that stay before each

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

    def reach(self) -> tuple[Indices, Indices]:
        """Bounds on each output's first and last input whose weight is not 0. No rows are shared."""
        starts, ends = self.starts, self.starts + self.width - 1
        if self.entries is None:
            used = self.weights != 0
            return starts + used.argmax(axis=1), ends - used[:, ::-1].argmax(axis=1)
        found, outputs, flipped = self.entries
        if len(found.sampling.inputs) != self.n:
            return starts, ends
        firsts, lasts = found.firsts()[outputs], found.lasts()[outputs]
        if found.sampling.mode in PERIODIC:  # a mirror shows the inputs that lie as far inside
            firsts, lasts = np.minimum(firsts, 2 * self.n - 2 - lasts), np.maximum(lasts, -firsts)
        if flipped:
            firsts, lasts = self.n - 1 - lasts, self.n - 1 - firsts
        return firsts.clip(starts, ends), lasts.clip(starts, ends)

    def aligned(self, inputs: int, taps: int) -> Taps:
        """Padded with zeros, so that the starts and the width are multiples of those. No rows are shared."""
        leads = self.starts % inputs
        table = self._replace(starts=self.starts - leads)
        width = round_up(self.width + int(leads.max()), taps)
        if self.entries:
            return table.widened(width)._replace(leads=leads)
        weights = np.zeros((len(leads), width), self.weights.dtype)
        np.put_along_axis(weights, leads[:, None] + np.arange(self.width), self.weights, axis=1)
        return table._replace(weights=weights)

    def within(self, span: range) -> Taps:
        """For an input that is only that part of the axis."""
        return self._replace(n=len(span), starts=self.starts - span.start)

    def cropped(self, kept: range) -> Taps:
        """For only those outputs, which rise. Each keeps its taps, zero weights included."""
        part, sliding = slice(kept.start, kept.stop, kept.step), None if self.sliding is None else range(0)
        if self.sliding and kept.step == 1:
            sliding = range(*np.searchsorted(kept, [self.sliding.start, self.sliding.stop]).tolist())
        taps = self._replace(starts=self.starts[part], sliding=sliding)
        if self.rows is not None:
            return taps._replace(rows=self.rows[part])
        entries = self.entries and self.entries._replace(outputs=self.entries.outputs[part])
        shares = None if self.shares is None else self.shares[part]
        return taps._replace(weights=self.weights[part], shares=shares, entries=entries)

    def mirrored(self) -> Taps:
        """For the same input, read from its other end."""
        starts, entries = (
            self.n - self.width - self.starts,
            self.entries and self.entries._replace(flipped=True),
        )
        return self._replace(
            starts=starts, weights=self.weights[:, ::-1], sliding=None, entries=entries
        ).lapped()

    def lapped(self) -> Taps:
        """Where the border repeats, with the starts moved by whole periods so that none is negative."""
        if self.outside not in PERIODIC:
            return self
        return self._replace(starts=self.starts - self.starts.min() // self.period * self.period)

    def widened(self, width: int) -> Taps:
        """With zero weights appended, which may reach past the axis."""
        if self.entries:
            return self._replace(weights=np.broadcast_to(self.weights[:, :1], (len(self.weights), width)))
        weights = np.zeros((len(self.weights), width), self.weights.dtype)
        weights[:, : self.width] = self.weights
        return self._replace(weights=weights)


def tap_table(sampling: Sampling, dtype: DType, most_unshared: float) -> Taps:
    """With weights of that dtype. In a table of more than `most_unshared`, equal rows are kept once."""
    if sampling.recipe:
        is_small = sampling.m * tap_count(sampling) <= MOST_KEPT_WEIGHTS
        return (_kept_table if is_small else _recipe_table)(sampling._replace(axis=0), dtype)
    n, mode, found = len(sampling.inputs), sampling.mode, Footprints.of(sampling)
    starts = _folded_starts(found.firsts(), found.width, n, mode)
    m, width = len(starts), min(found.width, n)
    distinct, rows = (
        _distinct_rows(found, m) if width > 2 and m * width > most_unshared else (np.arange(m), None)
    )
    weights = np.broadcast_to(dtype.type(0), (len(distinct), width))
    shares = weights[:, 0] if mode == "constant" else None
    return Taps(
        n, starts, weights, shares, rows, mode if mode == "wrap" else None,
        found.interior if sampling.method == "blur" else None, Entries(found, distinct),
    ).lapped()  # fmt: skip


def unfolded_table(sampling: Sampling, dtype: DType) -> Taps:
    """For terms that are rounded one by one, so that two taps on the edge are not the same as their sum."""
    firsts, weights = recipe_windows(sampling)
    return Taps(len(sampling.inputs), firsts, weights.astype(dtype), outside="edge")


def has_one_row(sampling: Sampling, tuning: Tuning) -> bool:
    """Whether it is a blur so wide that a row of weights for each output near the border is too many."""
    return sampling.method == "blur" and min(2 * sampling.radius, sampling.n) > tuning.widest_folded_blur


def one_row_table(sampling: Sampling, dtype: DType) -> Taps:
    firsts, width = Footprints.of(sampling).firsts(), 2 * sampling.radius + 1
    alone = Footprints.of(sampling._replace(n=width, m=width, mode="edge", kept=None, window=None))
    weights, entries = np.zeros((1, width), dtype), Entries(alone, np.array([sampling.radius]))
    n, rows = len(sampling.inputs), np.zeros_like(firsts)
    return Taps(n, firsts, weights, None, rows, sampling.mode, None, entries).lapped()


def _distinct_rows(found: Footprints, m: int) -> tuple[Indices, Indices | None]:
    """The outputs whose weights have to be worked out, and which of them each output is like."""
    begin, end, cycle = found.interior.start, found.interior.stop, found.period
    repeats = end - begin - cycle
    if 2 * repeats < m:
        return np.arange(m), None
    rows = np.arange(m)
    rows[begin:end] = begin + np.arange(end - begin) % cycle
    rows[end:] -= repeats
    return np.concatenate([np.arange(begin + cycle), np.arange(end, m)]), rows


def _folded_starts(firsts: Indices, count: int, n: int, mode: str) -> Indices:
    """As `folded_start` of kernels/resample/filters.h, but that under "wrap" they go on rising."""
    if mode == "wrap" and count < n:
        return firsts
    if mode in PERIODIC and count < n:
        phases = firsts % period(n, mode)
        firsts = np.where(phases < n, phases, seen_at(phases, n, mode) - count + 1)
    return np.maximum(np.minimum(firsts, n - count), 0)


def _recipe_table(sampling: Sampling, dtype: DType) -> Taps:
    """Other libraries have no border that repeats. Only the outputs at the `ends` have taps outside."""
    (firsts, weights), n, mode = recipe_windows(sampling), len(sampling.inputs), sampling.mode
    (m, count), shares = weights.shape, np.zeros(len(firsts), dtype) if mode == "constant" else None
    if count <= n and firsts[0] >= 0 and firsts[-1] <= n - count and dtype.kind == "i":
        return Taps(n, firsts, weights.astype(dtype))
    starts, width = _folded_starts(firsts, count, n, mode), min(count, n)
    ends = (starts != firsts).nonzero()[0] if count <= n else np.arange(m)
    inputs = firsts[ends][:, None] + np.arange(count)
    seen = np.minimum(np.maximum(inputs, 0), n - 1)
    if dtype.kind == "f":
        weights = weights.astype(np.float64, order="C")
        if mode == "renormalize":
            weights[ends] *= seen == inputs
        totals = weights.sum(axis=1, keepdims=True)
        if not totals.all():  # as when a box lies outside; the tap in the middle then serves
            weights[:, (count - 1) // 2] += totals[:, 0] == 0
            totals += totals == 0
        weights /= totals
    table, own = weights[:, :width].astype(dtype), weights[ends]
    if shares is not None:
        shares[ends] = (own * (seen != inputs)).sum(axis=1)
    if mode != "edge":
        own *= seen == inputs
    seen += (np.arange(0, len(ends) * width, width) - starts[ends])[:, None]
    table[ends] = np.bincount(seen.ravel(), own.ravel(), len(ends) * width).reshape(-1, width)
    return Taps(n, starts, table, shares)


_kept_table = functools.lru_cache(TABLES_KEPT)(_recipe_table)
