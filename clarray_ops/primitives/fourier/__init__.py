"""Fourier transforms, whose kernels are VkFFT's."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.fourier import Transform
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Box, Part, Primitive
from clarray_ops.reference.transforms import compute


class Fourier(Primitive[Transform]):
    small_on_host = 2**22  # each new shape takes VkFFT's compiler a good part of a second

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.fourier.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return compute(self.request, *inputs)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part:
        """Whole along the transformed axes."""
        request, cuts = self.request, list(enumerate(box))
        region = tuple([(range(shapes[0][k]) if k in request.axes else cut,) for k, cut in cuts])
        shape = tuple([request.shape[k] if k in request.axes else len(cut) for k, cut in cuts])
        crop = tuple([cut if k in request.axes else range(len(cut)) for k, cut in cuts])
        is_whole = shape == tuple(map(len, box))
        return Part(Fourier(replace(request, shape=shape)), (region,), None if is_whole else crop)
