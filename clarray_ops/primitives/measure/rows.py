"""The elements of a measurement as the rows of kernels/measure/walk.h."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.measurements import Measurement
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.layout import Axis, Layout, Space, packed_strides
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.primitives.measure.totals import POSITION


class Rows(NamedTuple):
    along: Axis
    down: Axis
    last_width: int
    outer: Space

    @property
    def spaces(self) -> tuple[Space, ...]:
        return Space((self.along, self.down), self.outer.origin), self.outer

    def has_vectors(self, form: int, layout: Layout, lanes: int) -> bool:
        """Whether each row of that operand has no gaps, and starts at a multiple of `lanes` elements."""
        starts = layout.misalignment // layout.dtype.itemsize, self.down.strides[form] * (self.down.size > 1)
        return self.along.strides[form] == 1 and math.gcd(*starts, *self.outer.steps_in(form)) % lanes == 0


def elements(request: Measurement, shape: Shape, layouts: Sequence[Layout], axes: Sequence[int]) -> Space:
    """Its forms are the offsets into the labels and the values, and then the coordinates along `axes`."""
    origin, places = request.origin or (0,) * len(shape), packed_strides(request.whole or shape)
    counted = [places if k == POSITION else tuple([int(j == k) for j in range(len(shape))]) for k in axes]
    space = Space.over(shape, *[layout.broadcast_to(shape).steps for layout in layouts], *counted)
    starts = [sum(a * b for a, b in zip(origin, form, strict=True)) for form in counted]
    return Space(space.axes, (0, 0, *starts))


def rows_of(profile: DeviceProfile, space: Space) -> Rows:
    """Objects are compact in an image, so its rows stay rows even where they follow each other in memory."""
    tuning = profile.tuning

    def distance(axis: Axis) -> float:
        return max(map(abs, axis.strides[:2])) or math.inf

    def nearest(space: Space) -> Axis:
        long = [axis for axis in space.axes if axis.size >= tuning.shortest_measured_axis]
        return (
            min(long, key=distance) if long else max(space.axes, key=lambda x: x.size, default=space.fastest)
        )

    if min(space.axes, key=distance, default=space.fastest).size < tuning.shortest_measured_axis:
        space = space.ordered(distance)
    along = nearest(space)
    rest = space.without(along).ordered(distance)
    down = nearest(rest)
    line = profile.group_size * tuning.measured_lanes if profile.gpu else tuning.measured_line
    if down.size >= tuning.shortest_measured_axis or along.size <= line:
        return Rows(along, down, along.size, rest.without(down))
    count = ceil_div(along.size, line)
    return Rows(along.every(1, line), along.every(line, count), along.size - (count - 1) * line, rest)
