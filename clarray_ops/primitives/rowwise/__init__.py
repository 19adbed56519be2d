"""A formula with reductions inside, in one launch. Only the fusion pass makes one, and only for a device."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.formulas import Term
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive


class RowFormula(NamedTuple):
    """Its operands broadcast to `frame`. A row is the elements of that which differ only along `axes`."""

    name: str
    shape: Shape  # the frame, or the frame with one element for each row
    dtype: DType
    term: Term  # with those of folds.py
    frame: Shape
    axes: Shape


class Rowwise(Primitive[RowFormula]):
    takes_scalars = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.rowwise.planner import plan

        plan(schedule, self.request, *operands)

    def works_in_place(self, number: int) -> bool:
        return self.request.shape == self.request.frame and number not in self.request.term.tables()
