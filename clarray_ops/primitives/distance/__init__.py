"""Distance transforms."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.distances import Chamfer, Transform
from clarray_ops.core.profile import SMALL_HOST_LABELS
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Box, Part, Primitive
from clarray_ops.reference import distances


class Nearest(Primitive[Transform | Chamfer]):
    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.distance.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return distances.compute(self.request, *inputs)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part | None:
        """Only labels come from a limited distance."""
        request = self.request
        if request.gives != "labels" or not isinstance(request, Transform):
            return None
        read, crop = [], []
        for own, n, step in zip(box, request.image, request.spacing or (1,) * len(box), strict=True):
            margin = int(min(max(request.reach, 0) / step * (1 + 2**-20), n))  # a product may round down
            read.append(range(max(own.start - margin, 0), min(own.stop + margin, n)))
            crop.append(range(own.start - read[-1].start, own.stop - read[-1].start))
        smaller = Nearest(request._replace(image=tuple(map(len, read))))
        return Part(smaller, (tuple([(run,) for run in read]),), None if read == list(box) else tuple(crop))

    @property
    def small_on_host(self) -> float:
        return SMALL_HOST_LABELS
