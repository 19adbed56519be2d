"""Cutting a request into passes of one or two axes."""

from __future__ import annotations

import math
from functools import partial

from clarray_ops.arguments.common import DType, Shape, real_dtype
from clarray_ops.arguments.resampling import Resampling, Sampling, Stage
from clarray_ops.core.layout import Layout
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.resample.conversions import conversions_for, work_dtype
from clarray_ops.primitives.resample.passes import Pass
from clarray_ops.primitives.resample.taps import Taps, one_row_table, tap_table, unfolded_table
from clarray_ops.primitives.resample.variants import eligible_variants, is_better_split


class Chain:
    """The passes of one call. Each makes only what the later ones read."""

    def __init__(self, schedule: Schedule, request: Resampling, source: View, target: View) -> None:
        self.schedule, self.request, self.source, self.target = schedule, request, source, target
        self.data = source.layout.dtype
        self.roundings = 0
        self.tables = {  # of the axes that are still to do
            sampling.axis: self._table(stage, sampling)
            for stage in request.stages
            for sampling in stage.samplings
        }

    def run(self) -> None:
        for stage in self.request.stages:
            groups = self._pairs(stage)
            while groups:
                axes = groups.pop(0)
                if not self._apply(stage, axes, ends_stage=not groups):
                    groups[:0] = [[axis] for axis in self._cheaper_order(*axes)]

    def last_pass(self, target: Layout) -> Pass:
        """After `run`: its last pass again, for another layout of the result."""
        return self._pass(View(self.target.slot, target))

    def _work(self, stage: Stage) -> DType:
        return work_dtype(self.request, stage, self.data)

    def _table(self, stage: Stage, sampling: Sampling) -> Taps:
        real, tuning = real_dtype(self._work(stage)), self.schedule.profile.tuning
        if stage.fixed and stage.fixed.term_shift:
            return unfolded_table(sampling, real)
        if sampling.method == "blur" and min(2 * sampling.radius, sampling.n) > tuning.widest_folded_blur:
            return one_row_table(sampling, real)
        return tap_table(sampling, real, math.inf if self.request.any_size else tuning.unshared_weights)

    def _growth(self, axis: int) -> float:
        taps = self.tables[axis]
        return len(taps.starts) / len(taps.span)

    def _pairs(self, stage: Stage) -> list[list[int]]:
        """From the fastest axis on. Pairs that shrink go first, which keeps what lies between small."""
        strides = self.source.layout.strides
        axes = sorted([one.axis for one in stage.samplings], key=lambda axis: (abs(strides[axis]), -axis))
        pairs = [axes[k : k + 2] for k in range(0, len(axes), 2)] or [[]]
        return sorted(pairs, key=lambda pair: math.prod(map(self._growth, pair)))

    def _cheaper_order(self, fast: int, slow: int) -> tuple[int, int]:
        """Along the slow axis whole rows are vectors, so it goes first unless it shrinks far less."""
        advantage = self.schedule.profile.tuning.row_advantage
        return (fast, slow) if self._growth(slow) > advantage * self._growth(fast) else (slow, fast)

    def _shape_after(self, axes: list[int]) -> Shape:
        shape = list(self.source.layout.shape)
        for axis, taps in self.tables.items():
            shape[axis] = len(taps.starts if axis in axes else taps.span)
        return tuple(shape)

    def _apply(self, stage: Stage, axes: list[int], ends_stage: bool) -> bool:
        """Add the pass, unless its two axes are better taken one at a time."""
        schedule, source, last = self.schedule, self.source, ends_stage and stage is self.request.stages[-1]
        dtype = stage.dtype if ends_stage else self._work(stage)
        result = self.target if last else schedule.next_scratch(self._shape_after(axes), dtype)
        conversions = conversions_for(self.request, stage, self.data, source.layout.dtype, dtype, last=last)
        later = {axis: taps for axis, taps in self.tables.items() if axis not in axes}
        origin = sum(taps.span.start * source.layout.steps[axis] for axis, taps in later.items())
        tables = {axis: self.tables[axis] for axis in axes}
        self._pass = partial(
            Pass.of, schedule, conversions, source, origin, tables=tables, earlier_roundings=self.roundings,
            any_size=self.request.any_size,
        )  # fmt: skip
        job = self._pass(result)
        variants = eligible_variants(job)
        if len(axes) == 2 and not stage.fixed and is_better_split(job, variants):
            return False

        self.source = result if last else schedule.scratch(result.layout.shape, dtype)
        schedule.choose(variants)()
        self.roundings = job.roundings
        self.tables = {axis: taps.within(taps.span) for axis, taps in later.items()}
        return True
