"""What the kernels of one transform share: the arithmetic of its costs, its tables and its kind of launch."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.distances import Transform
from clarray_ops.core.arithmetic import ceil_div, power_of_two_within
from clarray_ops.core.elements import FLOAT32, FLOAT64, value_type
from clarray_ops.core.layout import Axis, Space, packed_strides
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, Table, View
from clarray_ops.errors import UnsupportedError

BAND = 32  # elements, one for each bit of a word
LARGEST_FLOAT32_RATIO = 2**40  # between two spacings; a product of three must not vanish


class Problem:
    """Costs are exact integers, unless there are spacings or SciPy's float64 would round them."""

    def __init__(self, schedule: Schedule, request: Transform, *views: View) -> None:
        self.schedule, self.request, self.size = schedule, request, math.prod(request.image)
        whole = request.stage.whole if request.stage else request.image
        self.largest = sum(n * n if request.metric == "euclidean" else n for n in whole)
        steps = request.spacing or (1.0,) * len(whole)
        self.spaced = request.spacing is not None or self.largest >= 2**53
        real = FLOAT64 if schedule.profile.float64 else FLOAT32
        self.cost: DType = real if self.spaced else np.dtype("u4" if self.largest < 2**32 - 1 else "u8")
        if self.cost == FLOAT32 and max(steps) > LARGEST_FLOAT32_RATIO * min(steps):
            raise UnsupportedError("spacings that are so unequal need float64, which the device lacks")
        # Spacings count in a power of two, which changes no rounding and keeps their squares in range.
        self.unit = math.ldexp(1, math.frexp(max(steps))[1] - 1)
        self.spacings = np.array([x / self.unit for x in steps], self.cost)
        reaches = [view.layout.reach for view in views]
        self.wide = schedule.is_wide(self.size + self.size // 8, *whole, *reaches)
        self.index = np.dtype(np.int64 if self.wide else np.int32)

    def padding(self, axis: int) -> int:
        """After each row of that axis's pass, so that a band's rows fall into different sets of a cache."""
        lines, line = self.size // self.request.image[axis], self.schedule.profile.tuning.distance_padding
        return line * (not self.schedule.profile.gpu and lines >= 8 * line and lines % (2 * line) == 0)

    def rotated(self, axis: int, dtype: DType) -> View:
        """A new array for that axis's pass to read."""
        return self.schedule.scratch((self.size + self.request.image[axis] * self.padding(axis),), dtype)

    def axes(self, first: int = 0, padding: int = 0) -> tuple[Space]:
        """The table of kernels/distance/axes.h, for a rotated array whose slowest axis is `first`."""
        image, stage = self.request.image, self.request.stage
        strides = list(packed_strides(image[first:] + image[:first]))
        strides[0] += padding
        return axes_table(image, stage.origin if stage else (), np.roll(strides, first).tolist())

    def roots(self) -> tuple[Macros, Params]:
        """For a kernel that writes the distances."""
        dtype = self.request.dtype
        root = np.promote_types(self.cost, dtype) if self.spaced else dtype
        if root != self.cost and self.spaced:
            raise UnsupportedError("float64 distances need float64, which the device lacks")
        with np.errstate(over="ignore"):
            unit = root.type(self.unit).tobytes()
        return {"OUT": value_type(dtype), "ROOT": value_type(root)}, {"unit": unit}

    def too_far(self) -> bytes:
        """The least cost whose root, in float64, is beyond the request's reach."""
        reach = min(self.request.reach / self.unit, 2 * math.sqrt(self.largest) + 1)
        if reach < 0:
            return b""
        if not self.spaced:
            cost = max(int(reach * reach) - 2, 0)
            while math.sqrt(cost) <= reach and cost <= self.largest:
                cost += 1
            return np.array(min(cost, self.largest + 1), self.cost).tobytes()
        real = self.cost.type
        with np.errstate(under="ignore"):
            square = np.nextafter(real(reach) * real(reach), real(0))
            while np.sqrt(square) <= real(reach):
                square = np.nextafter(square, real(np.inf))
        return bytes(max(square, np.finfo(real).tiny).tobytes())

    def group_size(self, bytes_per_item: int) -> int:
        """Of a kernel that takes so much local memory."""
        profile = self.schedule.profile
        fitting = power_of_two_within(profile.local_share // bytes_per_item)
        return min(fitting, profile.small_group_size) if profile.gpu else 1

    def launch(
        self, kernel: str, tasks: int, task_bytes: int, macros: Macros, params: Params,
        tables: Sequence[Table], operands: Sequence[View | None], *, group: int = 0, shared: bool = False,
    ) -> None:  # fmt: skip
        """With `shared`, a task is a work-group's and not a work-item's."""
        profile = self.schedule.profile
        group = (group or profile.group_size) if profile.gpu else 1
        each = 1 if profile.gpu else profile.tasks_per_group(tasks, task_bytes)
        groups = ceil_div(tasks, each if shared else each * group)
        common: Macros = {
            "FORMS": 2,
            "METRIC": self.request.metric.upper(),
            "COST": value_type(self.cost),
            "NONE": "INFINITY" if self.spaced else "(COST)-1",
            "SPACED": int(self.spaced),
        }
        params = {"tasks": tasks, "tasks_per_group": each, **params}
        variant = "sites" if kernel == "sites" else "bands"
        self.schedule.launches.append(
            Launch(
                f"distance/{kernel}", variant, groups, group, self.wide, {**common, **macros}, params, tables,
                operands,
            )
        )  # fmt: skip


def axes_table(image: Shape, origin: Sequence[int] = (), rotated: Sequence[int] = ()) -> tuple[Space]:
    zeros = (0,) * len(image)
    forms = zip(origin or zeros, rotated or zeros, strict=True)
    return (Space(tuple(map(Axis, packed_strides(image), forms)), (0, 0)),)
