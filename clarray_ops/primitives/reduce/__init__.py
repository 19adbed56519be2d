"""Reductions and running totals."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.quantized import QuantizedReduction
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.reference import reductions
from clarray_ops.reference.quantized import compute


class Reduce(Primitive[Reduction]):
    takes_prologue = takes_epilogue = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.reduce.planner import plan

        plan(schedule, self.request, *operands, in_memory=True)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return reductions.compute(self.request, *inputs)

    def plan_fused(self, schedule: Schedule, fusion: Any, *operands: View) -> None:
        from clarray_ops.primitives.fusion.reduced import plan

        plan(schedule, fusion, *operands)


class ReduceQuantized(Primitive[QuantizedReduction]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.reduce.planner import plan_quantized

        plan_quantized(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return compute(self.request, *inputs)


class Scan(Primitive[Reduction]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.reduce.scans import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return reductions.scan(self.request, *inputs)
