"""A selection of the pivots, a count and a move; kernels/select/spread.cl explains the terms."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.selection import Partitioning
from clarray_ops.core.arithmetic import ceil_div, round_up
from clarray_ops.core.layout import WORD, Space
from clarray_ops.core.schedule import Launch, Params, Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.select import planner as select
from clarray_ops.primitives.sort.problem import flip_of, key_macros

LARGEST_GROUP = 256  # whose tile's counts fit their fields


def plan(schedule: Schedule, request: Partitioning, source: View, places: View, target: View) -> None:
    source, target = (_with_axis_last(schedule, x, request.axis) for x in (source, target))
    source, shape = select.contiguous_lines(schedule, source), source.layout.shape
    (count,), (stride,), ones = places.layout.shape, places.layout.strides, (1,) * (len(shape) - 1)
    pivots = schedule.scratch((count, *shape[:-1]), source.layout.dtype)
    select.plan(schedule, False, source, schedule.part(places, (count, *ones), (stride, *ones), 0), pivots)
    result = target if target.layout.steps[-1] == 1 else schedule.scratch(shape, request.dtype)
    _spread(schedule, request.positions, source, pivots, result)
    if result is not target:
        transfer(schedule, result, target)


def _with_axis_last(schedule: Schedule, view: View, axis: int) -> View:
    shape, strides = ((*x[:axis], *x[axis + 1 :], x[axis]) for x in view.layout[:2])
    return schedule.part(view, shape, strides, 0)


def _spread(schedule: Schedule, positions: bool, source: View, pivots: View, target: View) -> None:
    profile, (*shape, length), dtype = schedule.profile, source.layout.shape, source.layout.dtype
    steps = source.layout.steps[:-1], target.layout.steps[:-1], pivots.layout.steps[1:]
    lines, count = Space.over(tuple(shape), *steps).in_memory_order(), pivots.layout.shape[0]
    group = min(profile.group_size, LARGEST_GROUP) if profile.gpu else 1
    if length < profile.tuning.narrow_spread:
        group = max(group // 4, min(group, profile.tuning.coalesced_items))
    share = round_up(ceil_div(length, ceil_div(2 * profile.workers // group, lines.size)), 2 * WORD)
    piece = min(select.LONGEST_PIECE, length, max(profile.tuning.shortest_spread_piece, share))
    pieces = ceil_div(length, piece)
    tasks = lines.size * pieces
    per_group = 1 if profile.gpu else profile.tasks_per_group(tasks, piece * dtype.itemsize)
    counts = schedule.scratch((tasks, 2 * count + 1), np.dtype(np.uint32))
    params: Params = {
        "tasks": tasks, "tasks_per_group": per_group, "lines": lines.size, "length": length, "piece": piece,
        "pieces": pieces, "place_stride": pivots.layout.steps[0], "flip": flip_of(dtype, False),
    }  # fmt: skip
    wide = schedule.is_wide(source.layout.size, source.layout.reach, target.layout.reach)
    for moves in (False, True):
        macros = {
            **key_macros(dtype), "LANES": profile.tuning.cpu_lanes, "PIVOTS": count, "MOVES": int(moves),
            "POSITIONS": int(positions and moves),
        }  # fmt: skip
        schedule.launches.append(
            Launch(
                "select/spread", "spread", ceil_div(tasks, per_group), group, wide, macros, params,
                [(lines,)], [source, pivots, counts, target if moves else None],
            )
        )  # fmt: skip
