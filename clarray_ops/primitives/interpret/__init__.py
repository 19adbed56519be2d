"""One kernel for all small work whose result is exact, so that it needs no build of its own."""

from __future__ import annotations

from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Schedule
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.primitives.map import Gather


def interpreted(instruction: Instruction, profile: DeviceProfile) -> Schedule | None:
    """Launches of the interpreter that give the bits of the instruction's own kernels, if there are any.

    That holds only while no scalar is NaN.
    """
    primitive, inputs, out, overlapping, _ = instruction
    if overlapping or out.dtype != primitive.request.dtype or elements_of(instruction) >= size_limit(profile):
        return None
    if not all(layout.aligned and layout.size for layout in (*inputs, out)):
        return None
    from clarray_ops.primitives.interpret.planner import plan

    return plan(instruction, profile)


def elements_of(instruction: Instruction) -> int:
    """Of its result, or of the largest input that it reads in full."""
    inputs = instruction.inputs[type(instruction.primitive) is Gather :]
    return max([layout.size for layout in (*inputs, instruction.out)])


def size_limit(profile: DeviceProfile) -> int:
    return profile.tuning.interpreted_gpu_size if profile.gpu else profile.tuning.interpreted_size
