"""Connected components: numbering them, and keeping some."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.components import Labelling, Selection
from clarray_ops.core.profile import SMALL_HOST_LABELS
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.reference import components


class Label(Primitive[Labelling]):
    small_on_host = SMALL_HOST_LABELS

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.label.planner import label

        label(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return components.flat_labels(self.request, *inputs)


class Select(Primitive[Selection]):
    small_on_host = SMALL_HOST_LABELS

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.label.planner import select

        select(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return components.compute(self.request, *inputs)
