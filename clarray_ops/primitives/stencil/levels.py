"""Minima and maxima over a footprint that is wider than a tile.

Its long chords are made for the whole array, with one plane for each length that is a power of two. The
footprint then has only the cells at which those begin, and its pieces lie along its outline.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from clarray_ops.arguments.stencils import Stencil, Window, packed
from clarray_ops.core.ordering import laid_out
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.primitives.stencil.chords import lookups_for
from clarray_ops.primitives.stencil.geometry import Geometry, Line, lines_of
from clarray_ops.primitives.stencil.problem import StencilProblem
from clarray_ops.primitives.stencil.tiles import chords

Planner = Callable[[Schedule, Stencil, View, View], None]


def by_levels(problem: StencilProblem, plan: Planner) -> None:
    schedule, request, geometry, _, source, target, _ = problem
    axis, (size, start, mode) = geometry.x.number, geometry.x.window
    rows = np.moveaxis(request.cells, axis, -1)
    levels, row_numbers, xs = lookups_for(rows.reshape(-1, size), 0)
    # The short chords are left to the tiles.
    is_long = levels >= problem.profile.tuning.lowest_level
    lengths = [1, *(1 << np.unique(levels[is_long])).tolist()]
    outline = np.zeros((len(lengths), rows.size // size, size), bool)
    outline[np.searchsorted(lengths, 1 << levels[is_long]), row_numbers[is_long], xs[is_long]] = True
    for step in range(1 << int(levels[~is_long].max(initial=0))):
        has = ~is_long & (step < 1 << levels)
        outline[0, row_numbers[has], xs[has] + step] = True

    shape = tuple([geometry.x.m + size - 1 if k == axis else n for k, n in enumerate(source.layout.shape)])
    plane = laid_out("like", shape, source.layout.dtype, (target.layout,))
    memory = schedule.scratch((len(lengths), plane.size), plane.dtype)
    planes = [schedule.part(memory, shape, plane.strides, k * plane.nbytes) for k in range(len(lengths))]
    for k, length in enumerate(lengths):
        if outline[k].any():
            box = tuple([Window(length, start, mode) if j == axis else Window() for j in range(len(shape))])
            own = request._replace(shape=shape, dtype=plane.dtype, windows=box, footprint=None)
            plan(schedule, own, source, planes[k])

    windows = tuple([Window(size, 0) if k == axis else one for k, one in enumerate(request.windows)])
    found = Geometry.in_rows(lines_of(request._replace(windows=windows), planes[0].layout, target.layout))
    assert found
    stack = Line(len(shape), len(lengths), 1, Window(len(lengths)), plane.size)
    cells = np.moveaxis(outline.reshape(-1, *rows.shape), (0, -1), (-1, axis))
    stacked = request._replace(windows=(*windows, stack.window), footprint=packed(cells))
    chords(
        problem._replace(
            request=stacked, geometry=found._replace(others=[*found.others, stack]), source=planes[0]
        )
    )
