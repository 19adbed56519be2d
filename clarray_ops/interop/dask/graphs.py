"""Building the graph of one call, from tasks that each read a region of a Dask array."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.dispatch.operands import operand
from clarray_ops.interop.dask.cuts import Cuts, chunk_limit, largest, own_cuts
from clarray_ops.interop.dask.tasks import Task, beside, current_settings
from clarray_ops.ops.copies import astype, copy
from clarray_ops.ops.creation import empty_like

Key: TypeAlias = tuple[Any, ...]
Runs: TypeAlias = Sequence[range]  # what is read of one axis, in order


class Source:
    """A Dask array whose chunks have known sizes and a kind and dtype that we take."""

    def __init__(self, name: str, array: Any) -> None:
        if any(math.isnan(n) for n in array.shape):
            raise ValueError(
                f"{name}: the Dask array of shape {array.shape} has chunks of unknown size; "
                "call its compute_chunk_sizes() first"
            )
        self.array, self.meta = array, operand(name, array._meta)
        self.shape: Shape = tuple(map(int, array.shape))
        self.dtype: DType = self.meta.dtype
        self.bounds = [[0, *itertools.accumulate(map(int, chunks))] for chunks in array.chunks]
        self.grid = [own_cuts(tuple(map(int, chunks))) for chunks in array.chunks]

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

    def __init__(self, name: str, sources: Sequence[Source], *identity: Any) -> None:
        self.name, self._sources, self._settings = name, sources, current_settings()
        self._token = tokenize(name, sources, identity, self._settings, chunk_limit())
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
        pieces = [_checked(self.name, x, s, self.dtype) for x, s in zip(chunks, shapes, strict=True)]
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


def empty_result(name: str, source: Source, shape: Shape, dtype: DType) -> Any:
    """For a shape without elements."""
    graph = Graph(name, [source], shape, dtype)
    region, keys = graph.reading(source, [()] * len(source.shape))
    graph.add("", (0,) * len(shape), graph.task(_empty, region, shape, dtype), *keys)
    return graph.result([[range(n)] for n in shape], dtype)


def _empty(region: Region, shape: Shape, dtype: DType, *chunks: Any) -> Any:
    return empty_like(region.joined(chunks), dtype, "C", shape=shape)


def _cut_out(name: str, shape: Shape, dtype: DType, parts: Sequence[range], chunk: Any) -> Any:
    """A view would keep the whole chunk alive."""
    part = _checked(name, chunk, shape, dtype)[slices(parts)]
    return part.copy() if isinstance(part, np.ndarray) else copy(part, "C")


def _checked(name: str, chunk: Any, shape: Shape, dtype: DType) -> Any:
    """Dask believes what `map_blocks` is told about its results, but a kernel must not."""
    data = beside(chunk, operand(name, chunk))
    if data.shape != shape or not np.can_cast(data.dtype, dtype):
        raise ValueError(
            f"{name}: a chunk has shape {data.shape} and dtype {data.dtype}, but its Dask array declares "
            f"{shape} and {dtype}; give map_blocks the right chunks= and dtype="
        )
    return data if data.dtype == dtype else astype(data, dtype)
