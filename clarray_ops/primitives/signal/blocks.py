"""Cutting results into the blocks of kernels/signal/signal.h."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clarray_ops.arguments.common import DType
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.layout import Layout, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, Table, View
from clarray_ops.primitives.copy.transfer import transfer

VECTORS = 4  # independent chains of arithmetic, which hide each other's latency


class Blocks(NamedTuple):
    group: int
    lanes: int
    vectors: int

    @classmethod
    def of(cls, profile: DeviceProfile, dtype: DType, vectors: int = VECTORS) -> Blocks:
        """For arithmetic in that dtype. A CPU's vector is one register."""
        if profile.gpu:
            return cls(profile.small_group_size, 1, vectors)
        lanes = min(profile.tuning.cpu_lanes, max(profile.tuning.register_bytes // dtype.itemsize, 2))
        return cls(1, 1 if dtype.kind == "c" else lanes, vectors)

    @property
    def size(self) -> int:
        return self.group * self.lanes * self.vectors

    def launch(
        self, schedule: Schedule, kernel: str, variant: str, macros: Macros, params: Params,
        operands: Sequence[View | None], *, count: int, cost: int, pieces: int = 1,
        tables: Sequence[Table] = (),
    ) -> None:  # fmt: skip
        """`pieces` tasks for each block of `count` results. A result costs each as much as `cost` bytes."""
        profile, tasks = schedule.profile, pieces * ceil_div(count, self.size)
        per_group = 1 if profile.gpu else profile.tasks_per_group(tasks, self.size * cost)
        layouts = [x.layout for x in operands if x is not None]
        # A convolution adds the lengths of its operands.
        wide = schedule.is_wide(sum(max(x.size, x.reach) for x in layouts))
        macros = {"FORMS": 2, "LANES": self.lanes, "VECTORS": self.vectors, **macros}
        params = {"tasks": tasks, "tasks_per_group": per_group, "count": count, **params}
        groups = ceil_div(tasks, per_group)
        schedule.launches.append(
            Launch(f"signal/{kernel}", variant, groups, self.group, wide, macros, params, tables, operands)
        )


def lying_as(schedule: Schedule, view: View, model: Layout) -> View:
    """The view, or a copy of it, whose elements lie in memory as those of a layout without gaps do."""
    layout = view.layout
    if all(len(set(axis.strides)) == 1 for axis in Space.over(model.shape, model.steps, layout.steps).axes):
        return view
    strides = tuple([step * layout.dtype.itemsize for step in model.steps])
    copy = View(schedule.scratch(model.shape, layout.dtype).slot, Layout(model.shape, strides, layout.dtype))
    transfer(schedule, view, copy)
    return copy
