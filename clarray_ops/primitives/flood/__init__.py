"""Flooding to a fixed point. The host repeats `Relax` on a workspace, so each stage is a primitive."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.primitives.flood.workspace import Flood


class Stage(NamedTuple):
    name: str
    shape: Shape
    dtype: DType
    flood: Flood
    rule: str = ""  # a header in kernels/flood
    batch: int = 0  # how many went before it under that rule


class Begin(Primitive[Stage]):
    """The workspace, from the heights, and then the seed, or the markers and the mask."""

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.flood.ends import begin

        begin(schedule, self.request.flood, *operands)


class Relax(Primitive[Stage]):
    """Some rounds over the tiles of a workspace, whose first word is then 0 if the rule has no more to do."""

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.flood.planner import relax

        relax(schedule, self.request, *operands)

    def works_in_place(self, number: int) -> bool:
        return number == 0


class Finish(Primitive[Stage]):
    """The result, from the workspace and any markers, which are contiguous."""

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.flood.ends import finish

        finish(schedule, self.request.flood, *operands)
