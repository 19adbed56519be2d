"""Space to batch or depth and back, as one `Move`."""

from __future__ import annotations

import math

from clarray_ops.arguments.blocks import Blocks
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.layout import Axis, Space, packed_strides
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.copy.planner import move
from clarray_ops.primitives.copy.walks import Move


def plan(schedule: Schedule, request: Blocks, source: View, target: View) -> None:
    """Visit the stacked array. Each axis with a margin is a window onto the spatial one."""
    spatial, stacked = (source.layout, target.layout)[:: 1 if request.stacking else -1]
    windows = [axis for axis, margin in zip(request.axes, request.margins, strict=True) if any(margin)]

    def along(axis: int, size: int, spatial_step: int, stacked_stride: int) -> Axis:
        strides = (spatial.strides[axis] * spatial_step, stacked_stride)[:: 1 if request.stacking else -1]
        return Axis(size, (*strides, *(spatial_step * (axis == window) for window in windows)))

    stack, stack_stride = request.stack_axis, stacked.strides[request.stack_axis]
    depth_stride = stack_stride * (1 if request.offsets_first else math.prod(request.block))
    offset_stride = stack_stride * (spatial.shape[stack] if request.offsets_first else 1)
    axes = [
        along(axis, n, 1, depth_stride if axis == stack else stacked.strides[axis])
        for axis, n in enumerate(spatial.shape)
        if axis not in request.axes
    ]
    start = Space((), (0,) * (2 + len(windows)))
    offset_strides = packed_strides(request.block, offset_stride)
    for axis, block, (before, _), stride in zip(
        request.axes, request.block, request.margins, offset_strides, strict=True
    ):
        first, end = 0, stacked.shape[axis]
        if not request.stacking:  # blocks that are cropped whole need no visit
            first, end = before // block, ceil_div(before + spatial.shape[axis], block)
        blocks = along(axis, end - first, block, stacked.strides[axis])
        axes += [blocks, along(axis, block, 1, stride)]
        start = start.moved(blocks, first).moved(along(axis, 1, 1, 0), -before)

    limits = tuple([spatial.shape[axis] for axis in windows])
    move(schedule, Move(source, target, Space.of(axes, start.origin), limits, request.fill))
