"""What the launches of one fold have in common; kernels/segment/segment.h explains the terms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.segments import Fold
from clarray_ops.core import formulas
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.elements import BYTE, load, memory_type, store, value_type
from clarray_ops.core.layout import Space
from clarray_ops.core.schedule import Launch, Macros, Schedule, View
from clarray_ops.primitives.reduce.reducers import Reducer, reducer_for

AT_VALUE, AT_TARGET = 0, 1  # forms
FAN = 32  # nodes under one of the tree, and values in a reducer's chunk
CPU_LEAF = 128  # values under a leaf: a core merges totals no faster than it adds that many
TREE_BYTES = 2**24  # the tree's leaves grow until it takes no more than this, or than the values


class FoldProblem(NamedTuple):
    schedule: Schedule
    fold: Fold
    variant: str
    values: View | None
    columns: Space
    listed: Space  # the points of a column's values
    picked: Space  # and those of its targets
    across: bool  # whether neighbouring tasks are neighbouring columns
    wide: bool
    positions: View | None = None
    order: View | None = None

    def reducer(self) -> Reducer | None:
        if self.fold.total is None or self.values is None:
            return None
        return reducer_for(self.fold.total, self.values.layout.dtype, None, self.wide)

    def stepping(self) -> Macros:
        """The macros of step.h."""
        body, result = formulas.statements(self.fold.step)
        return {
            "IN": memory_type(self.values.layout.dtype if self.values else BYTE),
            "UNARY": int(self.values is None),
            "RUNNING": memory_type(self.fold.step.dtype),
            "COMPUTE(n)": body,
            "RESULT(n)": result,
            "LIBRARIES": formulas.libraries(body),
        }

    def folding(self) -> Macros:
        """The macros of fold.h."""
        macros, reducer, running = self.stepping(), self.reducer(), self.fold.step.dtype
        if reducer is None or self.fold.total is None:
            return macros
        loop = self.fold.total.dtype
        texts = [str(text) for text in (*macros.values(), *reducer.macros.values())]
        return {
            **macros,
            **reducer.macros,
            "LIBRARIES": formulas.libraries(*texts),
            "SEED(x, n)": load("x", running, loop),
            "SETTLED(x, n)": converted(loop, running),
            "SURVIVES(x, settled, n)": (
                f"({load('x', loop, loop)} == {load('settled', running, loop)})"
                if self.fold.is_guarded
                else 1
            ),
        }

    def plant_tree(self) -> tuple[View | None, int]:
        """The totals of tree.cl, if the fold has a use for them, and how many values lie under a leaf."""
        reducer, count, width = self.reducer(), self.listed.size, self.columns.size
        if reducer is None or self.values is None:
            return None, 0
        first, end = self.values.layout.extent
        leaf = FAN if self.schedule.profile.gpu else CPU_LEAF
        while count // leaf * width * reducer.total_bytes > max(TREE_BYTES, end - first):
            leaf *= 2
        levels = [count // leaf]
        while levels[-1] >= FAN:
            levels.append(levels[-1] // FAN)
        if not levels[0]:
            return None, leaf
        tree = self.schedule.scratch((sum(levels) * width * reducer.total_bytes,), np.dtype(np.uint8))
        for level, nodes in enumerate(levels):
            self.launch(
                "tree", reducer.macros, [tree], nodes, leaf, leaf=leaf, span=leaf * FAN**level,
                below=sum(levels[: max(level - 1, 0)]), here=sum(levels[:level]),
            )  # fmt: skip
        return tree, leaf

    def launch(
        self, kernel: str, macros: Macros, operands: Sequence[View | None], items: int, work: int, **own: int
    ) -> None:
        """A task for each column and item, which takes about `work` values. `own` are parameters."""
        profile, width = self.schedule.profile, self.columns.size * own.get("pieces", 1)
        tasks = items * width
        group = profile.small_group_size if profile.gpu else 1
        per_group = group if profile.gpu else profile.tasks_per_group(tasks, 16 * work)
        params = {
            "tasks": tasks, "tasks_per_group": per_group, "across": int(self.across),
            "minor": width if self.across else items, "width": width, "count": self.listed.size,
            "choices": self.picked.size, "value_step": self.listed.fastest.strides[AT_VALUE],
            "target_step": self.picked.fastest.strides[AT_TARGET], **own,
        }  # fmt: skip
        shared: Macros = {
            "FORMS": 2,
            "ORDERED": int(self.order is not None),
            "FLAT": int(len(self.listed.axes) < 2 and len(self.picked.axes) < 2),
            "POSITION": value_type(self.positions.layout.dtype) if self.positions else "int",
        }
        self.schedule.launches.append(
            Launch(
                f"segment/{kernel}", self.variant, ceil_div(tasks, per_group), group, self.wide,
                {**shared, **macros}, params, [(self.columns, self.listed, self.picked)],
                [self.values, self.positions, self.order, *operands],
            )
        )  # fmt: skip


def converted(source: DType, target: DType) -> str:
    """The element x in memory, as one of another dtype."""
    return store(load("x", source, source), source, target)
