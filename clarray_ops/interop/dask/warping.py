"""The chunks of a warp, each of which reads the box around its own points."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from clarray_ops.dispatch.device import values_of
from clarray_ops.interop.dask.cuts import fitted
from clarray_ops.interop.dask.graphs import Source, chunked, grid_like
from clarray_ops.primitives.warp import Interpolate
from clarray_ops.primitives.warp.regions import part


def warp(primitive: Interpolate, given: Sequence[Any], source: Source, *maps: Source) -> Any:
    """`given` are the call's own operands. Only a map that is not lazy tells what a chunk reads."""
    request, shapes = primitive.request, tuple([x.shape for x in (source, *maps)])
    is_known = isinstance(given[0], Source) and not any(isinstance(x, Source) for x in given[1:])
    values = [values_of(request.name, x) for x in given[1:]] if is_known else None
    grid = grid_like(source, request.shape, request.dtype)
    if len(maps) == 1 and isinstance(given[1], Source):
        grid = fitted(maps[0].grid[1:], range(len(request.shape)), maps[0].room(request.dtype))
    return chunked(
        primitive, source, *maps, grid=grid, parts=partial(part, request, shapes=shapes, values=values)
    )
