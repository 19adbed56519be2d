"""Choosing the chunks of a result. The chunks of an axis are consecutive ranges."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import dask.config
import dask.utils

from clarray_ops.core.arithmetic import ceil_div

Cuts: TypeAlias = list[range]


def chunk_limit() -> int:
    """The bytes that Dask aims at for one chunk."""
    return int(dask.utils.parse_bytes(dask.config.get("array.chunk-size")))


def longest(cuts: Iterable[range]) -> int:
    return max(map(len, cuts))


def largest(grid: Iterable[Cuts]) -> int:
    """The elements in the largest chunk."""
    return math.prod(map(longest, grid))


def cut_at(places: Iterable[int], length: int) -> Cuts:
    """No chunk is empty, unless the axis is."""
    bounds = [0, *sorted({place for place in places if 0 < place < length}), length]
    return [range(*pair) for pair in itertools.pairwise(bounds)]


def own_cuts(chunks: Sequence[int]) -> Cuts:
    """Those of one axis of a Dask array."""
    return cut_at(itertools.accumulate(chunks), sum(chunks))


def evenly(size: int, length: int) -> Cuts:
    return cut_at(range(0, length, max(size, 1)), length)


def following(cuts: Cuts, origin: float, step: float, length: int) -> Cuts:
    """For `length` outputs that lie `step` inputs apart from `origin` on: about a chunk for each of `cuts`.

    Regular chunks give regular ones, which Zarr needs.
    """
    size = len(cuts[0])
    if step <= 0 or len(cuts) == 1:
        return cut_at((), length)
    if all(len(cut) == size for cut in cuts[:-1]) and len(cuts[-1]) <= size:
        return evenly(round(min(size / step, length)), length)
    return cut_at([round(min(max(cut.start - origin, 0) / step, length)) for cut in cuts], length)


def halved(cuts: Cuts) -> Cuts:
    """With no chunk longer than half of the longest."""
    size, length = ceil_div(longest(cuts), 2), cuts[-1].stop
    if cuts == evenly(longest(cuts), length):
        return evenly(size, length)
    return cut_at([place for cut in cuts for place in cut[::size]], length)


def fitted(grid: Sequence[Cuts], axes: Iterable[int], most: float) -> list[Cuts]:
    """Cut further along `axes`, as far as they allow, until a chunk has at most so many elements."""
    grid, axes = list(grid), sorted(axes)
    while axes and largest(grid) > most:
        axis = max(axes, key=lambda axis: longest(grid[axis]))
        if longest(grid[axis]) <= 1:
            break
        grid[axis] = halved(grid[axis])
    return grid
