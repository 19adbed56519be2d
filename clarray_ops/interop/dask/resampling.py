"""Chunked resizes and filters, without seams: each chunk takes its rows of the whole axis's tap table."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from clarray_ops.arguments.resampling import Resampling, Sampling, Stage
from clarray_ops.dispatch.bind import bind
from clarray_ops.interop.dask.cuts import Cuts, chunk_limit, fitted, following, largest
from clarray_ops.interop.dask.graphs import Graph, Region, Runs, Source, cells, empty_result
from clarray_ops.primitives.resample import Resample
from clarray_ops.primitives.resample.conversions import work_dtype
from clarray_ops.primitives.resample.filters import extents

# A task reads at most this many chunks' worth, unless one output along one axis needs more.
MOST_READ = 4

Group: TypeAlias = tuple[Sampling, ...]


def resample(request: Resampling, source: Source) -> Any:
    """With little work on host data, the back end "auto" takes NumPy: for all chunks or none."""
    if 0 in request.shape:
        return empty_result(request.name, source, request.shape, request.dtype)
    is_small = math.prod(request.shape) + math.prod(source.shape) < Resample(request).small_on_host
    for step in _in_pairs(request, source):
        grid, parts = _chunked(step, source)
        if _elements_read(grid, parts) <= MOST_READ * source.room(source.dtype):
            source = _build(step, source, grid, parts, is_small)
            continue
        for single in list(_steps(step, source, _singly)):
            source = _build(single, source, *_narrowed(single, source), is_small)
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


def _chunked(request: Resampling, source: Source) -> tuple[list[Cuts], dict[int, list[Sampling]]]:
    """The result's chunks, and for each resampled axis the sampling of each of them."""
    grid = list(source.grid)
    for one in request.samplings:
        begin, end = one.region or (0, one.n)
        grid[one.axis] = following(grid[one.axis], begin, (end - begin) / one.m, one.m)
    grid = fitted(grid, [one.axis for one in request.samplings], source.room(request.dtype))
    return grid, {one.axis: list(_parts(one, grid[one.axis])) for one in request.samplings}


def _elements_read(grid: list[Cuts], parts: dict[int, list[Sampling]]) -> int:
    read = [[one.inputs for one in parts[axis]] if axis in parts else cuts for axis, cuts in enumerate(grid)]
    return largest(read)


def _narrowed(request: Resampling, source: Source) -> tuple[list[Cuts], dict[int, list[Sampling]]]:
    """With the other axes cut so finely that a task's input fits."""
    grid, parts = _chunked(request, source)
    excess = _elements_read(grid, parts) / (MOST_READ * source.room(source.dtype))
    others = set(range(len(grid))) - parts.keys()
    return fitted(grid, others, largest(grid) / excess), parts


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


def _parts(sampling: Sampling, cuts: Cuts) -> Iterator[Sampling]:
    if sampling.recipe is not None:  # it makes all its weights at once
        firsts, lasts = extents(sampling)
    for cut in cuts:
        if sampling.recipe is not None:
            first, last = firsts[cut.start : cut.stop].min(), lasts[cut.start : cut.stop].max()
        else:  # positions only rise
            first = extents(sampling._replace(kept=cut[:1]))[0][0]
            last = extents(sampling._replace(kept=cut[-1:]))[1][0]
        yield _windowed(sampling._replace(kept=cut), int(first), int(last))


def _windowed(sampling: Sampling, first: int, last: int) -> Sampling:
    """With the least window that settles the taps from `first` to `last` as the whole axis would."""
    n, mode = sampling.n, sampling.mode
    if mode == "wrap":  # the window goes round the end, and no tap leaves it
        return (
            sampling if last - first >= n else sampling._replace(window=range(first, last + 1), mode="edge")
        )
    if mode in ("reflect", "symmetric"):
        first, last = (
            min(first, 2 * n - 2 - last + (mode == "symmetric")),
            max(last, -first - (mode == "symmetric")),
        )
    return sampling._replace(window=range(min(max(first, 0), n - 1), max(min(last, n - 1), 0) + 1))


def _runs(sampling: Sampling) -> Runs:
    start = sampling.inputs.start % sampling.n
    stop = start + len(sampling.inputs)
    return range(start, min(stop, sampling.n)), range(max(stop - sampling.n, 0))


def _build(
    request: Resampling, source: Source, grid: list[Cuts], parts: dict[int, list[Sampling]], is_small: bool
) -> Source:
    graph = Graph(request.name, [source], request, grid, is_small)
    for index, cell in cells(grid):
        own = {axis: samplings[index[axis]] for axis, samplings in parts.items()}
        stages = [s._replace(samplings=tuple([own[one.axis] for one in s.samplings])) for s in request.stages]
        part = request._replace(shape=tuple(map(len, cell)), stages=tuple(stages))
        read = [_runs(own[axis]) if axis in own else [cut] for axis, cut in enumerate(cell)]
        region, keys = graph.reading(source, read)
        graph.add("", index, graph.task(_resampled, part, is_small, region), *keys)
    return Source(request.name, graph.result(grid, request.dtype))


def _resampled(request: Resampling, is_small: bool, region: Region, *chunks: Any) -> Any:
    return bind(Resample(request), region.joined(chunks), small_on_host=math.inf if is_small else 0)
