"""The chunks of a move between space and the batch or the channels."""

from __future__ import annotations

import math
from typing import Any

from clarray_ops.arguments.blocks import Blocks
from clarray_ops.interop.dask.cuts import Cuts, cut_at, fitted, following, longest
from clarray_ops.interop.dask.graphs import Source, chunked
from clarray_ops.primitives.copy import MoveBlocks


def move(primitive: MoveBlocks, source: Source) -> Any:
    request = primitive.request
    choose = _stacked if request.stacking else _unstacked
    return chunked(primitive, source, grid=None if 0 in request.shape else choose(request, source))


def _stacked(request: Blocks, source: Source) -> list[Cuts]:
    grid, stack, offsets = list(source.grid), request.stack_axis, math.prod(request.block)
    for axis, size, (before, _) in zip(request.axes, request.block, request.margins, strict=True):
        grid[axis] = following(grid[axis], -before, size, request.shape[axis])
    grid = fitted(grid, request.axes, source.room(request.dtype) / offsets)
    starts = [cut.start * offsets for cut in grid[stack]]
    if request.offsets_first and len(starts) > 1:  # what a chunk makes lies in one place for each offset
        starts = [k * source.shape[stack] + cut.start for k in range(offsets) for cut in grid[stack]]
    grid[stack] = cut_at(starts, request.shape[stack])
    return grid


def _unstacked(request: Blocks, source: Source) -> list[Cuts]:
    grid, stack, offsets = list(source.grid), request.stack_axis, math.prod(request.block)
    for axis, size, (before, _) in zip(request.axes, request.block, request.margins, strict=True):
        grid[axis] = following(grid[axis], before / size, 1 / size, request.shape[axis])
    if request.offsets_first:
        grid[stack] = cut_at([cut.start for cut in grid[stack]], request.shape[stack])
    else:
        grid[stack] = following(grid[stack], 0, offsets, request.shape[stack])
    if longest(grid[stack]) * offsets > longest(source.grid[stack]):  # a task reads several chunks
        return fitted(grid, (stack, *request.axes), source.room(request.dtype))
    return grid
