"""A copy, and its launch in the terms of kernels/copy/copy.h."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import Shape
from clarray_ops.core.layout import WORD, Axis, Space
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, Table, View
from clarray_ops.primitives.resample.filters import Indices

IN, OUT = 0, 1
SCALAR_TYPES = {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}
WORD_TYPES = {1: "uchar", 2: "ushort", 4: "uint", 8: "uint2", 16: "uint4"}
CACHE_LINE, SECTOR = 64, 32  # what a CPU, and a GPU, reads at the least


class Move(NamedTuple):
    """A copy of one element at each point of `space`.

    The forms are the byte offsets into the source and the target, then a coordinate for each window,
    then an index into `lookup` for each axis that is read through it.
    """

    source: View
    target: View
    space: Space
    limits: Shape = ()  # a point has a source if each window's coordinate lies in range(limit)
    fill: bytes = b""  # the element for points without a source; if empty, they are skipped
    lookup: Indices | None = None  # bytes to add to the source offset
    saturate: bool = False  # whether a cast between integers clips instead of wrapping
    any_size: bool = False  # whether the kernel must be the one that every other size would get


def nearness(axis: Axis) -> int:
    """Axes in this order come back to a cache line, on either side, while it is still cached."""
    return min([abs(stride) for stride in axis.strides[:2] if stride], default=0)


class Walk(NamedTuple):
    visits: list[Axis]  # with the coordinate along the walked axis as a last form
    step: Axis  # the size of the walked axis, and the strides of one step
    params: Params
    macros: Macros
    row: Sequence[Axis] = ()  # like `visits`, for a kernel that locates the points of a row by itself
    tables: Sequence[Table] = ()  # the kernel's own, which follow the lookup


def marked(axis: Axis, along_walk: int) -> Axis:
    return Axis(axis.size, (*axis.strides, along_walk))


def points(axes: Iterable[Axis]) -> int:
    return math.prod([axis.size for axis in axes])


def launch_walk(
    schedule: Schedule, job: Move, kernel: str, variant: str, walk: Walk, groups: int, group: int
) -> None:
    step, forms, first_lookup = walk.step.strides, len(job.space.origin), 2 + len(job.limits)
    # The kernels let only the first window and the first lookup change along the walk.
    windows = sorted(range(2, first_lookup), key=lambda form: step[form] == 0)
    lookups = sorted(range(first_lookup, forms), key=lambda form: step[form] == 0)
    order = [IN, OUT, forms, *windows, *lookups]

    def arranged(values: Shape) -> Shape:
        return tuple([values[form] for form in order])

    space = Space.of(
        [Axis(size, arranged(strides)) for size, strides in walk.visits], arranged((*job.space.origin, 0))
    )
    limits = Space((), arranged((0, 0, *job.limits, *(0 for _ in lookups), 0)))
    params = {
        "tasks": space.size,
        **walk.params,
        "walk_size": walk.step.size,
        "in_stride": step[IN],
        "out_stride": step[OUT],
        "window_stride": step[windows[0]] if windows else 0,
        "lookup_stride": step[lookups[0]] if lookups else 0,
        "value": (job.fill * WORD)[:WORD],
    }
    macros = {
        **walk.macros,
        "FORMS": len(order),
        "WINDOWS": len(windows),
        "LOOKUPS": len(lookups),
        "FILL": int(bool(windows and job.fill)),
    }
    looked_up = 0 if job.lookup is None else int(np.abs(job.lookup).max()) * len(lookups)
    wide = schedule.is_wide(job.space.reach + looked_up, space.reach, *job.limits)
    row = Space.of([Axis(size, arranged(strides)) for size, strides in walk.row], (0,) * len(order))
    tables = [(space, limits, row) if walk.row else (space, limits), job.lookup, *walk.tables]
    schedule.launches.append(
        Launch(kernel, variant, groups, group, wide, macros, params, tables, [job.source, job.target])
    )
