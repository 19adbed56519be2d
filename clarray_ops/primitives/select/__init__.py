"""Places in the order of long lines, without a sort."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.selection import Partitioning, Selecting
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.reference import selection


class Select(Primitive[Selecting]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.select.planner import plan

        plan(schedule, self.request.spoils, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return selection.select(self.request, *inputs)


class Partition(Primitive[Partitioning]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.select.partitions import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return selection.partition(self.request, *inputs)
