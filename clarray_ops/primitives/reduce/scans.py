"""Running totals along one axis; kernels/reduce/scan.h explains the terms."""

from __future__ import annotations

import math

import numpy as np

from clarray_ops.arguments.reductions import Reduction
from clarray_ops.core.arithmetic import ceil_div, round_up
from clarray_ops.core.layout import Axis, Space, packed_strides
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.primitives.reduce.reducers import Reducer, reducer_for


def plan(schedule: Schedule, request: Reduction, source: View, target: View) -> None:
    strides = zip(source.layout.steps, target.layout.steps, strict=True)
    axes = list(map(Axis, request.shape, strides))
    along = axes.pop(request.axes[0])
    _scan(schedule, request, source, target, along, Space.of(axes, (0, 0)).in_memory_order(), compact=False)


def plan_positions(schedule: Schedule, request: Reduction, source: View, target: View) -> None:
    along = Axis(source.layout.size, (source.layout.steps[0], 0))
    _scan(schedule, request, source, target, along, Space((), (0, 0)), compact=True)


def _scan(
    schedule: Schedule, request: Reduction, source: View, target: View, along: Axis, lines: Space, *,
    compact: bool,
) -> None:  # fmt: skip
    profile, tuning, length = schedule.profile, schedule.profile.tuning, along.size
    wide = schedule.is_wide(Space((along, *lines.axes), lines.origin).reach)
    reducer = reducer_for(request, source.layout.dtype, None, wide)
    in_order = request.rule is not None and request.rule.function is np.lcm  # its overflow is not associative
    items = _tile_items(profile, reducer, source.layout.dtype.itemsize + request.dtype.itemsize)
    side_by_side = lines.size >= tuning.coalesced_items and lines.fastest.strides[0] < abs(along.strides[0])

    variants = ["lines"]
    if profile.gpu and items and length >= profile.small_group_size and not in_order:
        variants.insert(side_by_side, "tiles")
    variant = schedule.choose({name: name for name in variants})
    if variant == "tiles":
        group = profile.small_group_size
        piece = round_up(ceil_div(length, ceil_div(profile.workers // group + 1, lines.size)), group * items)
    else:
        # Each piece merges the totals of those before it, so there are no more of them than it has elements.
        group, wanted = profile.group_size if profile.gpu else 1, ceil_div(profile.workers, lines.size)
        shortest = tuning.scan_piece if profile.gpu else tuning.bytes_per_group // request.dtype.itemsize
        piece = length if in_order else max(ceil_div(length, wanted), math.isqrt(length), shortest)
    pieces = ceil_div(length, piece)

    line_numbers = packed_strides([axis.size for axis in reversed(lines.axes)])[::-1]
    axes = [Axis(axis.size, (*axis.strides, 0, k)) for axis, k in zip(lines.axes, line_numbers, strict=True)]
    tasks = Space.of([*axes, Axis(pieces, (0, 0, 1, 0))], (*lines.origin, 0, 0))
    per_group = 1 if variant == "tiles" else group
    if not profile.gpu:
        per_group = profile.tasks_per_group(tasks.size, min(piece, length) * request.dtype.itemsize)
    totals = schedule.scratch((tasks.size * reducer.total_bytes,), np.dtype(np.uint8)) if pieces > 1 else None

    macros = {**reducer.macros, "FORMS": 4, "LANES": 1, "ACCESS": "PLAIN", "COMPACT": int(compact)}
    if variant == "tiles":
        macros["ITEMS"] = items
    params = {
        "tasks": tasks.size, "tasks_per_group": per_group, "slots": length, "piece_size": piece,
        "chunk": length if in_order else reducer.longest_chunk, "in_stride": along.strides[0],
        "position_stride": along.strides[1], "split_stride": lines.size, "outputs": target.layout.size,
    }  # fmt: skip
    for partial in (1, 0) if totals else (0,):
        schedule.launches.append(
            Launch(
                f"reduce/scan_{variant}", variant, ceil_div(tasks.size, per_group), group, wide, macros,
                {**params, "partial": partial}, [(tasks,)], [source, totals, None if partial else target],
            )
        )  # fmt: skip


def _tile_items(profile: DeviceProfile, reducer: Reducer, element_bytes: int) -> int:
    """An odd number that fits local memory, or 0."""
    room = profile.local_share // profile.small_group_size - reducer.total_bytes
    items = min(profile.tuning.scan_items, room // element_bytes)
    return max(0, items - 1 + items % 2)
