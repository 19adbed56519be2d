"""Factorisations of stacks of small matrices."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.matrices import Factorization
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.reference import matrices


class Factorize(Primitive[Factorization]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.matrices.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return matrices.compute(self.request, *inputs)
