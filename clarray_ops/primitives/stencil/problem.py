"""What the launches of one stencil have in common."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clarray_ops.arguments.stencils import Stencil
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.elements import vector_access
from clarray_ops.core.layout import WORD, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, Table, View
from clarray_ops.primitives.stencil.cells import PAIR, Cells
from clarray_ops.primitives.stencil.geometry import Geometry, in_strides


class StencilProblem(NamedTuple):
    schedule: Schedule
    request: Stencil
    geometry: Geometry
    cells: Cells
    source: View
    target: View
    second: View | None = None  # the weights, the structure or the mask

    @property
    def profile(self) -> DeviceProfile:
        return self.schedule.profile

    @property
    def group(self) -> int:
        return self.profile.small_group_size if self.profile.gpu else 1

    @property
    def lanes(self) -> int:
        """That are read at once."""
        if self.cells.dtype == PAIR:
            return 1
        widest = max(self.cells.dtype.itemsize, self.source.layout.dtype.itemsize)
        return WORD // widest if self.profile.gpu else min(self.profile.tuning.cpu_lanes, 64 // widest)

    def reading(self, lanes: int, *starts: int) -> Macros:
        """For vectors that start at multiples of their length along a row, or else at `starts`."""
        steps = [*in_strides([self.geometry.y, *self.geometry.others]), *starts]
        return {"LANES": lanes, "ACCESS": vector_access(self.profile.gpu, self.source.layout, lanes, steps)}

    def per_group(self, tasks: int, cells_per_task: int, *, own: bool) -> int:
        """With `own`, each of a GPU's work-items has a task."""
        if self.profile.gpu:
            return self.group if own else 1
        return self.profile.tasks_per_group(tasks, cells_per_task * self.cells.dtype.itemsize)

    def launch(
        self, kernel: str, variant: str, space: Space, tables: Sequence[Table],
        operands: Sequence[View | None], macros: Macros, params: Params, per_group: int,
        tasks: int | None = None,
    ) -> None:  # fmt: skip
        """`space` is the first table. By default, each of its points is a task."""
        tasks = space.size if tasks is None else tasks
        sizes = [x.layout.reach for x in operands if x]
        wide = self.schedule.is_wide(space.reach, self.geometry.reach, tasks, *sizes)
        single: Macros = {"LANES": 1, "ACCESS": "PLAIN", "PUT_WIDTH": 1}
        counts = {"tasks": tasks, "tasks_per_group": per_group}
        self.schedule.launches.append(
            Launch(
                f"stencil/{kernel}", variant, ceil_div(tasks, per_group), self.group, wide,
                {**single, "ON_CPU": int(not self.profile.gpu), **self.cells.macros, **macros},
                {**self.geometry.params, **self.cells.params, **counts, **params}, [(space,), *tables],
                operands,
            )
        )  # fmt: skip
