"""A conversion of colours with a formula where it would have read its samples, or written them, or both."""

from __future__ import annotations

from dataclasses import replace

from clarray_ops.core.layout import Layout
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.color.planner import convert
from clarray_ops.primitives.fusion import Epilogue, Fusion
from clarray_ops.primitives.fusion.finished import inlined_epilogue
from clarray_ops.primitives.fusion.inlined import (
    Inlined,
    Operand,
    attached,
    check_room,
    inlined_prologue,
    map_of,
    space_of,
    steps_of,
)
from clarray_ops.primitives.fusion.numbering import Numbering


def plan(schedule: Schedule, fusion: Fusion, *operands: View) -> None:
    (before, own, after), target = fusion.split(operands[:-1]), operands[-1]
    prologue, epilogue, result = None, None, target
    # The kernel gets the target's memory for the addresses of an array that is never made, and leaves it.
    if fusion.prologue:
        prologue = inlined_prologue(fusion.prologue, before)
        own = [View(target.slot, fusion.prologue.intermediate.seen)]
        if prologue.converted:
            raise UnsupportedError("a kernel has room for one conversion")
    if fusion.epilogue:
        epilogue, made = _in_the_targets_order(fusion.epilogue, after, target)
        result = View(target.slot, made)
    launch = convert(schedule, fusion.primitive.request, own[0], result)
    reaches = [one.reach + abs(one.shift) for one in (prologue, epilogue) if one]
    launch = replace(launch, wide=launch.wide or schedule.is_wide(*reaches))
    check_room(schedule.profile, launch.wide, prologue, epilogue, target_rank=len(target.layout.shape))
    schedule.launches.append(attached(launch, schedule.profile, prologue, epilogue))


def _in_the_targets_order(epilogue: Epilogue, inputs: list[View], target: View) -> tuple[Inlined, Layout]:
    """Also the layout of the array that is never made, so that vectors of it are runs of the target."""
    plain, (made, seen, shift) = inlined_epilogue(epilogue, inputs, target), epilogue.intermediate
    own, *read = steps_of(epilogue.formula, [View(target.slot, seen), *inputs])
    numbering, _ = Numbering.of(
        made, space_of(epilogue.formula.shape, [own, target.layout.steps, *read], shift)
    )
    turned = numbering.ordered(lambda axis: abs(numbering.stride(axis, 1)))
    if turned is None:
        return plain, made
    written, *others = [Operand(x, map_of(turned.space, k)) for k, x in enumerate([target, *inputs], 1)]
    return plain._replace(inputs=[None, *others], target=written), turned.layout
