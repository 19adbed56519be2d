"""Measurements of Dask arrays: a task for each chunk, and a fixed tree that merges what they find."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyopencl.array as cla
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape, shape_of
from clarray_ops.arguments.measurements import (
    INDEX,
    absent,
    as_labels,
    as_slices,
    box_statistics,
    check_occupied,
    dtype_of,
    listed_objects,
)
from clarray_ops.arrays import asarray, asnumpy
from clarray_ops.dispatch.lazy import Lazy
from clarray_ops.interop.dask import partials
from clarray_ops.interop.dask.binding import DaskOperand, as_source
from clarray_ops.interop.dask.cuts import longest
from clarray_ops.interop.dask.graphs import Graph, Key, Source, cells, joined
from clarray_ops.interop.dask.tasks import together
from clarray_ops.ops.binning import binned
from clarray_ops.ops.measuring import (
    Columns,
    Regions,
    distinct,
    downloaded,
    greatest_label,
    is_sparse,
    objects_of,
)

FAN_IN = 8

Work = Sequence[tuple[Sequence[str], Any]]


class _Later(Lazy):
    """A result that is no array."""

    def __init__(self, delayed: Delayed) -> None:
        self.array = delayed


class _Tree(Graph):
    """Over operands that broadcast to a shape, and then any that each task reads whole."""

    def __init__(
        self, name: str, shape: Shape, operands: Sequence[Any], whole: Sequence[Any], *identity: Any
    ):
        self.shape, self.cut = shape, len(operands)
        self.sources = [as_source(name, x, not x.shape) for x in (*operands, *whole)]
        given = [x for x in (*operands, *whole) if isinstance(x, Source)]
        super().__init__(name, [*given, *self.sources], *identity)
        self.is_on_device = isinstance(given[0].meta, cla.Array)
        self.grid = [[range(n)] for n in shape]
        for source in [x for x in reversed(operands) if isinstance(x, Source)]:
            for axis, cuts in enumerate(source.grid, len(shape) - source.ndim):
                self.grid[axis] = cuts if cuts[-1].stop == shape[axis] else self.grid[axis]

    def grown(self, leaf: Callable[..., Any], merge: Callable[..., Any], *, with_whole: bool = True) -> Key:
        """`leaf` takes a chunk's origin and the operands' parts, and `merge` a list of results."""
        keys, sources = [], self.sources if with_whole else self.sources[: self.cut]
        for index, box in cells(self.grid):
            read = [self._part(x, box if k < self.cut else None) for k, x in enumerate(sources)]
            task = self.task(
                _of_chunk, leaf, tuple([run.start for run in box]), [region for region, _ in read]
            )
            keys.append(self.add("chunk", index, task, *[key for _, own in read for key in own]))
        task, level = self.task(_of_all, merge), 0
        while keys[1:]:
            starts, level = range(0, len(keys), FAN_IN), level + 1
            keys = [self.add("merge", (level, k), task, *keys[k : k + FAN_IN]) for k in starts]
        return keys[0]

    def followed(self, root: Key, step: Callable[..., Any]) -> Key:
        """`step` takes the root's result, and the whole operands on the host."""
        read = [self._part(x, None) for x in self.sources[self.cut :]]
        task = self.task(_of_root, step, [region for region, _ in read])
        return self.add("root", (), task, root, *[key for _, own in read for key in own])

    def array(self, root: Key, finish: Callable[[Any], Any], shape: Shape, dtype: DType) -> DaskOperand:
        """Of one chunk."""
        self.add("", (0,) * len(shape), self.task(_placed, finish, shape, dtype, self.is_on_device), root)
        return DaskOperand(self.name, self.result([[range(n)] for n in shape], dtype))

    def delayed(self, root: Key, finish: Callable[[Any], Any]) -> _Later:
        key = self.add("", (), self.task(finish), root)
        arrays = [source.array for source in self._sources]
        return _Later(
            Delayed(key, HighLevelGraph.from_collections(key[0], self._tasks, arrays), layer=key[0])
        )

    def _part(self, x: Any, box: Sequence[range] | None) -> tuple[Any, list[Key]]:
        if not isinstance(x, Source):
            return x, []
        runs = list(map(range, shape_of(x)))
        if box is not None:
            axes = range(len(self.shape) - x.ndim, len(self.shape))
            runs = [box[k] if len(own) == self.shape[k] else own for own, k in zip(runs, axes, strict=True)]
        return self.reading(x, [(run,) for run in runs])


def measured(
    name: str, statistics: Sequence[str], regions: Regions, shape: Shape, occupied: bool,
    finish: Callable[[Columns], Any] | None, result_shape: Shape, dtype: DType | None,
) -> DaskOperand:  # fmt: skip
    """`finish` gives an array for each place in a region's row."""
    labels, values, slots, nan_is_least = regions[:4]
    parts, counted = partials.parts_of(statistics, values.dtype), slots if isinstance(slots, range) else None
    index = [slots] if counted is None else []
    tree = _Tree(name, shape, [labels, values], index, statistics, counted, nan_is_least, result_shape)
    # So that no chunk pays for a long index, each then measures its own labels, which are looked up last.
    is_late = is_sparse(regions.length, math.prod(map(longest, tree.grid)))
    root = tree.grown(
        functools.partial(_statistics, name, parts, None if is_late else counted, nan_is_least, shape),
        functools.partial(partials.merged, nan_is_least=nan_is_least),
        with_whole=not is_late,
    )
    if is_late:
        root = tree.followed(root, functools.partial(_looked_up, counted))
    last = functools.partial(_for_each_slot, name, statistics, regions.length, occupied, finish)
    return tree.array(root, last, result_shape, dtype or dtype_of(statistics[0], values.dtype))


def histograms(
    name: str,
    data: Any,
    labels: Any,
    shape: Shape,
    edges: NDArray[Any],
    wanted: NDArray[Any],
    rows: NDArray[Any],
) -> DaskOperand:
    tree = _Tree(name, shape, [x for x in (data, labels) if x is not None], [], edges, wanted, rows)
    root = tree.grown(functools.partial(_binned, name, edges, wanted), sum)
    return tree.array(root, functools.partial(_rows_of, rows), (*rows.shape, edges.size - 1), INDEX)


def objects(
    name: str, labels: Any, greatest: int | None, work: Work, finish: Callable[[list[Columns]], Any]
) -> _Later:
    """`objects_of`, and then `finish`."""
    statistics = [own for own, _ in work]
    tree = _Tree(name, shape_of(labels), [labels, *[x for _, x in work]], [], greatest, statistics, finish)
    parts = [partials.parts_of(own, x.dtype) for own, x in work]
    root = tree.grown(functools.partial(_objects, name, greatest, parts), _merged_objects)
    return tree.delayed(root, functools.partial(_finished_objects, statistics, finish))


def boxes(name: str, labels: Any, length: int | None) -> _Later:
    work = [(box_statistics(labels.ndim), labels)]
    return objects(name, labels, length, work, functools.partial(_slices, name, labels.ndim, length))


def _of_chunk(leaf: Callable[..., Any], origin: Shape, regions: Sequence[Any], *chunks: Any) -> Any:
    return leaf(origin, *together(joined(regions, chunks)))


def _of_root(step: Callable[..., Any], regions: Sequence[Any], found: Any, *chunks: Any) -> Any:
    return step(found, *map(asnumpy, joined(regions, chunks)))


def _of_all(merge: Callable[..., Any], *found: Any) -> Any:
    return merge(found)


def _placed(finish: Callable[[Any], Any], shape: Shape, dtype: DType, on_device: bool, found: Any) -> Any:
    result = np.asarray(finish(found), dtype).reshape(shape)
    return asarray(result) if on_device else result


def _statistics(
    name: str, parts: Sequence[str], slots: range | None, nan_is_least: bool, whole: Shape, origin: Shape,
    labels: Any, values: Any, *index: Any,
) -> Columns:  # fmt: skip
    """Given slots or an index, a "label" is a number in those."""
    own = distinct(name, labels) if slots is None and not index else None
    wanted = own if own is not None else index[0] if index else slots
    table = downloaded(name, parts, Regions(labels, values, wanted, nan_is_least, origin, whole))
    occur = np.flatnonzero(table["count"])
    return {"label": occur if own is None else own[occur], **{key: x[occur] for key, x in table.items()}}


def _looked_up(slots: range | None, table: Columns, *index: NDArray[Any]) -> Columns:
    """From rows by label to rows by slot."""
    labels = table["label"]
    wanted, fits = as_labels(index[0] if slots is None else np.arange(slots.start, slots.stop), labels.dtype)
    occur = np.flatnonzero(fits & np.isin(wanted, labels))
    rows = np.searchsorted(labels, wanted[occur])
    return {**{key: x[rows] for key, x in table.items()}, "label": occur}


def _for_each_slot(
    name: str, statistics: Sequence[str], slots: int, occupied: bool, finish: Callable[[Columns], Any] | None,
    table: Columns,
) -> Any:  # fmt: skip
    check_occupied(name, table["label"].size if occupied else None)
    found, columns = partials.finished(table, statistics), {}
    for one in statistics:
        columns[one] = np.full(slots, absent(one), found[one].dtype)
        columns[one][table["label"]] = found[one]
    return columns[statistics[0]] if finish is None else np.transpose(finish(columns))


def _binned(
    name: str, edges: NDArray[Any], wanted: NDArray[Any], _: Shape, data: Any, labels: Any = None
) -> Any:
    return asnumpy(binned(name, data, labels, edges, wanted))


def _rows_of(rows: NDArray[Any], table: NDArray[Any]) -> Any:
    return table[rows]


def _objects(
    name: str, greatest: int | None, parts: Sequence[Sequence[str]], origin: Shape, labels: Any, *values: Any
) -> list[Columns]:
    limit = greatest_label(name, labels) if greatest is None else greatest
    tables = objects_of(name, labels, limit, list(zip(parts, values, strict=True)), origin)
    return [{**table, "label": tables[0]["label"].astype(np.uint64)} for table in tables]


def _merged_objects(found: Sequence[list[Columns]]) -> list[Columns]:
    return [partials.merged(tables, nan_is_least=True) for tables in zip(*found, strict=True)]


def _finished_objects(
    statistics: Sequence[Sequence[str]], finish: Callable[[list[Columns]], Any], tables: list[Columns]
) -> Any:
    return finish([partials.finished(table, own) for table, own in zip(tables, statistics, strict=True)])


def _slices(name: str, rank: int, length: int | None, tables: list[Columns]) -> Any:
    greatest = int(tables[0]["label"].max(initial=0))
    return as_slices(tables[0], rank, listed_objects(name, greatest) if length is None else length)
