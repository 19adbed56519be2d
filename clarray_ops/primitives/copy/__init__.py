"""Moving bytes between any two layouts, and filling what has no source."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.blocks import Blocks
from clarray_ops.arguments.common import Shape
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Box, Part, Primitive
from clarray_ops.reference.blocks import compute


class MoveBlocks(Primitive[Blocks]):
    """Space to batch or depth, and back."""

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.copy.blocks import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return compute(self.request, *inputs)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part:
        from clarray_ops.primitives.copy.regions import stacking_part, unstacking_part

        return (stacking_part if self.request.stacking else unstacking_part)(self, box, shapes[0])
