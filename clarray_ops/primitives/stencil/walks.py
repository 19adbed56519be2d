"""A rank of any footprint, by the sorted patches of kernels/stencil/walk.cl."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.sorting import INDEX, Sorting
from clarray_ops.arguments.stencils import Stencil
from clarray_ops.core.arithmetic import even_share
from clarray_ops.primitives.sort.planner import plan as plan_sort
from clarray_ops.primitives.stencil.geometry import Geometry, Line
from clarray_ops.primitives.stencil.problem import StencilProblem


def walked_geometry(request: Stencil, lines: list[Line]) -> Geometry:
    """y is the axis along which the fewest cells enter. A tile has no axis without a window."""
    cells = request.cells
    windowed = [line for line in lines if line.window.size > 1]

    def entering(line: Line) -> float:
        edges = np.count_nonzero(np.diff(cells, axis=line.number, prepend=False))
        return edges + cells.size / line.m

    y = min(reversed(windowed), key=entering, default=Line())
    x = next((line for line in windowed if line is not y), Line())
    return Geometry(x, y, [line for line in lines if line is not x and line is not y])


def walk(problem: StencilProblem) -> None:
    schedule, request, geometry, cells, source, target, _ = problem
    tuning, footprint = problem.profile.tuning, geometry.arranged(request.cells)
    sides = 1 if problem.profile.gpu or footprint.size > tuning.cpu_patch_batch else tuning.cpu_patch_sides
    width, height = (
        even_share(line.m, max(sides * line.window.size, tuning.smallest_patch_side))
        for line in (geometry.x, geometry.y)
    )
    members = np.pad(footprint, [(0, 0), (0, height - 1), (0, width - 1)])
    planes, patch_height, patch_width = members.shape
    changes = np.diff(footprint.astype(np.int8), axis=1, prepend=0, append=0)
    leaving, entering = (
        np.argwhere(changes == sign) @ [patch_height * patch_width, patch_width, 1] for sign in (1, -1)
    )
    own = np.flatnonzero(members)
    tables = [np.concatenate([own, np.stack([leaving, entering], axis=1).ravel()]), np.append(members, False)]

    tiles = geometry.tiles(width, height, geometry.x.out_stride)
    most = tuning.patch_batch if problem.profile.gpu else tuning.cpu_patch_batch
    batch = even_share(tiles.size, max(1, most // members.size))
    patches, orders = (schedule.scratch((batch, members.size), dtype) for dtype in (cells.dtype, INDEX))
    start = len(schedule.launches)
    plan_sort(schedule, Sorting(request.name, orders.layout.shape, INDEX, 1, False, True), patches, orders)
    sort, schedule.launches[start:] = schedule.launches[start:], []

    copying = {
        "x_in": geometry.x.in_stride,
        "patch_width": patch_width,
        "patch_height": patch_height,
        "planes": planes,
    }
    walking = {
        "x_out": geometry.x.out_stride, "patch_width": patch_width, "patch_cells": members.size,
        "size": len(own), "rank": request.rank, "guess": request.rank * members.size // len(own),
        "edges": len(leaving), "extent": members.size, "tile_width": width, "tile_height": height,
    }  # fmt: skip
    for first in range(0, tiles.size, batch):
        count = min(batch, tiles.size - first)
        problem.launch(
            "patches", "walk", tiles, [geometry.outer_table], [source, patches], {},
            {**copying, "first_task": first}, problem.per_group(count, members.size, own=False), count,
        )  # fmt: skip
        schedule.launches += sort
        problem.launch(
            "walk", "walk", tiles, tables, [patches, orders, target], {}, {**walking, "first_task": first},
            problem.per_group(count * width, height * len(own), own=True), count * width,
        )  # fmt: skip
