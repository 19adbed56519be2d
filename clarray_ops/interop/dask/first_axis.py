"""The nearest zero along the first axis of a chunked array, which keeps only a bit for each element.

Chunks are packed into words along that axis. A plane with the last zero so far is handed down each column of
chunks, and one with the next zero is handed up. A word and its two planes then answer for its elements.
All of those wait on the host, where spilling them frees memory; a device's pool would keep it.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import Shape
from clarray_ops.arguments.distances import INDEX
from clarray_ops.arguments.formulas import Rule, Term
from clarray_ops.arrays import asnumpy
from clarray_ops.core.arithmetic import ceil_div, round_up
from clarray_ops.dispatch.formulas import Builder
from clarray_ops.interop.dask.cuts import Cuts, cut_at, evenly, fitted, longest
from clarray_ops.interop.dask.graphs import Graph, Key, Region, Source, cells
from clarray_ops.interop.dask.tasks import beside
from clarray_ops.ops import ufuncs
from clarray_ops.ops.creation import empty_like
from clarray_ops.ops.reductions import reduce_sum

BITS = 32
_WEIGHTS = (1 << np.arange(BITS)).astype(INDEX)


def _last_bit(word: Any, at: Any, otherwise: Any) -> Any:
    rest = word.view(np.uint32) << (~at & 31).astype(np.uint32)
    return np.where(rest, at - BITS + np.frexp(rest)[1], otherwise)


def _next_bit(word: Any, at: Any, otherwise: Any) -> Any:
    rest = word >> (at & 31)
    return np.where(rest, at - 1 + np.frexp(rest & -rest)[1], otherwise)


def _nearer(at: Any, before: Any, after: Any) -> Any:
    return np.where((before < 0) | ((after >= 0) & (after - at < at - before)), after, before)


# Coordinates are -1 where there is none. A shift counts modulo 32.
_LAST = Rule(_last_bit, {"i": "(a << ~b) != (T)0 ? b - clz(a << ~b) : c"})
_NEXT = Rule(
    _next_bit,
    {"i": "(a >> b) != (T)0 ? b + convert_T(popcount(convert_U(a >> b) ^ (convert_U(a >> b) - 1))) - 1 : c"},
)
_NEARER = Rule(_nearer, {"i": "b < (T)0 || (c >= (T)0 && c - a < a - b) ? c : b"})


def nearest_zeros(name: str, source: Source, grid: Sequence[Cuts], most: int) -> Source:
    """Their coordinates, of shape (1, *source.shape), in those chunks. A task packs `most` elements."""
    marks = _marks(name, source, most)
    graph = Graph(name, [marks], grid)
    for index, (rows, *others) in cells(grid):
        region, keys = graph.reading(marks, [(part,) for part in (range(3), _words(rows), *others)])
        graph.add("", (0, *index), graph.task(_nearest, source.meta, region, rows), *keys)
    return Source(name, graph.result([[range(1)], *grid], INDEX))


def _marks(name: str, source: Source, most: int) -> Source:
    """Along a new first axis: the words, the last zero before each, and the first after it.

    Its chunks are on the host, whatever it declares.
    """
    first, *others = fitted(source.grid, range(source.ndim), most)
    grid = fitted(
        [evenly(round_up(longest(first), BITS), source.shape[0]), *others], range(1, source.ndim), most
    )
    graph = Graph(name, [source], grid)
    for column, cell in cells(grid[1:]):
        words = []
        for k, rows in enumerate(grid[0]):
            region, keys = graph.reading(source, [(part,) for part in (rows, *cell)])
            words.append(graph.add("words", (k, *column), graph.task(_packed, region), *keys))
        carried: list[list[Key]] = [[] for _ in words]
        for step in (1, -1):
            plane: list[Key] = []
            for k, following in itertools.pairwise(range(len(words))[::step]):
                task = graph.task(_handed_on, name, source.meta, grid[0][k].start, step)
                plane = [graph.add("plane", (step, k, *column), task, words[k], *plane)]
                carried[following] += plane
        for k, rows in enumerate(grid[0]):
            graph.add(
                "", (0, k, *column), graph.task(_marked, name, source.meta, rows.start), words[k], *carried[k]
            )
    return Source(name, graph.result([[range(3)], list(map(_words, grid[0])), *grid[1:]], INDEX))


def _words(rows: range) -> range:
    return range(rows.start // BITS, ceil_div(rows.stop, BITS))


def _pieces(rows: range, rest: Shape) -> Iterator[tuple[slice, slice, Shape]]:
    """Whole words or a part of one: the rows and the words, from the first, and the shape by words."""
    head = -rows.start % BITS
    for piece in cut_at([head, head + (len(rows) - head) // BITS * BITS], len(rows)):
        first, words = (rows.start % BITS + piece.start) // BITS, ceil_div(len(piece), BITS)
        yield slice(piece.start, piece.stop), slice(first, first + words), (words, len(piece) // words, *rest)


def _spread(values: NDArray[Any], ndim: int) -> NDArray[Any]:
    return values.astype(INDEX).reshape(values.shape + (1,) * (ndim - values.ndim))


def _packed(region: Region, *chunks: Any) -> Any:
    is_zero = ufuncs.logical_not(region.joined(chunks))
    length, *rest = is_zero.shape
    packed = empty_like(is_zero, INDEX, "C", shape=(ceil_div(length, BITS), *rest))
    for rows, words, shape in _pieces(range(length), tuple(rest)):
        bits = ufuncs.multiply(is_zero[rows].reshape(shape), _spread(_WEIGHTS[: shape[1]], is_zero.ndim))
        reduce_sum(bits, 1, dtype=INDEX, out=packed[words])
    return asnumpy(packed)


def _running(name: str, start: int, step: int, words: Any, plane: Any) -> Any:
    """For each word in that direction and one more, the nearest zero in those before it."""
    found: Any = empty_like(words, None, "C", shape=(len(words) + 1, *words.shape[1:]))
    formula = Builder(name)
    found[:1] = -1 if plane is None else beside(words, plane)
    ends = start + BITS * np.arange(len(words)) + (BITS - 1) * (step > 0)
    terms = [formula.term(x, INDEX) for x in (words, _spread(ends, words.ndim), -1)]
    formula.run(Term(_LAST if step > 0 else _NEXT, INDEX, tuple(terms)), found[1:][::step])
    if step > 0:
        return ufuncs.maximum.accumulate(found)
    least: Any = ufuncs.minimum.accumulate(found.view(np.uint32))  # in which -1 is the greatest
    return least.view(INDEX)


def _handed_on(name: str, like: Any, start: int, step: int, words: Any, plane: Any = None) -> Any:
    return asnumpy(_running(name, start, step, beside(like, words), plane)[-1:].copy())


def _marked(name: str, like: Any, start: int, words: Any, *planes: Any) -> Any:
    """The first chunk of a column has no plane from above, and the last none from below."""
    above, below, *_ = [None] * (start == 0) + [*planes, None]
    words = beside(like, words)
    marks = empty_like(words, None, "C", shape=(3, *words.shape))
    marks[0] = words
    marks[1] = _running(name, start, 1, words, above)[:-1]
    marks[2] = _running(name, start, -1, words, below)[-2::-1]
    return asnumpy(marks)


def _nearest(like: Any, region: Region, rows: range, *chunks: Any) -> Any:
    marks = beside(like, region.joined(chunks))
    found = empty_like(marks, None, "C", shape=(1, len(rows), *marks.shape[2:]))
    for own, words, shape in _pieces(rows, marks.shape[2:]):
        formula = Builder(region.name)
        word, before, after = [formula.term(marks[k, words, None]) for k in range(3)]
        places = np.arange(rows.start + own.start, rows.start + own.stop).reshape(shape[:2])
        at = formula.term(_spread(places, len(shape)))
        sides = Term(_LAST, INDEX, (word, at, before)), Term(_NEXT, INDEX, (word, at, after))
        formula.run(Term(_NEARER, INDEX, (at, *sides)), found[0, own].reshape(shape))
    return found
