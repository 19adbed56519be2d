"""Spline interpolation at the points of an affine map, or of a list."""

from __future__ import annotations

import math
from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.warps import Warp
from clarray_ops.core.layout import Layout
from clarray_ops.core.profile import SMALL_HOST_RESIZE
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Primitive
from clarray_ops.reference import warps


class Interpolate(Primitive[Warp]):
    """What a box of its result reads depends on the map's values, so its `part` is in regions.py."""

    takes_prologue = takes_epilogue = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.warp.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return warps.compute(self.request, *inputs)

    def plan_fused(self, schedule: Schedule, fusion: Any, *operands: View) -> None:
        from clarray_ops.primitives.fusion.windowed import plan

        plan(schedule, fusion, *operands)

    def reads(self, source: Layout) -> int:
        return math.prod(self.request.shape) * self._taps

    @property
    def small_on_host(self) -> float:
        return SMALL_HOST_RESIZE / self._taps

    @property
    def _taps(self) -> int:
        return int((self.request.order + 1) ** len(self.request.axes))
