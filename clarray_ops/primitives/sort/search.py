"""Looking for values in a sorted line."""

from __future__ import annotations

from clarray_ops.arguments.formulas import constant
from clarray_ops.arguments.sorting import Search
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.schedule import Launch, Params, Schedule, View
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.sort.problem import flip_of, key_macros


def plan(schedule: Schedule, request: Search, line: View, values: View, target: View) -> None:
    profile, dtype, length, count = schedule.profile, line.layout.dtype, line.layout.size, values.layout.size
    if not length:
        compute(schedule, constant(0, request.dtype), target)
        return
    group, items = (
        (profile.group_size, profile.tuning.searches) if profile.gpu else (1, profile.tuning.cpu_lanes)
    )
    tasks, views = ceil_div(count, group * items), [line, values, target]
    per_group = (
        1 if profile.gpu else profile.tasks_per_group(tasks, items * length.bit_length() * dtype.itemsize)
    )
    params: Params = {
        "tasks": tasks, "tasks_per_group": per_group, "lines": count, "length": length,
        "flip": flip_of(dtype, False), "in_stride": line.layout.steps[0],
        "value_stride": values.layout.steps[0], "out_stride": target.layout.steps[0],
    }  # fmt: skip
    wide = schedule.is_wide(*(x.layout.size * max(abs(x.layout.steps[0]), 1) for x in views))
    macros = {**key_macros(dtype), "FINDS": request.finds.upper(), "ITEMS": items}
    schedule.launches.append(
        Launch("sort/search", "search", ceil_div(tasks, per_group), group, wide, macros, params, [], views)
    )
