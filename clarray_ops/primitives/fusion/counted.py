"""A histogram with a formula where it would have read its values."""

from __future__ import annotations

from clarray_ops.core.schedule import Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.bins import planner
from clarray_ops.primitives.fusion import Fusion
from clarray_ops.primitives.fusion.costs import check_cost
from clarray_ops.primitives.fusion.inlined import attached, check_room, inlined_prologue


def plan(schedule: Schedule, fusion: Fusion, *operands: View) -> None:
    (before, own, _), target, request = fusion.split(operands[:-1]), operands[-1], fusion.primitive.request
    if request.weighted or fusion.prologue is None or fusion.prologue.conversion:
        raise UnsupportedError("only plain counts take a formula")
    prologue, (made, seen, _) = inlined_prologue(fusion.prologue, before), fusion.prologue.intermediate
    start = len(schedule.launches)
    # The kernel gets the target's memory for the addresses of an array that is never made.
    planner.plan(
        schedule, request, View(target.slot, seen), *own, target, reach=max(prologue.reach, made.size)
    )
    for k, launch in enumerate(schedule.launches[start:], start):
        check_room(schedule.profile, launch.wide, prologue)
        check_cost(schedule.profile, launch, prologue, seen.size, seen.nbytes)
        aligned = launch.macros["ACCESS"] == "ALIGNED"
        schedule.launches[k] = attached(launch, schedule.profile, prologue, aligned=aligned)
