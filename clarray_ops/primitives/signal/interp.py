"""Linear interpolation: a guide to the knots where that pays, and then one pass over the points."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.signals import Interpolation
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.elements import FLOAT64, load, memory_type, value_type
from clarray_ops.core.schedule import NARROW_INDEX_LIMIT, Launch, Macros, Schedule, View
from clarray_ops.primitives.signal.blocks import Blocks, lying_as

BUCKETS_PER_KNOT = 2  # so that most buckets hold at most one
FEWEST_GUIDED = 8  # so few knots are searched as fast without a guide
GPU_POINTS = 4  # for a work-item
CPU_VECTORS = 64  # in a task
CPU_BUCKETS = 256  # in a task, which takes two bisections


def plan(schedule: Schedule, request: Interpolation, *operands: View) -> None:
    points, knots, levels, *ends, target = operands
    profile, dtype, count, length = schedule.profile, request.dtype, target.layout.size, knots.layout.size
    cost = dtype.itemsize * length.bit_length()
    pays = length > FEWEST_GUIDED and count >= length and count * cost >= 4 * profile.launch_bytes
    variants = ["guided", "bisection"] if pays else ["bisection", "guided"]
    variant = schedule.choose({name: name for name in variants})
    buckets = min(BUCKETS_PER_KNOT * length, NARROW_INDEX_LIMIT)
    if variant != "guided" or length >= NARROW_INDEX_LIMIT:  # a guide's entries have 32 bits
        variant, buckets = "bisection", 0

    params = {"knots": length, "knot_stride": knots.layout.steps[0], "buckets": buckets}
    macros = {
        "KNOT": memory_type(knots.layout.dtype),
        "LOAD_KNOT(x, n)": load("x", knots.layout.dtype, FLOAT64),
    }
    guide = _guide(schedule, knots, macros, params) if buckets else None
    points = lying_as(schedule, points, target.layout)
    macros |= {
        "IN": memory_type(points.layout.dtype), "LOAD_IN(x, n)": load("x", points.layout.dtype, FLOAT64),
        "LEVEL": memory_type(levels.layout.dtype), "LOAD_LEVEL(x, n)": load("x", levels.layout.dtype, dtype),
        "OUT": value_type(dtype), "COMPLEX": str(int(dtype.kind == "c")),
    }  # fmt: skip
    params = {
        **params, "level_stride": levels.layout.steps[0], "has_left": request.has_left,
        "has_right": request.has_right,
    }  # fmt: skip
    left, right = ends[0] if request.has_left else None, ends[-1] if request.has_right else None
    views = [points, knots, levels, left, right, guide, target]
    blocks = Blocks.of(profile, dtype, GPU_POINTS if profile.gpu else CPU_VECTORS)
    blocks.launch(schedule, "interp", variant, macros, params, views, count=count, cost=cost)


def _guide(schedule: Schedule, knots: View, macros: Macros, params: dict[str, int]) -> View:
    profile, guide = schedule.profile, schedule.scratch((params["buckets"] + 1,), np.dtype(np.int32))
    group, run = (profile.small_group_size, 1) if profile.gpu else (1, CPU_BUCKETS)
    tasks = ceil_div(guide.layout.size, run)
    per_group = group if profile.gpu else profile.tasks_per_group(tasks, run * FLOAT64.itemsize)
    schedule.launches.append(
        Launch(
            "signal/guide", "guided", ceil_div(tasks, per_group), group,
            schedule.is_wide(guide.layout.size, knots.layout.reach),
            {"FORMS": 1, "RUN": run, **macros},
            {"tasks": tasks, "tasks_per_group": per_group, **params}, [], [knots, guide],
        )
    )  # fmt: skip
    return guide
