"""What the launches of one sort have in common; kernels/sort/sort.h explains the terms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, real_dtype
from clarray_ops.arguments.sorting import Sorting
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.core.elements import bits_of, value_type
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, View

_KINDS = {"b": "TRUTH_VALUES", "i": "INTEGERS", "u": "INTEGERS", "f": "FLOATS", "c": "COMPLEX_NUMBERS"}


def key_macros(dtype: DType) -> Macros:
    """For entries that are the elements themselves."""
    part = bits_of(real_dtype(dtype))
    return {
        "KIND": _KINDS[dtype.kind], "PART": value_type(part), "BITS": 8 * part.itemsize, "POSITIONS": 0,
        "ENTRY_BYTES": dtype.itemsize,
    }  # fmt: skip


def flip_of(dtype: DType, descending: bool) -> bytes:
    bits = 8 * real_dtype(dtype).itemsize
    sign, inverted = (dtype.kind == "i") << (bits - 1), ((1 << bits) - 1) * descending
    return (sign ^ inverted).to_bytes(8, "little")


class SortProblem(NamedTuple):
    schedule: Schedule
    request: Sorting
    source: View
    target: View
    along: Axis
    lines: Space
    wide: bool
    key_bytes: range  # that decide: the elements are in order by the lower ones, and equal in the higher
    varies: bool = False  # the length is new in most calls, so a short line gets no kernel of its own

    @classmethod
    def of(cls, schedule: Schedule, request: Sorting, source: View, target: View) -> SortProblem:
        axes = list(
            map(Axis, source.layout.shape, zip(source.layout.steps, target.layout.steps, strict=True))
        )
        # A pass looks for the second run of a pair, which may start at up to twice the length.
        wide = schedule.is_wide(Space.of(axes, (0, 0)).reach, 2 * source.layout.size)
        along = axes.pop(request.axis)
        lines = Space.of(axes, (0, 0)).in_memory_order()
        return cls(schedule, request, source, target, along, lines, wide, range(source.layout.dtype.itemsize))

    @property
    def length(self) -> int:
        return self.along.size

    @property
    def kept(self) -> int:
        return self.request.shape[self.request.axis]

    @property
    def index_bytes(self) -> int:
        return 8 if self.wide else 4

    @property
    def entry_bytes(self) -> int:
        itemsize = self.source.layout.dtype.itemsize
        return 2 * max(itemsize, self.index_bytes) if self.request.positions else itemsize

    def entries(self, count: int) -> View:
        """New scratch memory."""
        return self.schedule.scratch((count * self.entry_bytes,), np.dtype(np.uint8))

    def launch(
        self, kernel: str, variant: str, operands: Sequence[View | None], *, tasks: int, group: int = 1,
        per_group: int = 1, macros: Macros | None = None, located: bool = True, **own: int,
    ) -> None:  # fmt: skip
        """`own` are parameters. Without `located`, the kernel takes no table of lines."""
        dtype = self.source.layout.dtype
        entry = {"POSITIONS": int(self.request.positions), "ENTRY_BYTES": self.entry_bytes}
        params: Params = {
            "tasks": tasks, "tasks_per_group": per_group, "lines": self.lines.size, "length": self.length,
            "kept": self.kept, "in_stride": self.along.strides[0], "out_stride": self.along.strides[1],
            "flip": flip_of(dtype, self.request.descending), **own,
        }  # fmt: skip
        self.schedule.launches.append(
            Launch(
                f"sort/{kernel}", variant, ceil_div(tasks, per_group), group, self.wide,
                {**key_macros(dtype), **entry, **(macros or {})}, params, [(self.lines,)] * located, operands,
            )
        )  # fmt: skip

    def passes(
        self, piece: int, runs: View, spare: View | None = None
    ) -> list[tuple[int, View, View | None]]:
        """For each merge: the length of its runs, where they are, and their target; None is the result."""
        found: list[tuple[int, View, View | None]] = []
        while 2 * piece < self.length:
            spare = spare or self.entries(self.lines.size * self.length)
            found.append((piece, runs, spare))
            piece, runs, spare = 2 * piece, spare, runs
        return [*found, (piece, runs, None)]
