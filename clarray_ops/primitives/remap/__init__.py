"""Images at the points of matrices or grids."""

from __future__ import annotations

import math
from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.vision.warps import TAPS, Remapping
from clarray_ops.core.layout import Layout
from clarray_ops.core.profile import SMALL_HOST_RESIZE
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.base import Box, Part, Primitive, Runs
from clarray_ops.reference.vision import remapping


class Remap(Primitive[Remapping]):
    takes_prologue = takes_epilogue = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.remap.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return remapping.compute(self.request, *inputs)

    def plan_fused(self, schedule: Schedule, fusion: Any, *operands: View) -> None:
        from clarray_ops.primitives.fusion.windowed import in_target_order, plan

        if fusion.prologue and fusion.prologue.optional:
            tuning, source = schedule.profile.tuning, fusion.prologue.intermediate.made
            cost = self.reads(source) * (1 if schedule.profile.gpu else tuning.scalar_operations)
            if cost > max(source.size, tuning.always_fused_elements):
                raise UnsupportedError("the formula would be computed for each tap, one at a time")
        plan(schedule, in_target_order(fusion, operands[-1]), *operands)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part:
        """A point may lie anywhere in its image, which is read whole. A matrix makes its whole result."""
        request, (images, maps) = self.request, shapes
        cuts = dict(zip(request.layout, box, strict=True))
        cut = {k: x for k, x in cuts.items() if k in "NC" or not request.rows}
        shape = tuple([len(cut.get(k, range(n))) for k, n in zip(request.layout, request.shape, strict=True)])
        own = request._replace(shape=shape, cval=request.cval_pairs[list(cuts.get("C", [0]))].tobytes())
        regions = (
            region_of(request.letters_of(len(images)), images, {k: x for k, x in cut.items() if k in "NC"}),
            region_of(request.letters_of(len(maps), is_map=True), maps, cut),
        )
        return Part(Remap(own), regions, crop_of(cuts, cut, shape))

    def reads(self, source: Layout) -> int:
        return math.prod(self.request.shape) * self._taps

    @property
    def small_on_host(self) -> float:
        return SMALL_HOST_RESIZE / self._taps

    @property
    def _taps(self) -> int:
        return int(TAPS[self.request.method] ** len(self.request.space))


def region_of(letters: str, shape: Shape, cuts: dict[str, range]) -> tuple[Runs, ...]:
    """Whole along the axes that are not cut, and along those of length 1, which are broadcast."""
    return tuple(
        [(cuts[k] if k in cuts and n > 1 else range(n),) for k, n in zip(letters, shape, strict=True)]
    )


def crop_of(wanted: dict[str, range], cut: dict[str, range], shape: Shape) -> Box | None:
    """Where the wanted box lies in a result of that shape, which is whole along the axes that are not cut."""
    crop = tuple([range(len(x)) if k in cut else x for k, x in wanted.items()])
    return None if tuple(map(len, crop)) == shape else crop
