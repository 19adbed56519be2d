"""Statistics for each label, and the steps of each object's perimeter."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.measurements import Measurement, Outline
from clarray_ops.core.profile import SMALL_HOST_LABELS
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Box, Part, Primitive
from clarray_ops.reference import statistics


class Measure(Primitive[Measurement]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.measure.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return statistics.compute(self.request, *inputs)

    @property
    def small_on_host(self) -> float:
        return SMALL_HOST_LABELS


class Steps(Primitive[Outline]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.measure.planner import plan_outline

        plan_outline(schedule, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return statistics.outline(*inputs)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part:
        """A pixel's step depends on those up to two away."""
        pairs = zip(box, shapes[0], strict=True)
        read = [range(max(own.start - 2, 0), min(own.stop + 2, n)) for own, n in pairs]
        crop = [range(own.start - x.start, own.stop - x.start) for own, x in zip(box, read, strict=True)]
        request = self.request._replace(shape=tuple(map(len, read)))
        return Part(Steps(request), (tuple([(x,) for x in read]),), tuple(crop))

    @property
    def small_on_host(self) -> float:
        return SMALL_HOST_LABELS
