"""Folding the values of equal indices, or the segments of an axis."""

from __future__ import annotations

import math
from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.segments import Segments, Updates
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.reference import segments


class Update(Primitive[Updates]):
    """Its first input has the elements before the updates."""

    small_on_host = math.inf

    def works_in_place(self, number: int) -> bool:
        return number == 0

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.segment.planner import plan_updates

        plan_updates(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        result = inputs[0].copy()
        segments.update(self.request, result, *inputs[1:])
        return result


class ReduceSegments(Primitive[Segments]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.segment.planner import plan_segments

        plan_segments(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return segments.reduce_segments(self.request, *inputs)
