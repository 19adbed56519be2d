"""Chunked moves between space and the batch or the channels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from clarray_ops.arguments.blocks import Blocks
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.dispatch.bind import bind
from clarray_ops.interop.dask.cuts import cut_at, fitted, following, longest
from clarray_ops.interop.dask.graphs import Graph, Region, Runs, Source, cells, empty_result
from clarray_ops.primitives.copy import MoveBlocks


def move(request: Blocks, source: Source) -> Any:
    if 0 in request.shape:
        return empty_result(request.name, source, request.shape, request.dtype)
    return (_stack if request.stacking else _unstack)(request, source)


def _stack(request: Blocks, source: Source) -> Any:
    graph, grid, stack = Graph(request.name, [source], request), list(source.grid), request.stack_axis
    offsets, depths = math.prod(request.block), source.grid[stack]
    for axis, size, (before, _) in zip(request.axes, request.block, request.margins, strict=True):
        grid[axis] = following(grid[axis], -before, size, request.shape[axis])
    grid = fitted(grid, request.axes, source.room(request.dtype) / offsets)
    # Where the offset varies slowest, what one task makes lies in as many places as there are offsets.
    is_scattered = request.offsets_first and len(depths) > 1 and offsets > 1

    for index, cell in cells(grid):
        read, margins, shape = [[cut] for cut in cell], [], list(map(len, cell))
        shape[stack] *= offsets
        for axis, size, (before, _) in zip(request.axes, request.block, request.margins, strict=True):
            begin, end = cell[axis].start * size - before, cell[axis].stop * size - before
            inside = range(max(begin, 0), min(end, source.shape[axis]))
            lead = inside.start - begin if inside else 0
            read[axis] = [inside]
            margins.append((lead, end - begin - lead - len(inside)))
        region, keys = graph.reading(source, read)
        task = graph.task(_moved, request._replace(shape=tuple(shape), margins=tuple(margins)), region)
        made = graph.add("offsets" * is_scattered, index, task, *keys)
        for k in range(offsets * is_scattered):
            place = (*index[:stack], k * len(depths) + index[stack], *index[stack + 1 :])
            graph.add("", place, graph.task(_one_offset, stack, k, len(cell[stack])), made)

    starts = [cut.start * offsets for cut in depths]
    if is_scattered:
        starts = [k * source.shape[stack] + cut.start for k in range(offsets) for cut in depths]
    grid[stack] = cut_at(starts, request.shape[stack])
    return graph.result(grid, request.dtype)


def _unstack(request: Blocks, source: Source) -> Any:
    graph, grid, stack = Graph(request.name, [source], request), list(source.grid), request.stack_axis
    offsets, depth = math.prod(request.block), request.shape[stack]
    for axis, size, (before, _) in zip(request.axes, request.block, request.margins, strict=True):
        grid[axis] = following(grid[axis], before / size, 1 / size, request.shape[axis])
    if request.offsets_first:
        grid[stack] = cut_at([cut.start for cut in grid[stack]], depth)
    else:
        grid[stack] = following(grid[stack], 0, offsets, depth)
    room = source.room(request.dtype)
    if longest(grid[stack]) * offsets > longest(source.grid[stack]):  # a task reads several chunks
        grid = fitted(grid, (stack, *request.axes), room)

    for index, cell in cells(grid):
        read: list[Runs] = [[cut] for cut in cell]
        margins, first, last = [], cell[stack].start, cell[stack].stop
        read[stack] = [range(first * offsets, last * offsets)]
        if request.offsets_first:
            read[stack] = [range(k * depth + first, k * depth + last) for k in range(offsets)]
        for axis, size, (before, _) in zip(request.axes, request.block, request.margins, strict=True):
            begin, end = cell[axis].start + before, cell[axis].stop + before
            read[axis] = [range(begin // size, ceil_div(end, size))]
            margins.append((begin % size, -end % size))
        region, keys = graph.reading(source, read)
        part = request._replace(shape=tuple(map(len, cell)), margins=tuple(margins))
        graph.add("", index, graph.task(_moved, part, region), *keys)
    return graph.result(grid, request.dtype)


def _moved(request: Blocks, region: Region, *chunks: Sequence[Any]) -> Any:
    return bind(MoveBlocks(request), region.joined(chunks))


def _one_offset(axis: int, offset: int, depth: int, stacked: Any) -> Any:
    return stacked[(*[slice(None)] * axis, slice(offset * depth, (offset + 1) * depth))].copy()
