"""Euclidean distances across chunks.

After the first axis, a task takes a slab that is whole along all others, and so needs no other slab. Where
even one plane is too large, the axes are searched in stages, between which the indices change their chunks.
"""

from __future__ import annotations

import bisect
import math
from collections.abc import Iterator, Sequence

from clarray_ops.arguments.distances import Stage, Transform, Wanted
from clarray_ops.interop.dask.cuts import Cuts, chunk_limit, fitted
from clarray_ops.interop.dask.first_axis import nearest_zeros
from clarray_ops.interop.dask.graphs import Source, chunked, empty_result
from clarray_ops.primitives.base import Box, Part
from clarray_ops.primitives.distance import Nearest

BYTES_PER_ELEMENT = 32  # about what a task needs, which should be no more than Dask aims at for a chunk


def transform(measure: Transform, locate: Transform, source: Source, wanted: Wanted) -> tuple[Source, Source]:
    """The distances and the indices. One that is not wanted is anything."""
    name, rank = measure.name, len(measure.image)
    if not source.size:
        distances, indices = [
            Source(name, empty_result(name, source, x.shape, x.dtype)) for x in (measure, locate)
        ]
        return distances, indices
    source = source if source.ndim else source.derived(lambda x: x[None])
    most = max(chunk_limit() // BYTES_PER_ELEMENT, 1)
    *earlier, (axes, grid) = stages = list(_stages(source, most))
    found = nearest_zeros(name, source, stages[0][1], most)
    for own_axes, own_grid in earlier:
        found = _searched(locate, own_axes, found, own_grid, own_grid)
    chunks = source.grid if not earlier and grid[0] == source.grid[0] else grid
    found = _searched(locate if wanted.return_indices else measure, axes, found, grid, chunks)
    if wanted.return_indices and wanted.return_distances:
        return _searched(measure, range(rank, rank), found, chunks, chunks), found
    return found, found


def _stages(source: Source, most: int) -> Iterator[tuple[range, list[Cuts]]]:
    """The axes of each, and its tasks' boxes. Those are as thin as need be along the first axis."""
    shape, start = source.shape, 1
    while True:
        stop = min(start + 1, len(shape))
        while stop < len(shape) and math.prod(shape[start : stop + 1]) <= most:
            stop += 1
        axes = range(start, stop)
        grid = [[range(shape[k])] if k in axes else cuts for k, cuts in enumerate(source.grid)]
        yield axes, fitted(fitted(grid, [0], most), set(range(len(shape))) - set(axes), most)
        if (start := stop) == len(shape):
            return


def _searched(
    request: Transform, axes: range, found: Source, grid: Sequence[Cuts], chunks: Sequence[Cuts]
) -> Source:
    """Each of the result's `chunks` lies within a box of `grid`."""
    planes = (range(axes.stop),) * (request.gives == "indices")

    def part(chunk: Box) -> Part:
        chunk = chunk[len(planes) :]
        box = tuple([_around(own, cuts) for own, cuts in zip(chunk, grid, strict=True)])
        stage = Stage(axes, tuple([x.start for x in box]), request.image)
        primitive = Nearest(request._replace(image=tuple(map(len, box)), stage=stage))
        crop = [range(x.start - at, x.stop - at) for x, at in zip(chunk, stage.origin, strict=True)]
        region = tuple([(run,) for run in (range(axes.start), *box)])
        return Part(primitive, (region,), None if box == chunk else (*planes, *crop))

    whole = Nearest(request._replace(stage=Stage(axes, (0,) * len(grid), request.image)))
    return Source(request.name, chunked(whole, found, grid=[*[[x] for x in planes], *chunks], parts=part))


def _around(part: range, cuts: Cuts) -> range:
    return cuts[bisect.bisect_right(cuts, part.start, key=lambda cut: cut.start) - 1]
