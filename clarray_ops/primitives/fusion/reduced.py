"""A reduction that computes its elements where it would have read them."""

from __future__ import annotations

from dataclasses import replace

from clarray_ops.core.fusion import ReducedFormula
from clarray_ops.core.layout import WORD
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.fusion.inlined import Hook, Operand, map_of, space_of, steps_of
from clarray_ops.primitives.reduce import planner as reduce


def plan(schedule: Schedule, request: ReducedFormula, *operands: View) -> None:
    formula, (made, seen, shift), reduction = request.formula, request.between, request.reduction
    count = len(operands) - 1 - reduction.masked - reduction.centered
    inputs, others = operands[:count], operands[count:]
    space = space_of(formula.shape, [made.steps, *steps_of(inputs, formula.shape)])
    hook = Hook(formula.term, [Operand(x, map_of(space, 1 + k)) for k, x in enumerate(inputs)], shift=shift)

    # The kernels get the result's memory for the addresses of their input, which they do not read.
    source = View(operands[-1].slot, seen._replace(misalignment=shift * seen.dtype.itemsize % WORD))
    start = len(schedule.launches)
    reduce.plan(schedule, reduction, source, *others, reach=max(hook.reach, made.size))
    for k, launch in enumerate(schedule.launches[start:], start):
        if launch.operands[0] is source:
            hook.check(schedule.profile, launch.wide)
            access, libraries = launch.macros["ACCESS"], str(launch.macros["LIBRARIES"])
            launch = replace(
                launch, macros={**launch.macros, "ACCESS": "SPACED" if access == "SPACED" else "PLAIN"}
            )
            schedule.launches[k] = hook.attached(
                launch, schedule.profile, aligned=access == "ALIGNED", libraries=libraries
            )
