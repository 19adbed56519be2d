"""Work in which each element of the result is on its own."""

from __future__ import annotations

import math
from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.formulas import Formula, Rule, Special
from clarray_ops.arguments.indexing import Indexed
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Box, Part, Primitive
from clarray_ops.reference import indexing
from clarray_ops.reference.formulas import compute


class Elementwise(Primitive[Formula]):
    takes_scalars = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.map.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return compute(self.request, *inputs)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part | None:
        from clarray_ops.primitives.map.regions import part

        return part(self, box, shapes)

    def works_in_place(self, number: int) -> bool:
        maps = self.request.maps
        return not (maps and maps[number]) and number not in self.request.term.tables()

    @property
    def small_on_host(self) -> float:
        """NumPy cannot compute a user's expression. For a copy, a trip to a device is two copies already."""
        rules = [step.op for step in self.request.term.walk() if isinstance(step.op, Rule)]
        if any(rule.expression for rule in rules):
            return 0
        term = self.request.term
        copies = (term.args[0] if term.op is Special.CAST else term).op is Special.INPUT
        return math.inf if copies or self.request.maps else super().small_on_host


class Gather(Primitive[Indexed]):
    small_on_host = math.inf

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.map.indexed import plan_gather

        plan_gather(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return indexing.gather(self.request, *inputs)


class Scatter(Primitive[Indexed]):
    """Its first input has the elements that it leaves as they are."""

    small_on_host = math.inf

    def works_in_place(self, number: int) -> bool:
        return number == 0

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.map.indexed import plan_scatter

        plan_scatter(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return indexing.scatter(self.request, *inputs)
