"""A reduction that computes its elements where it would have read them."""

from __future__ import annotations

from dataclasses import replace

from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.fusion import Fusion
from clarray_ops.primitives.fusion.inlined import attached, check_room, inlined_prologue
from clarray_ops.primitives.reduce import planner


def plan(schedule: Schedule, fusion: Fusion, *operands: View) -> None:
    assert fusion.prologue
    (inputs, others, _), target = fusion.split(operands[:-1]), operands[-1]
    prologue, (made, seen, _) = inlined_prologue(fusion.prologue, inputs), fusion.prologue.intermediate

    # The kernels get the result's memory for the addresses of their input, which they do not read.
    source = View(target.slot, seen)
    start = len(schedule.launches)
    planner.plan(
        schedule, fusion.primitive.request, source, *others, target, reach=max(prologue.reach, made.size)
    )
    for k, launch in enumerate(schedule.launches[start:], start):
        if launch.operands[0] is source:
            check_room(schedule.profile, launch.wide, prologue)
            access, libraries = launch.macros["ACCESS"], str(launch.macros["LIBRARIES"])
            launch = replace(
                launch, macros={**launch.macros, "ACCESS": "SPACED" if access == "SPACED" else "PLAIN"}
            )
            schedule.launches[k] = attached(
                launch, schedule.profile, prologue, aligned=access == "ALIGNED", libraries=libraries
            )
