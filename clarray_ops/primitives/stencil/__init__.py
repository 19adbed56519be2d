"""Filters and morphology: each result is made of a window of the input."""

from __future__ import annotations

import math
from typing import Any

from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.stencils import BINARY, Stencil, Window
from clarray_ops.core.borders import region_for, runs_of
from clarray_ops.core.layout import Layout
from clarray_ops.core.profile import SMALL_HOST_RESIZE
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.base import Box, Part, Primitive
from clarray_ops.reference import stencils


class Filter(Primitive[Stencil]):
    takes_prologue = takes_epilogue = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.stencil.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return stencils.compute(self.request, *inputs)

    def plan_fused(self, schedule: Schedule, fusion: Any, *operands: View) -> None:
        from clarray_ops.primitives.fusion.windowed import plan

        plan(schedule, fusion, *operands)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part:
        request, axes = self.request, list(zip(box, shapes[0], self.request.windows, strict=True))
        if request.kind in BINARY:  # it is repeated on an array of one shape, whose margins are then dropped
            reach = [request.iterations * max(-start, start + size - 1) for size, start, _ in request.windows]
            regions = [
                region_for(cut.start - r, cut.stop - 1 + r, n, "constant")
                for (cut, n, _), r in zip(axes, reach, strict=True)
            ]
            crop = [range(c.start - r.start, c.stop - r.start) for c, r in zip(box, regions, strict=True)]
            whole = Filter(request._replace(shape=tuple(map(len, regions))))
            return Part(whole, (tuple([(one,) for one in regions]),) * len(shapes), tuple(crop))
        windows, read = [], []
        for cut, n, (size, start, mode) in axes:
            region = region_for(cut.start + start, cut.stop + start + size - 2, n, mode)
            windows.append(Window(size, cut.start + start - region.start, mode))
            read.append(runs_of(region, n))
        others = [tuple([(range(n),) for n in shape]) for shape in shapes[1:]]
        own = request._replace(shape=tuple(map(len, box)), windows=tuple(windows))
        return Part(Filter(own), (tuple(read), *others))

    def reads(self, source: Layout) -> int:
        """A tile is staged for each plane of the window, and a long box reads each element three times."""
        sizes = sorted(self.request.sizes)
        if self.request.kind in BINARY or not sizes:
            return source.size
        return source.size * math.prod(sizes[:-2]) * (3 if sizes[-1] > 8 else 1)

    @property
    def small_on_host(self) -> float:
        """NumPy makes a pass for each cell of the window."""
        return SMALL_HOST_RESIZE / math.prod(self.request.sizes) / self.request.iterations
