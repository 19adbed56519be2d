"""Resampling: a lookup for the copy kernels, or tap tables applied to one or two axes in each launch."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.common import real_dtype
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.core.layout import Axis, Layout, Space
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.copy.planner import move
from clarray_ops.primitives.copy.walks import Move
from clarray_ops.primitives.resample import long_axes
from clarray_ops.primitives.resample.chain import Chain
from clarray_ops.primitives.resample.conversions import is_lookup
from clarray_ops.primitives.resample.filters import Footprints, nearest_indices
from clarray_ops.primitives.resample.long_axes import Piece
from clarray_ops.reference.resampling import border_element


def plan(schedule: Schedule, request: Resampling, source: View, target: View, *, roundings: int = 0) -> None:
    """The source may have suffered so many `roundings`."""
    data = source.layout.dtype
    if (axis := request.channel_axis) is not None:  # the kernels have one border value
        for k in range(request.shape[axis]):
            planes = [long_axes.cut(schedule, view, axis, k, 1) for view in (source, target)]
            plan(schedule, request.of_channels(range(k, k + 1)), *planes)
        return
    if is_lookup(request, data):
        _look_up(schedule, request, source, target)
        return
    if data.kind == "c" and request.cval[:8] == request.cval[8:]:
        source, target = _as_parts(source), _as_parts(target)
        stages = tuple([stage._replace(dtype=real_dtype(stage.dtype)) for stage in request.stages])
        request = request._replace(shape=target.layout.shape, dtype=target.layout.dtype, stages=stages)
    if found := long_axes.long_axis(schedule, request, source, target):
        _plan_long(schedule, found, Piece(request, source, target), roundings)
    else:
        Chain(schedule, request, source, target, roundings=roundings).run()


def _plan_long(schedule: Schedule, found: Footprints, whole: Piece, roundings: int) -> None:
    if pieces := list(long_axes.in_blocks(schedule, found, whole)):
        for piece in pieces:
            plan(schedule, *piece, roundings=roundings)
    elif len(whole.request.samplings) == 1:
        long_axes.without_table(schedule, found, whole, roundings)
    else:
        first, second = long_axes.apart(schedule, found.sampling, whole)
        plan(schedule, *first, roundings=roundings)
        plan(schedule, *second, roundings=int(schedule.launches[-1].params["roundings"]))


def _as_parts(view: View) -> View:
    """Complex numbers as pairs of real channels, which the kernels that use vectors can take."""
    shape, strides, dtype, misalignment, _ = view.layout
    real = real_dtype(dtype)
    return View(view.slot, Layout((*shape, 2), (*strides, real.itemsize), real, misalignment))


def _look_up(schedule: Schedule, request: Resampling, source: View, target: View) -> None:
    strides, changed = source.layout.strides, [sampling.axis for sampling in request.samplings]
    offsets, windows = [], {}  # for an axis with the constant at its ends: the outputs before it, and within
    for sampling in request.samplings:
        indices, n = nearest_indices(sampling), len(sampling.inputs)
        if sampling.is_padded:
            begin, end = np.searchsorted(indices, [0, n]).tolist()
            indices, windows[sampling.axis] = indices.clip(0, n - 1), (begin, end - begin)
        offsets.append(indices * strides[sampling.axis])
    axes = [
        Axis(m, (0 if k in changed else strides[k], step, *(int(k == c) for c in (*windows, *changed))))
        for k, (m, step) in enumerate(zip(request.shape, target.layout.strides, strict=True))
    ]
    table_starts = np.cumsum([0, *map(len, offsets)])[:-1].tolist()
    space = Space.of(axes, (0, 0, *[-begin for begin, _ in windows.values()], *table_starts))
    limits, fill = (
        tuple([count for _, count in windows.values()]),
        border_element(request).tobytes() if windows else b"",
    )
    lookup = np.concatenate(offsets) if offsets else None
    move(
        schedule, Move(source, target, space, limits, fill, lookup, saturate=True, any_size=request.any_size)
    )
