"""A few places of each short line's order; kernels/sort/picking.h explains the terms."""

from __future__ import annotations

import functools

import numpy as np

from clarray_ops.arguments.sorting import LONGEST_PICKED
from clarray_ops.core.arithmetic import ceil_div, power_of_two_above
from clarray_ops.core.layout import Space
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, Table, View
from clarray_ops.primitives.sort.problem import flip_of, key_macros

SMALLEST_ROOM = 8  # GPU: shorter lines share this build
VECTOR_BYTES = 64  # CPU: of keys, at most


def plan(schedule: Schedule, source: View, places: View, target: View) -> None:
    profile, dtype = schedule.profile, source.layout.dtype
    (*shape, length), (*in_steps, in_stride) = source.layout.shape, source.layout.steps
    lines = Space.over(tuple(shape), tuple(in_steps), target.layout.steps[1:]).in_memory_order()
    macros: Macros
    tables: list[Table] = [(lines,)]
    if profile.gpu:
        room = max(power_of_two_above(length), SMALLEST_ROOM)
        kernel, group, tasks, own = "picks", profile.small_group_size, lines.size, {}
        per_group, macros = group, {"ROOM": room, "NETWORK": _spelled(room)}
    else:
        lanes, pairs = min(profile.tuning.cpu_lanes, VECTOR_BYTES // dtype.itemsize), network(length)
        kernel, group, tasks, own = "pick_lanes", 1, ceil_div(lines.size, lanes), {"exchanges": len(pairs)}
        per_group = profile.tasks_per_group(tasks, lanes * length * dtype.itemsize)
        macros = {"ROOM": LONGEST_PICKED, "LANES": lanes}
        tables.append(np.array(pairs, np.uint8))
    params: Params = {
        "tasks": tasks, "tasks_per_group": per_group, "lines": lines.size, "length": length,
        "kept": target.layout.shape[0], "in_stride": in_stride, "out_stride": target.layout.steps[0],
        "flip": flip_of(dtype, False), "pick_stride": places.layout.steps[0],
        "count_stride": places.layout.steps[1], **own,
    }  # fmt: skip
    wide = schedule.is_wide(lines.size, source.layout.reach, target.layout.reach)
    schedule.launches.append(
        Launch(
            f"sort/{kernel}", "picks", ceil_div(tasks, per_group), group, wide,
            {**key_macros(dtype), **macros}, params, tables, [source, places, target],
        )
    )  # fmt: skip


@functools.cache
def network(length: int) -> tuple[tuple[int, int], ...]:
    """The pairs of Batcher's merge exchange, which sorts any number of keys."""
    pairs, half = [], power_of_two_above(length) // 2
    bit = half
    while bit:
        pairs += [(k, k + bit) for k in range(length - bit) if not k & bit]
        span = half
        while span > bit:
            pairs += [(k, k + span - bit) for k in range(length - span + bit) if k & bit]
            span //= 2
        bit //= 2
    return tuple(pairs)


@functools.cache
def _spelled(room: int) -> str:
    return " ".join(f"EXCHANGE({a}, {b})" for a, b in network(room))
