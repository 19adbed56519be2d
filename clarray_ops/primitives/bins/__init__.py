"""Counting into bins."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.bins import Tally
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.reference import bins


class Histogram(Primitive[Tally]):
    takes_prologue = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.bins.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return bins.compute(self.request, *inputs)

    def plan_fused(self, schedule: Schedule, fusion: Any, *operands: View) -> None:
        from clarray_ops.primitives.fusion.counted import plan

        plan(schedule, fusion, *operands)
