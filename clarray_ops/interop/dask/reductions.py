"""Chunked reductions: a tree of tasks, which merge the partial results of chunks in a fixed order."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.formulas import Formula
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.dispatch.bind import as_scalar, bind
from clarray_ops.interop.dask.cuts import largest
from clarray_ops.interop.dask.graphs import Graph, Key, Region, Source, cells, empty_result, joined
from clarray_ops.interop.dask.reducers import Chunk, Partial, Reducer, reducer_for
from clarray_ops.interop.dask.tasks import beside
from clarray_ops.ops.joining import concatenate
from clarray_ops.primitives.map import Elementwise
from clarray_ops.primitives.reduce import Reduce

MOST_MERGED = 16  # partial results in one task; fewer where they are large


def reduce(primitive: Reduce, source: Any, *others: Source) -> Any:
    request = primitive.request
    if request.before is not None:
        before = Formula(request.name, source.shape, request.before.dtype, request.before)
        source, request = bind(Elementwise(before), source), request._replace(before=None)
    if 0 in request.shape:
        return empty_result(request.name, source, request.shape, request.dtype)
    sources = [source, *others]
    graph, rank = Graph(request.name, sources, request), len(source.shape)
    reducer = reducer_for(request, source.shape, source.dtype)
    kept = [axis for axis in range(rank) if axis not in request.axes]
    shown = range(rank) if len(request.shape) == rank else kept
    outer = [cuts if axis in kept else [range(1)] for axis, cuts in enumerate(source.grid)]
    width = int(min(MOST_MERGED, max(2, source.room(request.dtype) / largest(outer))))

    for index, cell in cells(outer):
        inner = [[cell[axis]] if axis in kept else cuts for axis, cuts in enumerate(source.grid)]
        place, shape = [index[axis] for axis in shown], tuple([len(cell[axis]) for axis in shown])
        keys = []
        for number, part in enumerate(itertools.product(*inner)):
            regions, read = zip(*[_reading(graph, x, source.shape, part) for x in sources], strict=True)
            origin, needed = tuple([cut.start for cut in part]), itertools.chain(*read)
            if math.prod(map(len, inner)) == 1:
                graph.add("", place, graph.task(_whole, reducer, shape, regions, origin), *needed)
            else:
                task = graph.task(_first, reducer, regions, origin)
                keys.append(graph.add("chunk", (*index, number), task, *needed))
        while len(keys) > width:
            task, groups = graph.task(_merged, reducer), range(0, len(keys), width)
            keys = [graph.add("merge", (*index, len(keys), k), task, *keys[k : k + width]) for k in groups]
        if keys:
            graph.add("", place, graph.task(_last, reducer, shape), *keys)
    return graph.result([outer[axis] for axis in shown], request.dtype)


def _reading(graph: Graph, x: Source, shape: Shape, part: Sequence[range]) -> tuple[Region, list[Key]]:
    """Of an operand that broadcasts to that shape."""
    lead = len(shape) - len(x.shape)
    lines = zip(x.shape, shape[lead:], part[lead:], strict=True)
    return graph.reading(x, [(cut if own == n else range(1),) for own, n, cut in lines])


def _chunk(request: Reduction, regions: Sequence[Region], origin: Shape, pieces: Sequence[Any]) -> Chunk:
    data, *others = joined(regions, pieces)
    others = [beside(data, x) for x in others]
    return Chunk(
        data, origin, others[0] if request.masked else None, others[-1] if request.centered else None
    )


def _whole(reducer: Reducer, shape: Shape, regions: Sequence[Region], origin: Shape, *pieces: Any) -> Any:
    return reducer.whole(_chunk(reducer.request, regions, origin, pieces), shape)


def _first(reducer: Reducer, regions: Sequence[Region], origin: Shape, *pieces: Any) -> Partial:
    return reducer.first(_chunk(reducer.request, regions, origin, pieces))


def _merged(reducer: Reducer, *partials: Partial) -> Partial:
    axis, home = reducer.request.axes[0], partials[0][0]
    fields = zip(*partials, strict=True)
    return reducer.merge(*[concatenate([beside(home, x) for x in field], axis) for field in fields])


def _last(reducer: Reducer, shape: Shape, *partials: Partial) -> Any:
    return as_scalar(reducer.finish(*_merged(reducer, *partials)).reshape(shape))
