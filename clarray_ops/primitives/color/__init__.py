"""Conversions between colour spaces."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.vision.colors import Conversion
from clarray_ops.core.profile import SMALL_HOST_RESIZE
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Box, Part, Primitive


class ConvertColor(Primitive[Conversion]):
    takes_prologue = takes_epilogue = True
    small_on_host = SMALL_HOST_RESIZE

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.color.planner import convert

        schedule.launches.append(convert(schedule, self.request, *operands))

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        from clarray_ops.reference.vision.colors import compute

        return compute(self.request, *inputs)

    def plan_fused(self, schedule: Schedule, fusion: Any, *operands: View) -> None:
        from clarray_ops.primitives.fusion.windowed import in_target_order, plan

        plan(schedule, in_target_order(fusion, operands[-1]), *operands)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part:
        """It takes whole pixels, and whole frames."""
        request, (source, target) = self.request, (self.request.source, self.request.target)
        cuts = [cut for axis, cut in enumerate(box) if axis != target.axis]
        cut_axes = len(cuts) - 2 * request.has_frame
        own = request._replace(pixels=(*map(len, cuts[:cut_axes]), *request.pixels[cut_axes:]))
        region, crop = cuts[:cut_axes], [range(len(cut)) for cut in cuts[:cut_axes]] + cuts[cut_axes:]
        region += [range(n) for axis, n in enumerate(shapes[0]) if axis != source.axis][cut_axes:]
        if source.axis is not None:
            region.insert(source.axis, range(shapes[0][source.axis]))
        if target.axis is not None:
            crop.insert(target.axis, box[target.axis])
        is_whole = tuple(map(len, crop)) == own.shape
        return Part(
            ConvertColor(own), (tuple([(cut,) for cut in region]),), None if is_whole else tuple(crop)
        )
