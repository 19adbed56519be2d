"""Which of a range of integers occur in a line, or where each occurs first."""

from __future__ import annotations

from clarray_ops.arguments.formulas import constant
from clarray_ops.arguments.sorting import UNMARKED, Marking
from clarray_ops.core.arithmetic import ceil_div, power_of_two_within
from clarray_ops.core.schedule import Launch, Params, Schedule, View
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.sort.problem import key_macros


def plan(schedule: Schedule, request: Marking, line: View, table: View) -> None:
    assert table.layout.c_contiguous
    profile, dtype, items = schedule.profile, line.layout.dtype, schedule.profile.tuning.marked_items
    compute(schedule, constant(UNMARKED if request.positions else False, request.dtype), table)
    group = profile.group_size if profile.gpu else 1
    tasks = ceil_div(line.layout.size, group * items)
    per_group = 1 if profile.gpu else profile.tasks_per_group(tasks, items * dtype.itemsize)
    groups, entries = ceil_div(tasks, per_group), table.layout.size
    room = 8 * power_of_two_within(profile.local_bytes * 3 // 4)
    in_words = not (entries % 4 or table.layout.misalignment % 4)
    is_local = profile.gpu and not request.positions and entries <= room and in_words
    if is_local:  # each work-group goes through the whole table in the end
        groups = min(
            groups, ceil_div(profile.workers, group), ceil_div(line.layout.size, max(entries // 8, 1))
        )
    params: Params = {
        "tasks": tasks, "tasks_per_group": per_group, "length": line.layout.size,
        "kept": entries, "in_stride": line.layout.steps[0],
    }  # fmt: skip
    macros = {
        **key_macros(dtype), "POSITIONS": int(request.positions), "ENTRY_BYTES": 16, "ITEMS": items,
        "RACY": int(profile.racy_words), "LOCAL_BITS": room * is_local,
    }  # fmt: skip
    wide = schedule.is_wide(line.layout.size, line.layout.reach)
    schedule.launches.append(
        Launch("sort/marks", "marks", groups, group, wide, macros, params, [], [line, table])
    )
