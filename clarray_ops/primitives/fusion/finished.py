"""The launch that makes a primitive's result, with an epilogue in the terms of kernels/fusion/results.h."""

from __future__ import annotations

from collections.abc import Sequence

from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.fusion import Epilogue
from clarray_ops.primitives.fusion.costs import check_cost
from clarray_ops.primitives.fusion.inlined import Inlined, Operand, check_room, map_of, space_of, steps_of


def inlined_epilogue(epilogue: Epilogue, inputs: Sequence[View], target: View) -> Inlined:
    """`inputs` are those besides the primitive's result."""
    formula, (made, seen, shift) = epilogue.formula, epilogue.intermediate
    own, *read = steps_of(formula, [View(target.slot, seen), *inputs])
    space = space_of(formula.shape, [own, *read, target.layout.steps], shift)
    if map_of(space, 0) != Space.of([Axis(made.size, (1,))], (0,)):
        raise UnsupportedError("the formula does not take each element of the result once")
    *operands, written = [Operand(x, map_of(space, k)) for k, x in enumerate([*inputs, target], 1)]
    return Inlined(formula.term, [None, *operands, *[None] * (epilogue.channels - 1)], made.dtype, written)


def check_epilogue(
    schedule: Schedule, launch: Launch, epilogue: Inlined, work: float, prologue: Inlined | None = None
) -> None:
    """Raises unless the launch can take it, and that pays. `work` is the primitive's cost in bytes."""
    assert epilogue.target
    profile, target = schedule.profile, epilogue.target.view.layout
    if schedule.is_wide(epilogue.reach) and not launch.wide:
        raise UnsupportedError("wider indices might change the order of the sums")
    check_room(profile, launch.wide, prologue, epilogue, target_rank=len(target.shape))
    check_cost(profile, launch, epilogue, target.size, work)
