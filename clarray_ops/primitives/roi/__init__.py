"""The bins of boxes, as means of bilinear samples."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.vision.rois import RoiAlignment
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Box, Part, Primitive
from clarray_ops.primitives.remap import crop_of, region_of
from clarray_ops.reference.vision import rois


class AlignRois(Primitive[RoiAlignment]):
    takes_epilogue = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.roi.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return rois.compute(self.request, *inputs)

    def plan_fused(self, schedule: Schedule, fusion: Any, *operands: View) -> None:
        from clarray_ops.primitives.fusion.windowed import plan

        plan(schedule, fusion, *operands)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part:
        """Some boxes in some channels. Any box may be of any image."""
        request = self.request
        cuts = dict(zip(request.layout, box, strict=True))
        cut = {k: x for k, x in cuts.items() if k in "NC"}
        shape = tuple([len(cut.get(k, range(n))) for k, n in zip(request.layout, request.shape, strict=True)])
        images = region_of(request.layout, shapes[0], {k: x for k, x in cut.items() if k == "C"})
        regions = images, region_of("NK", shapes[1], cut)
        return Part(AlignRois(request._replace(shape=shape)), regions, crop_of(cuts, cut, shape))

    @property
    def small_on_host(self) -> float:
        """NumPy takes a millisecond for each box."""
        return 0
