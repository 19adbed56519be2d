"""Building the graph of one call, from tasks that each read a region of a Dask array."""

from __future__ import annotations

import bisect
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, NoReturn, Self, TypeAlias

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from clarray_ops.arguments.common import DType, Shape, shape_of
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.lazy import Lazy, NotLazy
from clarray_ops.dispatch.operands import operand
from clarray_ops.interop.dask.cuts import (
    Cuts,
    chunk_limit,
    cut_at,
    evenly,
    fitted,
    largest,
    longest,
    own_cuts,
)
from clarray_ops.interop.dask.tasks import Task, beside, current_settings, together
from clarray_ops.ops.copies import astype, copy
from clarray_ops.ops.creation import empty_like
from clarray_ops.primitives.base import Box, Part, Primitive, Runs

Key: TypeAlias = tuple[Any, ...]


class _Unknown(int):
    """The length of an axis whose chunks have unknown sizes. It only broadcasts, as 1 does."""

    def __int__(self) -> NoReturn:
        raise ValueError("a Dask array has chunks of unknown size; call its compute_chunk_sizes() first")


class Source(Lazy):
    """A Dask array whose chunks have a kind and a dtype that we take."""

    def __init__(self, name: str, array: Any) -> None:
        self._name, self.meta = name, operand(name, array._meta)
        self.shape = tuple([_Unknown(1) if math.isnan(n) else int(n) for n in array.shape])
        self.dtype, self.ndim, self.size = self.meta.dtype, len(self.shape), math.prod(self.shape)
        self.array = array if array.dtype == self.dtype else array.astype(self.dtype)

    def derived(self, function: Callable[[Any], Any]) -> Self:
        return type(self)(self._name, function(self.array))

    @functools.cached_property
    def bounds(self) -> list[list[int]]:
        axes = zip(self.array.chunks, shape_of(self), strict=True)
        return [[0, *itertools.accumulate(map(int, chunks[:-1])), n] for chunks, n in axes]

    @functools.cached_property
    def grid(self) -> list[Cuts]:
        return [cut_at(bounds, bounds[-1]) for bounds in self.bounds]

    def __dask_tokenize__(self) -> str:
        return str(self.array.name)

    def room(self, dtype: DType) -> float:
        """The elements that a chunk made from it may have: Dask's usual bytes, or those of its own chunks."""
        return max(chunk_limit(), largest(self.grid) * self.dtype.itemsize) / dtype.itemsize

    def pieces(self, axis: int, runs: Runs) -> list[_Piece]:
        bounds, found = self.bounds[axis], list[_Piece]()
        for run in runs:
            place = run.start
            while place < run.stop:
                number = bisect.bisect_right(bounds, place) - 1
                begin, end = bounds[number : number + 2]
                part = range(place - begin, min(run.stop, end) - begin)
                if found and found[-1].number == number and found[-1].part.stop == part.start:
                    part = range(found.pop().part.start, part.stop)
                found.append(_Piece(number, end - begin, part))
                place = begin + part.stop
        return found or [_Piece(0, bounds[1], range(0))]  # which still tells the kind of the chunks


class _Piece(NamedTuple):
    """Along one axis, a part of the chunk that has this number and length."""

    number: int
    length: int
    part: range


class Graph:
    """`name` is the function's, and `identity` is all else that its result depends on."""

    def __init__(self, name: str, inputs: Sequence[Any], *identity: Any) -> None:
        self.name, self._settings = name, current_settings()
        self._sources = [x for x in inputs if isinstance(x, Source)]
        self._token = tokenize(name, list(inputs), identity, self._settings, chunk_limit())
        self._tasks: dict[Key, Any] = {}

    def add(self, step: str, index: Sequence[int], task: Task, *keys: Key) -> Key:
        """The tasks whose `step` is "" make the chunks of the result."""
        key = (self._label(step), *index)
        self._tasks[key] = (task, *keys)
        return key

    def task(self, function: Callable[..., Any], *constants: Any) -> Task:
        return Task(self._settings, function, *constants)

    def reading(self, source: Source, region: Sequence[Runs]) -> tuple[Region, list[Key]]:
        """The keys that hold a region, and how a task puts their values together.

        Parts of chunks are cut out by tasks of their own, so that only they are kept and sent to others.
        """
        axes, keys = [source.pieces(axis, runs) for axis, runs in enumerate(region)], []
        for pieces in itertools.product(*axes):
            key = (source.array.name, *[piece.number for piece in pieces])
            whole, shape = tuple([p.length for p in pieces]), tuple([len(p.part) for p in pieces])
            if shape != whole:
                parts = [piece.part for piece in pieces]
                ends = [end for part in parts for end in (part.start, part.stop)]
                task = self.task(_cut_out, self.name, whole, source.dtype, parts)
                key = self.add("part", (self._sources.index(source), *key[1:], *ends), task, key)
            keys.append(key)
        return Region(self.name, source.dtype, [[len(p.part) for p in pieces] for pieces in axes]), keys

    def result(self, grid: Sequence[Cuts], dtype: DType) -> Any:
        """Its chunks are of the first source's kind."""
        name, arrays = self._label(""), [source.array for source in self._sources]
        graph = HighLevelGraph.from_collections(name, self._tasks, dependencies=arrays)
        meta = empty_like(self._sources[0].meta, dtype, "C", shape=(0,) * len(grid))
        return da.Array(graph, name, tuple([tuple(map(len, cuts)) for cuts in grid]), meta=meta)

    def _label(self, step: str) -> str:
        return "-".join(filter(None, [self.name, step, self._token]))


class Region(NamedTuple):
    """An array that comes in pieces, in C order, with these lengths along each axis."""

    name: str
    dtype: DType
    lengths: list[list[int]]

    @property
    def pieces(self) -> int:
        return math.prod(map(len, self.lengths))

    def joined(self, chunks: Sequence[Any]) -> Any:
        shapes = itertools.product(*self.lengths)
        pieces = [checked(self.name, x, s, self.dtype) for x, s in zip(chunks, shapes, strict=True)]
        if len(pieces) == 1:
            return pieces[0]
        whole = empty_like(pieces[0], None, "C", shape=tuple(map(sum, self.lengths)))
        for piece, (_, place) in zip(pieces, cells(list(map(own_cuts, self.lengths))), strict=True):
            whole[slices(place)] = beside(whole, piece)
        return whole


def cells(grid: Sequence[Cuts]) -> Iterator[tuple[Shape, tuple[range, ...]]]:
    """Each chunk's index, and its range along each axis."""
    return zip(np.ndindex(*map(len, grid)), itertools.product(*grid), strict=True)


def slices(parts: Sequence[range]) -> tuple[slice, ...]:
    return tuple([slice(part.start, part.stop) for part in parts])


def joined(regions: Sequence[Any], chunks: Sequence[Any]) -> list[Any]:
    """Each region from its share of the chunks. A scalar among the regions stays."""
    rest = iter(chunks)
    return [x.joined(list(itertools.islice(rest, x.pieces))) if isinstance(x, Region) else x for x in regions]


def part_of(primitive: Primitive[Any], box: Box, inputs: Sequence[Any]) -> Part:
    part = primitive.part(box, tuple([x.shape for x in inputs]))
    if part is None:
        raise NotLazy
    return part


def chunked(
    primitive: Primitive[Any], *inputs: Any, grid: Sequence[Cuts] | None = None,
    small_on_host: float | None = None, parts: Callable[[Box], Part] | None = None,
) -> Any:  # fmt: skip
    """A task for each chunk of the result, which reads the regions that the primitive asks for.

    An input is a Source or a host scalar. By default the chunks are like those of the first Source, and
    `parts` is the primitive's own.
    """
    name, shape, dtype = primitive.request.name, primitive.request.shape, primitive.request.dtype
    first = next(x for x in inputs if isinstance(x, Source))
    if 0 in shape:
        return empty_result(name, first, shape, dtype)
    grid = grid_like(first, shape, dtype) if grid is None else grid
    graph = Graph(name, inputs, primitive, grid, small_on_host)
    uncropped: dict[Part, Key] = {}
    for index, cell in cells(grid):
        part = parts(cell) if parts else part_of(primitive, cell, inputs)
        whole = part._replace(crop=None)
        if (key := uncropped.get(whole)) is None:
            pairs = zip(inputs, part.regions, strict=True)
            read = [graph.reading(x, region) if isinstance(x, Source) else (x, []) for x, region in pairs]
            task = graph.task(_bound, part.primitive, small_on_host, [region for region, _ in read])
            key = graph.add("uncropped" if part.crop else "", index, task, *[k for _, ks in read for k in ks])
        if part.crop:
            uncropped[whole] = key
            graph.add("", index, graph.task(_cut_out, name, None, dtype, part.crop), key)
    return graph.result(grid, dtype)


def grid_like(source: Source, shape: Shape, dtype: DType) -> list[Cuts]:
    grid = [[range(n)] for n in shape]
    for axis, cuts in enumerate(source.grid if source.ndim == len(shape) else ()):
        grid[axis] = cuts if source.shape[axis] == shape[axis] else evenly(longest(cuts), shape[axis])
    return fitted(grid, range(len(shape)), source.room(dtype))


def _bound(
    primitive: Primitive[Any], small_on_host: float | None, regions: Sequence[Any], *chunks: Any
) -> Any:
    return bind(primitive, *together(joined(regions, chunks)), small_on_host=small_on_host)


def empty_result(name: str, source: Source, shape: Shape, dtype: DType) -> Any:
    """For a shape without elements."""
    graph = Graph(name, [source], shape, dtype)
    region, keys = graph.reading(source, [()] * len(source.shape))
    graph.add("", (0,) * len(shape), graph.task(_empty, region, shape, dtype), *keys)
    return graph.result([[range(n)] for n in shape], dtype)


def _empty(region: Region, shape: Shape, dtype: DType, *chunks: Any) -> Any:
    return empty_like(region.joined(chunks), dtype, "C", shape=shape)


def _cut_out(name: str, shape: Shape | None, dtype: DType, parts: Sequence[range], chunk: Any) -> Any:
    """A view would keep the whole chunk alive."""
    part = checked(name, chunk, shape, dtype)[slices(parts)]
    return part.copy() if isinstance(part, np.ndarray) else copy(part, "C")


def checked(name: str, chunk: Any, shape: Shape | None, dtype: DType) -> Any:
    """Dask believes what `map_blocks` is told about its results, but a kernel must not."""
    data = beside(chunk, operand(name, chunk))
    if shape not in (None, data.shape) or not np.can_cast(data.dtype, dtype):
        raise ValueError(
            f"{name}: a chunk has shape {data.shape} and dtype {data.dtype}, but its Dask array declares "
            f"{shape or data.shape} and {dtype}; give map_blocks the right chunks= and dtype="
        )
    return data if data.dtype == dtype else astype(data, dtype)
