"""Moving bytes between any two layouts, and filling what has no source."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.blocks import Blocks
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.reference.blocks import compute


class MoveBlocks(Primitive[Blocks]):
    """Space to batch or depth, and back."""

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.copy.blocks import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return compute(self.request, *inputs)
