"""Cutting a request into passes of one or two axes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from clarray_ops.arguments.common import DType, Shape, real_dtype
from clarray_ops.arguments.resampling import Resampling, Sampling, Stage
from clarray_ops.core.layout import Layout
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.resample.arithmetic import sums_of
from clarray_ops.primitives.resample.conversions import conversions_for, work_dtype
from clarray_ops.primitives.resample.direct import direct
from clarray_ops.primitives.resample.passes import Pass
from clarray_ops.primitives.resample.sized import order_of
from clarray_ops.primitives.resample.taps import Taps, has_one_row, one_row_table, tap_table, unfolded_table
from clarray_ops.primitives.resample.variants import eligible_variants, is_better_split

# For each sum, the inner one first: whether it is along x, and its `totals` and `long_kernel`.
Order: TypeAlias = list[tuple[bool, int, str | None]]


class Step(NamedTuple):
    stage: Stage
    axes: list[int]
    ends_stage: bool
    job: Pass
    launch: Launch


class Chain:
    """The passes of one call. Each makes only what the later ones read."""

    def __init__(
        self, schedule: Schedule, request: Resampling, source: View, target: View,
        tables: dict[int, Taps] | None = None, roundings: int = 0,
    ) -> None:  # fmt: skip
        self.schedule, self.request, self.source, self.target = schedule, request, source, target
        self.data = source.layout.dtype
        self.roundings = roundings
        self.all_tables = tables or {
            sampling.axis: self._table(stage, sampling)
            for stage in request.stages
            for sampling in stage.samplings
        }
        self.tables = self.all_tables  # of the axes that are still to do
        self.steps: list[Step] = []

    def run(self) -> None:
        """A call that the kernels for any size could make is added up in their order."""
        sized = order_of(self.schedule.profile, self.request, self.source.layout, self.target.layout)
        x_first, in_turns = sized or (False, False)
        # A GPU's passes have one total each, and an array between them runs forwards.
        may_split = not sized or (
            x_first and self.schedule.profile.gpu and min(self.source.layout.strides) >= 0
        )
        x_kernel = "columns" if self.schedule.profile.gpu else "rings"
        for stage in self.request.stages:
            groups = self._pairs(stage)
            while groups:
                axes = groups.pop(0)
                job = self._next_pass(stage, axes, ends_stage=not groups)
                variants = eligible_variants(job)
                if len(axes) == 2 and not stage.fixed and may_split and is_better_split(job, variants):
                    groups[:0] = [[axis] for axis in (axes if sized else self._cheaper_order(*axes))]
                    continue
                if sized:
                    order: Order = [(False, 1, None)] * (len(axes) - 1)
                    order.append((True, 4 if in_turns else 1, None))
                    job = job._replace(variant=x_kernel if x_first and axes[1:] else None)
                    self.schedule.launches.append(_launch_like(job, order[:: -1 if x_first else 1]))
                else:
                    self.schedule.choose(variants)()
                self._advance(Step(stage, axes, not groups, job, self.schedule.launches[-1]))

    def repeat(self, whole: Chain, kept: Sequence[range]) -> None:
        """In place of `run`: the passes of `whole` with their arithmetic, for the outputs that are `kept`.

        The source has been cut along the axes that are not resampled.
        """
        self.tables = {axis: taps.cropped(kept[axis]) for axis, taps in self.tables.items()}
        for step in whole.steps:
            job = self._next_pass(step.stage, step.axes, step.ends_stage)
            job = job._replace(variant=step.launch.variant)
            launch = _launch_like(job, _order(step.job, step.launch))
            self.schedule.launches.append(launch)
            self._advance(step._replace(job=job, launch=launch))

    def last_pass(self, target: Layout) -> Pass:
        """Its last pass again, for another layout of the result."""
        job = self.steps[-1].job
        return self._pass(View(self.target.slot, target))._replace(variant=job.variant)

    def _work(self, stage: Stage) -> DType:
        return work_dtype(self.request, stage, self.data)

    def _table(self, stage: Stage, sampling: Sampling) -> Taps:
        real, tuning = real_dtype(self._work(stage)), self.schedule.profile.tuning
        if stage.fixed and stage.fixed.term_shift:
            return unfolded_table(sampling, real)
        if has_one_row(sampling, tuning):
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

    def _next_pass(self, stage: Stage, axes: list[int], ends_stage: bool) -> Pass:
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
        return self._pass(result)

    def _advance(self, step: Step) -> None:
        result = step.job.target
        if result is not self.target:
            self.source = self.schedule.scratch(result.layout.shape, result.layout.dtype)
        self.roundings = step.job.roundings
        self.tables = {
            axis: taps.within(taps.span) for axis, taps in self.tables.items() if axis not in step.axes
        }
        self.steps.append(step)


def _order(job: Pass, launch: Launch) -> Order:
    x = job.x.in_stride, job.x.size
    return [(one[:2] == x, one.totals, one.long_kernel) for one in sums_of(launch)]


def _launch_like(job: Pass, order: Order) -> Launch:
    """The best that adds the taps up in that order."""
    variants = eligible_variants(job)
    launchers = [variants[name] for name in sorted(variants, key=lambda name: name != job.variant)]
    if job.y.taps and not job.long:
        launchers.append(partial(direct, job._replace(y=job.x, x=job.y), vectors="direct" in variants))
    for launcher in launchers:
        launcher()
        launch = job.schedule.launches.pop()
        if job.conversions.work.kind == "i" or _order(job, launch) == order:
            return launch
    raise UnsupportedError("no kernel adds the taps up in the order that is needed")
