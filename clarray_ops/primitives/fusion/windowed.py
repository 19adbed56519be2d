"""A stencil or a warp with a formula where it would have read its input, or written its results, or both."""

from __future__ import annotations

from dataclasses import replace

from clarray_ops.core.ordering import axes_by_stride
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.fusion import Fusion, Intermediate
from clarray_ops.primitives.fusion.finished import inlined_epilogue
from clarray_ops.primitives.fusion.inlined import ARRAY_BYTES, Inlined, attached, check_room, inlined_prologue

FAMILIES = ("color/", "crop/", "stencil/", "warp/", "remap/", "roi/")
USUAL_OPERANDS = 5  # for which `check_room` leaves room


def in_target_order(fusion: Fusion, target: View) -> Fusion:
    """With the result laid out as the epilogue's target is, if the formula takes it whole and only turned."""
    if not fusion.epilogue:
        return fusion
    made, seen, shift = fusion.epilogue.intermediate
    made_axes, seen_axes = (list(zip(x.shape, x.strides, strict=True)) for x in (made, seen))
    long_axes = [sorted(axis for axis in axes if axis[0] > 1) for axes in (made_axes, seen_axes)]
    if shift or seen.shape != target.layout.shape or long_axes[0] != long_axes[1]:
        return fusion
    stride, strides = made.dtype.itemsize, {}
    for k in reversed(axes_by_stride(target.layout)):
        strides[seen_axes[k]], stride = stride, stride * seen.shape[k]
    made, seen = (
        x._replace(strides=tuple([strides[axis] if axis[0] > 1 else 0 for axis in axes]))
        for x, axes in ((made, made_axes), (seen, seen_axes))
    )
    return fusion._replace(epilogue=fusion.epilogue._replace(intermediate=Intermediate(made, seen, 0)))


def plan(schedule: Schedule, fusion: Fusion, *operands: View) -> None:
    (before, own, after), target = fusion.split(operands[:-1]), operands[-1]
    prologue, epilogue, result = None, None, target
    # The kernels get the target's memory for the addresses of an array that is never made, and leave it.
    if fusion.prologue:
        prologue = inlined_prologue(fusion.prologue, before)
        own = [View(target.slot, fusion.prologue.intermediate.seen), *own]
    if fusion.epilogue:
        epilogue = inlined_epilogue(fusion.epilogue, after, target)
        result = View(target.slot, fusion.epilogue.intermediate.made)

    start = len(schedule.launches)
    fusion.primitive.plan(schedule, *own, result)
    planned = schedule.launches[start:]
    if any(not any(_has(one, x) for one in planned) for x in (own[0], result)):
        raise UnsupportedError("the array is copied first")
    for k, launch in enumerate(planned, start):
        first = prologue if _has(launch, own[0]) else None
        last = epilogue if _has(launch, result) else None
        if first or last:
            _check(schedule, launch, first, last, len(target.layout.shape))
            plain = replace(launch, macros={**launch.macros, "ACCESS": "PLAIN"}) if first else launch
            aligned = launch.macros.get("ACCESS") == "ALIGNED"
            schedule.launches[k] = attached(plain, schedule.profile, first, last, aligned=aligned)


def _has(launch: Launch, view: View) -> bool:
    """Whether it is one of the primitive's own, and has that very operand."""
    return launch.kernel.startswith(FAMILIES) and any(x is view for x in launch.operands)


def _check(
    schedule: Schedule, launch: Launch, prologue: Inlined | None, epilogue: Inlined | None, rank: int
) -> None:
    if not launch.wide and schedule.is_wide(*[one.reach for one in (prologue, epilogue) if one]):
        raise UnsupportedError("the formula needs wider indices than the kernel has")
    others = ARRAY_BYTES * max(len(launch.operands) - USUAL_OPERANDS, 0)
    profile = replace(schedule.profile, argument_bytes=schedule.profile.argument_bytes - others)
    check_room(profile, launch.wide, prologue, epilogue, target_rank=rank)
