"""A reduction with a formula where it would have read its elements, or written its results, or both."""

from __future__ import annotations

from dataclasses import replace

from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.fusion import Fusion
from clarray_ops.primitives.fusion.costs import check_cost
from clarray_ops.primitives.fusion.finished import check_epilogue, inlined_epilogue
from clarray_ops.primitives.fusion.inlined import attached, check_room, inlined_prologue
from clarray_ops.primitives.reduce import planner


def plan(schedule: Schedule, fusion: Fusion, *operands: View) -> None:
    (before, own, after), target = fusion.split(operands[:-1]), operands[-1]
    prologue, epilogue, result, reach = None, None, target, 0
    # The kernels get the target's memory for the addresses of an array that is never made, and leave it.
    if fusion.prologue:
        prologue, (made, seen, _) = inlined_prologue(fusion.prologue, before), fusion.prologue.intermediate
        own, reach = [View(target.slot, seen), *own], max(prologue.reach, made.size)
    if fusion.epilogue:
        epilogue = inlined_epilogue(fusion.epilogue, after, target)
        result = View(target.slot, fusion.epilogue.intermediate.made)

    start = len(schedule.launches)
    planner.plan(schedule, fusion.primitive.request, *own, result, reach=reach)
    read = own[0].layout
    if prologue and fusion.prologue and fusion.prologue.optional:
        check_cost(schedule.profile, schedule.launches[start], prologue, read.size, read.nbytes)
    for k, launch in enumerate(schedule.launches[start:], start):
        first = prologue if launch.operands[0] is own[0] else None
        last = epilogue if launch.operands[-1] is result else None
        access, libraries = launch.macros["ACCESS"], str(launch.macros["LIBRARIES"])
        if first:
            check_room(schedule.profile, launch.wide, first)
            launch = replace(
                launch, macros={**launch.macros, "ACCESS": "SPACED" if access == "SPACED" else "PLAIN"}
            )
        if last:
            check_epilogue(schedule, launch, last, read.nbytes, first)
        if first or last:
            schedule.launches[k] = attached(
                launch, schedule.profile, first, last, aligned=access == "ALIGNED", libraries=libraries
            )
