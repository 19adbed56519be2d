"""Connected components across chunks.

Each chunk is labelled with one more element at the end of each axis, so any two neighbours lie in one chunk,
and chunks that share a face have the same elements there. One task joins the labels that meet on faces. Then
each chunk is labelled again and looked up in its table: its input is much smaller to keep than its labels.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import dask.array as da
import numpy as np
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.components import Labelling, Selection, check_count, label_dtype
from clarray_ops.arrays import asnumpy
from clarray_ops.errors import naming_errors
from clarray_ops.interop.dask.cuts import Cuts
from clarray_ops.interop.dask.graphs import Graph, Key, Region, Source, cells, empty_result, grid_like
from clarray_ops.interop.dask.tasks import beside
from clarray_ops.ops.components import labels_of
from clarray_ops.primitives.label import Select
from clarray_ops.reference.components import counted_in, least_connected

Request: TypeAlias = Labelling | Selection
Cell: TypeAlias = Sequence[range]


class _Survey(NamedTuple):
    """What is known of a chunk's components, which are counted from 0."""

    measures: NDArray[np.int64]  # of each: its first element in the whole array, or how many count
    faces: list[NDArray[Any]]  # for each axis, those on its first and its last face; later, those that meet


def label(request: Labelling, source: Source, dtype: DType) -> tuple[Source, Source]:
    """The labels and their number, whose tasks are shared."""
    if source.size:
        labels, tables = _graph(request, dtype, source)
        name = f"{tables[0]}-count"
        layers = HighLevelGraph.from_collections(name, {(name,): (_last, tables)}, dependencies=[labels])
        count = da.Array(layers, name, (), meta=np.empty((), np.intp))
    else:
        labels, count = empty_result(request.name, source, source.shape, dtype), da.zeros((), dtype=np.intp)
    return source.derived(lambda _: labels), source.derived(lambda _: count)


def select(primitive: Select, source: Source, *seeds: Source) -> Any:
    request = primitive.request
    if not source.size:
        return empty_result(request.name, source, source.shape, request.dtype)
    return _graph(request, request.dtype, source, *seeds)[0]


def _graph(request: Request, dtype: DType, source: Source, *seeds: Source) -> tuple[Any, Key]:
    shape = request.image
    grid = grid_like(source, shape, np.promote_types(dtype, np.int32))
    graph = Graph(request.name, [source, *seeds], request, dtype)

    def hold(number: int, x: Source, index: Shape, cell: Cell) -> Key:
        region, keys = graph.reading(x, [(part,) for part in cell])
        as_truths = number > 0 or request.graph.background is None
        return graph.add("held", (number, *index), graph.task(_held, region, as_truths), *keys)

    held, surveys = {}, {}
    for index, cell in cells(grid):
        held[index] = [
            hold(0, source, index, _extended(cell, shape)),
            *[hold(1, x, index, cell) for x in seeds],
        ]
        surveys[index] = graph.add("survey", index, graph.task(_surveyed, request, cell), *held[index])
    contacts = [
        graph.add("contacts", index, graph.task(_contacts), key, *[surveys[x] for x in _after(index, grid)])
        for index, key in surveys.items()
    ]
    tables = graph.add("tables", (), graph.task(_tables, request, dtype, grid), *contacts)
    for number, (index, cell) in enumerate(cells(grid)):
        table = graph.add("table", index, graph.task(operator.itemgetter(number)), tables)
        graph.add("", index, graph.task(_painted, request, cell), table, *held[index])
    return graph.result(grid, dtype), tables


def _extended(cell: Cell, shape: Shape) -> Cell:
    return [range(part.start, min(part.stop + 1, n)) for part, n in zip(cell, shape, strict=True)]


def _after(index: Shape, grid: Sequence[Cuts]) -> list[Shape]:
    """The next chunk along each axis. The last one stands for itself."""
    return [(*index[:k], min(index[k] + 1, len(cuts) - 1), *index[k + 1 :]) for k, cuts in enumerate(grid)]


def _held(region: Region, as_truths: bool, *chunks: Any) -> Any:
    data = region.joined(chunks)
    if not as_truths:
        return data
    truths = data.astype(bool, copy=False)
    return (np.packbits(truths), truths.shape) if isinstance(truths, np.ndarray) else truths


def _unpacked(held: Any) -> Any:
    if not isinstance(held, tuple):
        return held
    return np.unpackbits(held[0], count=math.prod(held[1])).view(bool).reshape(held[1])


def _labelled(request: Request, held: Any) -> tuple[Any, Any]:
    data = _unpacked(held)
    return labels_of(Labelling(request.name, data.shape, label_dtype(data.size), request.graph), data)


def _own(labels: Any, cell: Cell) -> Any:
    return labels[(*[slice(len(part)) for part in cell], ...)]


def _surveyed(request: Request, cell: Cell, held: Any, *seeds: Any) -> _Survey:
    labels, count = _labelled(request, held)
    if isinstance(request, Labelling):
        firsts = np.searchsorted(
            np.maximum.accumulate(labels.ravel()), np.arange(1, int(count) + 1, dtype=labels.dtype)
        )
        places = np.unravel_index(asnumpy(firsts), labels.shape or (1,))
        strides = [math.prod(request.image[axis + 1 :]) for axis in range(len(cell))]
        terms = [(at + part.start) * n for at, part, n in zip(places, cell, strides, strict=False)]
        measures = sum(terms, np.zeros(int(count), np.int64))
    else:
        counted = beside(labels, _unpacked(seeds[0]) if seeds else counted_in(request, cell))
        measures = asnumpy(np.bincount(_own(labels, cell)[counted].ravel(), minlength=int(count) + 1))[1:]
    faces = [asnumpy(np.moveaxis(labels, axis, 0)[end, ...]) for axis in range(len(cell)) for end in (0, -1)]
    ends = [x for part, n in zip(cell, request.image, strict=True) for x in (part.start > 0, part.stop < n)]
    return _Survey(
        measures, [face[(face != 0) & is_shared] - 1 for face, is_shared in zip(faces, ends, strict=True)]
    )


def _contacts(own: _Survey, *after: _Survey) -> _Survey:
    """For each axis, the distinct pairs of a component of this chunk and one of the next."""
    pairs = []
    for axis, other in enumerate(after):
        last, count = own.faces[2 * axis + 1].astype(np.int64), max(len(other.measures), 1)
        pairs.append(np.stack(np.divmod(np.unique(last * count + other.faces[2 * axis][: last.size]), count)))
    return _Survey(own.measures, pairs)


def _tables(request: Request, dtype: DType, grid: Sequence[Cuts], *surveys: _Survey) -> list[Any]:
    """For each chunk, what each of its labels becomes; and last, the number of components."""
    bounds = [0, *itertools.accumulate(len(survey.measures) for survey in surveys)]
    starts = {index: start for (index, _), start in zip(cells(grid), bounds, strict=False)}
    edges = [
        pairs + np.array([[starts[index]], [starts[other]]])
        for index, survey in zip(starts, surveys, strict=True)
        for other, pairs in zip(_after(index, grid), survey.faces, strict=True)
    ]
    roots = least_connected(bounds[-1], *np.concatenate([np.empty((2, 0), np.int64), *edges], axis=1))
    measures = np.concatenate([survey.measures for survey in surveys])
    distinct, totals = np.flatnonzero(roots == np.arange(roots.size)), np.zeros_like(measures)
    if isinstance(request, Labelling):
        with naming_errors(request.name):
            check_count(distinct.size, dtype)
        np.minimum.at(measures, roots, measures.copy())
        totals[distinct[np.argsort(measures[distinct])]] = np.arange(1, distinct.size + 1)
    else:
        np.add.at(totals, roots, measures)
        totals = totals > request.limit
    values = totals[roots].astype(dtype)
    return [*[np.insert(values[a:b], 0, 0) for a, b in itertools.pairwise(bounds)], distinct.size]


def _last(tables: list[Any]) -> Any:
    return np.intp(tables[-1])


def _painted(request: Request, cell: Cell, table: NDArray[Any], held: Any, *seeds: Any) -> Any:
    labels = _own(_labelled(request, held)[0], cell)
    values = np.take(beside(labels, table), labels, mode="clip")
    if isinstance(request, Labelling):
        return values
    chosen = functools.reduce(operator.or_, [beside(labels, _unpacked(x)) for x in seeds], values)
    return ~chosen if request.inverted else chosen
