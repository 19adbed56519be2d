"""Stages of `peak_local_max`."""

from __future__ import annotations

from clarray_ops.arguments.peaks import Maxima, Thinning
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive


class LabelledMaxima(Primitive[Maxima]):
    """Of an image and its labels, which are contiguous."""

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.peaks.planner import plan_maxima

        plan_maxima(schedule, self.request, *operands)


class Thin(Primitive[Thinning]):
    """Of the state, which starts as zeros; the peaks' positions, which rise; their order; and any labels.

    All are contiguous. The state's first word is 0 at the end, and from its third on it marks dropped peaks.
    """

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.peaks.planner import plan_thinning

        plan_thinning(schedule, self.request, *operands)

    def works_in_place(self, number: int) -> bool:
        return number == 0
