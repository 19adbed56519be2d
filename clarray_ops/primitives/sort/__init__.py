"""Sorting, and searching what is sorted."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.sorting import Marking, Picking, Search, Sorting
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.reference import sorting


class Sort(Primitive[Sorting]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.sort.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return sorting.compute(self.request, *inputs)


class PickSorted(Primitive[Picking]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.sort.picks import plan

        plan(schedule, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return sorting.pick(self.request, *inputs)


class SearchSorted(Primitive[Search]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.sort.search import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return sorting.search(self.request, *inputs)


class MarkValues(Primitive[Marking]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.sort.marks import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return sorting.mark(self.request, *inputs)
