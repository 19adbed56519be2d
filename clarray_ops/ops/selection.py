"""Picking elements by arrays of indices, and finding the indices of those that are not zero."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from clarray_ops.arguments.common import Shape, axis_of, check_out, choice, is_one_of, shape_of
from clarray_ops.arguments.formulas import POSITION
from clarray_ops.arguments.indexing import dense_shape
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.deferring import expect_wait
from clarray_ops.dispatch.operands import Data, Operand, Out, indexable, is_on_host, operand, output
from clarray_ops.dispatch.reductions import positions_of_nonzero
from clarray_ops.dispatch.views import sliced, taken_from
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops import ufuncs
from clarray_ops.ops.assignment import as_assigned, beside
from clarray_ops.ops.bounds import brought_within
from clarray_ops.ops.lookups import is_always_inside, is_lookup, looked_up, profile_beside
from clarray_ops.ops.positions import (
    INT64,
    Pick,
    compacts,
    gather,
    index_operand,
    positions_of,
    read_mask,
    scatter,
    selected,
)
from clarray_ops.ops.shapes import flattened
from clarray_ops.ops.tiling import resize_flat
from clarray_ops.ops.universal import Steps


@operation
def take(a: Data, indices: Data, axis: int | None = None, out: Out = None, mode: str = "raise") -> Result:
    """`numpy.take`. With `mode="raise"` it waits, to check indices that are on a device.

    >>> clo.take(clo.asarray([10, 20, 30]), [2, 0, -1])
    Array([30, 10, 30])
    """
    return _taken("take", a, indices, axis, out, mode)


@named
def put(a: Data, ind: Data, v: Data, mode: str = "raise") -> None:
    """`numpy.put`."""
    name = "put"
    target = _with_an_axis(name, indexable(name, a))
    axes = tuple(range(target.ndim))
    positions = _positions(name, target, ind, axes, mode)
    values = as_assigned(name, v, target.dtype)
    if values.size > 1:
        resize: Any = np.resize if isinstance(values, np.ndarray) else resize_flat
        values = resize(values, positions.shape)
    if values.size:
        scatter(name, target, positions, values, axes, 0)


@narrowed
@named
def take_along_axis(arr: Data, indices: Data, axis: int | None = -1) -> Result:
    """`numpy.take_along_axis`.

    >>> x = clo.asarray([[1, 9], [7, 3]])
    >>> clo.take_along_axis(x, clo.argmax(x, axis=1, keepdims=True), axis=1)
    Array([[9],
           [7]])
    """
    name = "take_along_axis"
    data = _with_an_axis(name, operand(name, arr)) if axis is None else operand(name, arr)
    return gather(name, data, _along(name, data, indices, axis), tuple(range(data.ndim)), 0)


@named
def put_along_axis(arr: Data, indices: Data, values: Data, axis: int | None) -> None:
    """`numpy.put_along_axis`. Of equal indices, the last wins.

    >>> x = clo.zeros((2, 3), int)
    >>> clo.put_along_axis(x, [[2], [0]], 7, axis=1)
    >>> x
    Array([[0, 0, 7],
           [7, 0, 0]])
    """
    name = "put_along_axis"
    target = _with_an_axis(name, indexable(name, arr)) if axis is None else indexable(name, arr)
    scatter(name, target, _along(name, target, indices, axis), values, tuple(range(target.ndim)), 0)


@narrowed
@named
def nonzero(a: Data) -> tuple[Result, ...]:
    """`numpy.nonzero`. It waits for the count.

    >>> clo.nonzero(clo.asarray([[0, 5], [7, 0]]))
    (Array([0, 1]), Array([1, 0]))
    """
    data = operand("nonzero", a)
    if not data.ndim:
        raise ValueError("nonzero: a 0-d array has no indices; use x[None] or reshape(1)")
    found = read_mask("nonzero", data)
    if data.ndim == 1:
        return (found.positions(),)
    return tuple([found.coordinate(axis) for axis in range(data.ndim)])


@narrowed
@named
def flatnonzero(a: Data) -> Result:
    """`numpy.flatnonzero`."""
    return positions_of_nonzero("flatnonzero", flattened("flatnonzero", operand("flatnonzero", a)))


@narrowed
@named
def argwhere(a: Data) -> Result:
    """`numpy.argwhere`."""
    data = operand("argwhere", a)
    found = read_mask("argwhere", _with_an_axis("argwhere", data)).coordinates()
    return found if data.ndim else sliced("argwhere", found, 1, slice(0))


@narrowed
@named
def compress(condition: Data, a: Data, axis: int | None = None, out: Out = None) -> Result:
    """`numpy.compress`."""
    mask = operand("compress", condition)
    if mask.ndim != 1:
        raise ValueError(f"compress: the condition must have one axis, not shape {shape_of(mask)}")
    data = operand("compress", a)
    is_first = data.ndim == 1 if axis is None else type(axis) is int and axis == 0
    if out is None and is_first and compacts(data, mask):
        return read_mask("compress", mask).extracted(data)
    return _taken("compress", data, selected("compress", mask), axis, out, "raise")


def gather_along(name: str, data: Operand, indices: Operand, axis: int) -> Any:
    """`take_along_axis`, for indices that are known to be in range and have the data's other lengths."""
    steps, inner = Steps(name), math.prod(shape_of(data)[axis + 1 :])
    block = steps(ufuncs.floor_divide, POSITION, int(indices.shape[axis]) * inner)
    row = steps(ufuncs.add, steps(ufuncs.multiply, block, int(data.shape[axis])), steps.term(indices, INT64))
    term = steps(ufuncs.add, steps(ufuncs.multiply, row, inner), steps(ufuncs.remainder, POSITION, inner))
    return gather(name, data, steps.run(term, order="C", scalar=False), tuple(range(data.ndim)), 0)


def _taken(name: str, a: Data, indices: Data, axis: int | None, out: Out, mode: str) -> Any:
    data, target = _with_an_axis(name, operand(name, a)), output(name, out)
    axes = tuple(range(data.ndim)) if axis is None else (axis_of(name, axis, data.ndim),)
    index = index_operand(name, indices, INT64)
    if axes == (0,) and target is None and is_one_of(mode, "raise") and is_lookup(data, index):
        return looked_up(name, data, index)
    is_ready = is_one_of(mode, "raise", "wrap", "clip") and is_always_inside(
        index, Pick(index, axes).choices(data)
    )
    positions = index if is_ready else _positions(name, data, index, axes, mode)
    check_out(name, target, dense_shape(shape_of(data), shape_of(positions), axes, axes[0]), data.dtype)
    found = gather(name, data, positions, axes, axes[0], target)
    return taken_from(data, found) if target is None else found


def _with_an_axis(name: str, data: Operand) -> Any:
    return data if data.ndim else sliced(name, data, 0, None)


def _positions(name: str, data: Operand, indices: Data, axes: tuple[int, ...], mode: str) -> Any:
    mode, index = choice(name, "mode", mode, ("raise", "wrap", "clip")), index_operand(name, indices, INT64)
    if index.dtype.kind not in "biu":
        raise TypeError(f"{name}: indices need an integer dtype, not {index.dtype}")
    count = Pick(index, axes).choices(data)
    if mode == "raise" or count == 0:
        return positions_of(name, data, [Pick(index, axes)])
    steps = Steps(name)
    term = brought_within(steps, steps.term(beside(name, index, [data]), INT64), count, mode)
    return steps.run(term, order="C", scalar=False)


def _along(name: str, data: Operand, indices: Data, axis: int | None) -> Any:
    """The positions in the whole array."""
    index, rank = index_operand(name, indices), 1 if axis is None else data.ndim
    chosen = None if axis is None else axis_of(name, axis, data.ndim)
    if index.dtype.kind not in "iu":
        raise IndexError(f"{name}: indices need an integer dtype, not {index.dtype}")
    if index.ndim != rank:
        raise ValueError(f"{name}: indices have shape {shape_of(index)}, but they need {rank} axes")
    if not is_on_host(index):
        expect_wait()
    if chosen is None:
        return positions_of(name, data, [Pick(index, tuple(range(data.ndim)))])
    picks = [
        Pick(index if k == chosen else _counting(name, (n, *[1] * (rank - 1 - k)), index), (k,))
        for k, n in enumerate(shape_of(data))
    ]
    return positions_of(name, data, picks)


def _counting(name: str, shape: Shape, like: Operand) -> Any:
    """0, 1, 2 and so on, where `like` is. For many, a launch costs less than an upload."""
    if is_on_host(like) or shape[0] <= profile_beside(like).tuning.uploaded_indices:
        return np.arange(shape[0]).reshape(shape)
    return Steps(name).run(POSITION, empty_beside(name, Layout.contiguous(shape, INT64), [like]), shape=shape)
