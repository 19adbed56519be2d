"""A softmax: one launch that reads each row once, or its separate steps where those are faster."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.formulas import Term, input_term
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.base import Primitive
from clarray_ops.primitives.rowwise import RowFormula
from clarray_ops.reference.reductions import softmax


class Shares(NamedTuple):
    name: str
    shape: Shape
    dtype: DType
    axes: Shape
    powers: Term  # of the data and each row's maximum
    shares: Term  # of the powers and each row's sum

    def reduction(self, op: str) -> Reduction:
        kept = tuple([1 if k in self.axes else n for k, n in enumerate(self.shape)])
        return Reduction(self.name, kept, self.powers.dtype, op, self.axes)


class Softmax(Primitive[Shares]):
    def as_rows(self, data: DType) -> RowFormula:
        from clarray_ops.primitives.rowwise.folds import applied, folded

        name, shape, dtype, axes, powers, shares = self.request
        x, length = input_term(0, data), math.prod([shape[k] for k in axes])
        highest = folded(self.request.reduction("max"), x, None, length)
        assert highest is not None
        powers = applied(powers, x, highest)
        total = folded(self.request.reduction("sum"), powers, None, length)
        assert total is not None
        term = applied(shares, powers, total)
        return RowFormula(name, shape, dtype, term, shape, tuple([k for k in axes if shape[k] > 1]))

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.rowwise.planner import plan

        source, target = operands
        try:
            plan(schedule, self.as_rows(source.layout.dtype), source, target)
        except UnsupportedError:
            self._plan_steps(schedule, source, target)

    def _plan_steps(self, schedule: Schedule, source: View, target: View) -> None:
        from clarray_ops.primitives.map.formulas import compute
        from clarray_ops.primitives.reduce.planner import plan

        request, work = self.request, self.request.powers.dtype
        of_rows = schedule.scratch(request.reduction("max").shape, work)
        powers = target if request.dtype == work else schedule.scratch(request.shape, work)
        plan(schedule, request.reduction("max"), source, of_rows)
        compute(schedule, request.powers, source, of_rows, powers)
        plan(schedule, request.reduction("sum"), powers, of_rows)
        compute(schedule, request.shares, powers, of_rows, target)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(softmax(inputs[0], self.request.axes))

    def works_in_place(self, number: int) -> bool:
        return True
