"""resize: a lookup for the copy engine, or tap tables applied to one or two axes in each launch."""

from __future__ import annotations

import math

import numpy as np

from clarray_ops.arguments.common import real_dtype
from clarray_ops.arguments.resize import Resize
from clarray_ops.engines.copy import Move, move
from clarray_ops.engines.resample.hooks import hooks_for, work_dtype
from clarray_ops.engines.resample.passes import Pass
from clarray_ops.engines.resample.variants import eligible_variants
from clarray_ops.plan.layout import Axis, Space
from clarray_ops.plan.schedule import Schedule, View
from clarray_ops.plan.taps import nearest_indices, tap_table


def plan(schedule: Schedule, request: Resize, source: View, target: View) -> None:
    data, shape = source.layout.dtype, source.layout.shape
    changed = [axis for axis, n in enumerate(shape) if n != request.shape[axis]]
    needs_no_rounding = data == request.dtype or (data.kind in "iu" and request.dtype.kind in "iu")
    if needs_no_rounding and (request.sampling.method == "nearest" or not changed):
        _look_up(schedule, request, changed, source, target)
    else:
        _resample(schedule, request, changed, source, target)


def _look_up(schedule: Schedule, request: Resize, changed: list[int], source: View, target: View) -> None:
    shape, strides = source.layout.shape, source.layout.strides
    offsets = [nearest_indices(shape[k], request.shape[k], request.sampling) * strides[k] for k in changed]
    axes = [
        Axis(
            m, (0 if k in changed else strides[k], target.layout.strides[k], *(int(k == c) for c in changed))
        )
        for k, m in enumerate(request.shape)
    ]
    table_starts = np.cumsum([0, *map(len, offsets)])[:-1].tolist()
    lookup = np.concatenate(offsets) if offsets else None
    move(schedule, Move(source, target, Space.of(axes, (0, 0, *table_starts)), lookup=lookup, saturate=True))


def _resample(schedule: Schedule, request: Resize, changed: list[int], source: View, target: View) -> None:
    data, shape = source.layout.dtype, source.layout.shape
    work = work_dtype(request, data)
    # Pair the axes from the fastest on. Pairs that shrink go first, which keeps what lies between small.
    changed.sort(key=lambda axis: (abs(source.layout.strides[axis]), -axis))
    pairs = [changed[k : k + 2] for k in range(0, len(changed), 2)] or [[]]
    pairs.sort(key=lambda pair: math.prod([request.shape[axis] / shape[axis] for axis in pair]))
    roundings = 0
    for pair in pairs:
        shape = tuple([request.shape[axis] if axis in pair else n for axis, n in enumerate(shape)])
        result = target if pair is pairs[-1] else schedule.scratch(shape, work)
        tables = {
            axis: tap_table(source.layout.shape[axis], shape[axis], request.sampling, real_dtype(work))
            for axis in pair
        }
        hooks = hooks_for(request, data, source.layout.dtype, result.layout.dtype)
        job = Pass.of(schedule, hooks, source, result, tables, roundings)
        schedule.choose(eligible_variants(job))()
        source, roundings = result, job.roundings
