"""The steps and the chunks of a resize or a filter, chosen so that no task reads much."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from clarray_ops.arguments.resampling import Resampling, Sampling, Stage
from clarray_ops.interop.dask.cuts import Cuts, chunk_limit, fitted, following, largest
from clarray_ops.interop.dask.graphs import Source, chunked
from clarray_ops.primitives.resample import Resample
from clarray_ops.primitives.resample.conversions import work_dtype
from clarray_ops.primitives.resample.regions import restricted

# A task reads at most this many chunks' worth, unless one output along one axis needs more.
MOST_READ = 4

Group: TypeAlias = tuple[Sampling, ...]


def resample(primitive: Resample, source: Source) -> Any:
    """With little work on host data, the back end "auto" takes NumPy: for all chunks or none."""
    request = primitive.request
    if 0 in request.shape:
        return chunked(primitive, source)
    small = math.inf if math.prod(request.shape) + source.size < primitive.small_on_host else 0
    for step in _in_pairs(request, source):
        is_wide = _excess(step, source, _grid(step, source)) > 1
        for one in list(_steps(step, source, _singly)) if is_wide else [step]:
            grid = _narrowed(one, source) if is_wide else _grid(one, source)
            source = Source(request.name, chunked(Resample(one), source, grid=grid, small_on_host=small))
    return source.array


def _in_pairs(request: Resampling, source: Source) -> list[Resampling]:
    """A large volume shrinks two axes at a time, as it does within a device.

    A chunk is kept until its neighbours are read. Along three axes at once, that is a whole layer of chunks.
    """
    nbytes = math.prod(source.shape) * source.dtype.itemsize
    if (
        nbytes > MOST_READ * chunk_limit()
        and sum(len(source.grid[s.axis]) > 1 for s in request.samplings) > 2
    ):
        steps = list(_steps(request, source, _pairs))
        if math.prod(steps[0].shape) * steps[0].dtype.itemsize < nbytes:
            return steps
    return [request]


def _grid(request: Resampling, source: Source) -> list[Cuts]:
    grid = list(source.grid)
    for one in request.samplings:
        begin, end = one.region or (0, one.n)
        grid[one.axis] = following(grid[one.axis], begin, (end - begin) / one.m, one.m)
    return fitted(grid, [one.axis for one in request.samplings], source.room(request.dtype))


def _excess(request: Resampling, source: Source, grid: list[Cuts]) -> float:
    """What the largest task reads, against what one should."""
    read = {one.axis: [restricted(one, cut).inputs for cut in grid[one.axis]] for one in request.samplings}
    most = largest([read.get(axis, cuts) for axis, cuts in enumerate(grid)])
    return most / (MOST_READ * source.room(source.dtype))


def _narrowed(request: Resampling, source: Source) -> list[Cuts]:
    """With the other axes cut so finely that a task's input fits."""
    grid = _grid(request, source)
    others = set(range(len(grid))) - {one.axis for one in request.samplings}
    return fitted(grid, others, largest(grid) / _excess(request, source, grid))


def _singly(samplings: Group) -> list[Group]:
    return [(one,) for one in samplings]


def _pairs(samplings: Group) -> list[Group]:
    ordered = tuple(sorted(samplings, key=lambda one: -one.axis))
    return [ordered[k : k + 2] for k in range(0, len(ordered), 2)]


def _steps(
    request: Resampling, source: Source, split: Callable[[Group], list[Group]]
) -> Iterator[Resampling]:
    """The same work in several requests, with floats between those of a stage. What shrinks most is first."""
    shape = list(source.shape)
    for stage in request.stages:
        is_whole = stage.fixed or all(one.method == "nearest" for one in stage.samplings)
        groups = [stage.samplings] if is_whole else split(stage.samplings)
        groups.sort(key=lambda group: math.prod([one.m / one.n for one in group]))
        for group in groups:
            for one in group:
                shape[one.axis] = one.m
            ends_stage = group is groups[-1]
            dtype = stage.dtype if ends_stage else work_dtype(request, stage, source.dtype)
            rescale = request.rescale if ends_stage and stage is request.stages[-1] else None
            stages = (Stage(group, dtype, stage.fixed),)
            yield request._replace(shape=tuple(shape), dtype=dtype, stages=stages, rescale=rescale)
