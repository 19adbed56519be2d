"""Resampling: a lookup for the copy kernels, or tap tables applied to one or two axes in each launch."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.common import DType, real_dtype
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.core.layout import Axis, Layout, Space
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.copy.planner import move
from clarray_ops.primitives.copy.walks import Move
from clarray_ops.primitives.resample.chain import Chain
from clarray_ops.primitives.resample.filters import nearest_indices


def plan(schedule: Schedule, request: Resampling, source: View, target: View) -> None:
    data = source.layout.dtype
    if is_lookup(request, data):
        _look_up(schedule, request, source, target)
        return
    if data.kind == "c" and request.cval[:8] == request.cval[8:]:
        source, target = _as_parts(source), _as_parts(target)
        stages = tuple([stage._replace(dtype=real_dtype(stage.dtype)) for stage in request.stages])
        request = request._replace(shape=target.layout.shape, dtype=target.layout.dtype, stages=stages)
    Chain(schedule, request, source, target).run()


def is_lookup(request: Resampling, data: DType) -> bool:
    needs_no_rounding = data == request.dtype or (data.kind in "iu" and request.dtype.kind in "iu")
    return needs_no_rounding and not request.rescale and all(s.method == "nearest" for s in request.samplings)


def _as_parts(view: View) -> View:
    """Complex numbers as pairs of real channels, which the kernels that use vectors can take."""
    shape, strides, dtype, misalignment, _ = view.layout
    real = real_dtype(dtype)
    return View(view.slot, Layout((*shape, 2), (*strides, real.itemsize), real, misalignment))


def _look_up(schedule: Schedule, request: Resampling, source: View, target: View) -> None:
    strides, changed = source.layout.strides, [sampling.axis for sampling in request.samplings]
    offsets = [nearest_indices(sampling) * strides[sampling.axis] for sampling in request.samplings]
    axes = [
        Axis(
            m, (0 if k in changed else strides[k], target.layout.strides[k], *(int(k == c) for c in changed))
        )
        for k, m in enumerate(request.shape)
    ]
    table_starts = np.cumsum([0, *map(len, offsets)])[:-1].tolist()
    lookup = np.concatenate(offsets) if offsets else None
    space = Space.of(axes, (0, 0, *table_starts))
    move(schedule, Move(source, target, space, lookup=lookup, saturate=True, any_size=request.any_size))
