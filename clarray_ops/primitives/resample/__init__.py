"""Resizing and separable filters."""

from __future__ import annotations

from typing import Any, NamedTuple

from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.formulas import Term
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.core.borders import runs_of
from clarray_ops.core.layout import Layout
from clarray_ops.core.profile import SMALL_HOST_RESIZE
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.core.tuning import Tuning
from clarray_ops.primitives.base import Box, Part, Primitive
from clarray_ops.primitives.resample.table_sizes import table_bytes, tap_count
from clarray_ops.reference import resampling


class Resample(Primitive[Resampling]):
    takes_prologue = takes_epilogue = takes_reduction = True

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.resample.planner import plan

        plan(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return resampling.compute(self.request, *inputs)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part:
        from clarray_ops.primitives.resample.regions import restricted

        request = self.request
        if request.channel_axis is not None:
            request = request.of_channels(box[request.channel_axis])
        own = {one.axis: restricted(one, box[one.axis]) for one in request.samplings}
        stages = [s._replace(samplings=tuple([own[one.axis] for one in s.samplings])) for s in request.stages]
        read = {axis: runs_of(one.inputs, one.n) for axis, one in own.items()}
        region = tuple([read.get(axis, (cut,)) for axis, cut in enumerate(box)])
        return Part(Resample(request._replace(shape=tuple(map(len, box)), stages=tuple(stages))), (region,))

    def plan_fused(self, schedule: Schedule, fusion: Any, *operands: View) -> None:
        from clarray_ops.primitives.fusion.resampled import plan

        plan(schedule, fusion, *operands)

    def reads(self, source: Layout) -> int:
        """The first pass loads a row for each tap along its slower axis. Where that grows, it keeps the rows.

        `plan_fused` counts them again for the kernel that it has chosen.
        """
        samplings = sorted(self.request.stages[0].samplings, key=lambda one: abs(source.strides[one.axis]))
        if len(samplings) < 2 or source.size <= Tuning.always_fused_elements:
            return source.size
        y = samplings[1]
        return source.size * (max(y.n, y.m * tap_count(y)) if 0 < y.m <= y.n else y.n) // y.n

    @property
    def small_on_host(self) -> float:
        """NumPy's time grows with the taps, so a wide blur is faster there only on still less data."""
        return SMALL_HOST_RESIZE / max([1, *[one.radius for one in self.request.samplings]])

    @property
    def table_bytes(self) -> int:
        return table_bytes(self.request)

    def wants_packed(self, layout: Layout) -> bool:
        """A blur slides vectors along neighbouring elements. Without any, it costs several copies."""
        blurs = any(one.method == "blur" for one in self.request.samplings)
        return blurs and layout.dtype.itemsize not in map(abs, layout.strides)


class Premultiplication(NamedTuple):
    """A resampling of bytes, with a term before it and one after. Each maps a word that is a whole pixel."""

    name: str
    shape: Shape
    dtype: DType
    multiply: Term
    resampling: Resampling
    divide: Term


class ResamplePremultiplied(Primitive[Premultiplication]):
    """One primitive, so that one back end does all three steps and a host image is uploaded once."""

    small_on_host = SMALL_HOST_RESIZE

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.resample.alpha import plan

        plan(schedule, self.request.multiply, self.request.resampling, self.request.divide, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return resampling.compute(self.request.resampling, *inputs)

    @property
    def table_bytes(self) -> int:
        return table_bytes(self.request.resampling)
