"""Inserting and deleting along an axis."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import axis_of, shape_of
from clarray_ops.arguments.formulas import POSITION
from clarray_ops.core.elements import BOOL
from clarray_ops.core.layout import Layout
from clarray_ops.core.ordering import laid_out
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host, values_of
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.masks import marked
from clarray_ops.dispatch.operands import Data, Operand, exact_layout, operand
from clarray_ops.dispatch.views import sliced, viewed
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import as_assigned, assign, beside
from clarray_ops.ops.checking import evaluated, first_fault
from clarray_ops.ops.positions import (
    INT64,
    Pick,
    gather,
    index_operand,
    positions_of,
    scatter,
    selected,
    taken,
)
from clarray_ops.ops.rules import chosen, is_negative
from clarray_ops.ops.shapes import flattened
from clarray_ops.ops.sorting import in_order
from clarray_ops.ops.universal import Steps

MOST_GAPS = 4  # up to here, a copy of each stretch between them beats an index for each element


@operation
def delete(arr: Data, obj: Data | slice, axis: int | None = None) -> Result:
    """`numpy.delete`. It waits for indices or a mask that are on a device.

    >>> np.delete(clo.arange(5), [0, 3])
    Array([1, 2, 4])
    """
    name = "delete"
    data, axis, order = _along(name, arr, axis)
    length = int(data.shape[axis])
    if isinstance(obj, slice):
        gone = range(*_bounds(name, obj, length))
        gone = gone[::-1] if gone.step < 0 else gone
        if len(gone) < 2 or gone.step == 1:
            return _without(name, data, axis, order, [range(gone[0], gone[-1] + 1)] if gone else [])
        keep = _all_true(name, length, [data])
        assign(name, sliced(name, keep, 0, slice(gone.start, gone[-1] + 1, gone.step)), False)
        return _picked(name, data, axis, order, _positions(name, keep, length - len(gone)))

    index = _index(name, obj)
    if index.dtype.kind == "b":
        if index.shape != (length,):
            raise ValueError(f"{name}: a mask of shape {shape_of(index)} does not fit length {length}")
        count = length - int(np.count_nonzero(index)) if isinstance(index, np.ndarray) else None
        keep = u.logical_not(beside(name, index, [data]))
    elif index.size == 1 and isinstance(index, np.ndarray):
        at = _place(name, index, axis, length, length - 1)
        return _without(name, data, axis, order, [range(at, at + 1)])
    else:
        places = flattened(name, positions_of(name, data, [Pick(index, (axis,))]))
        if (gaps := _as_gaps(places)) is not None:
            return _without(name, data, axis, order, gaps)
        count = length - _count_distinct(places) if isinstance(places, np.ndarray) else None
        keep = _all_true(name, length, [data, index])
        scatter(name, keep, places, False, (0,), 0)
    return _picked(name, data, axis, order, _positions(name, keep, count))


@operation
def insert(arr: Data, obj: Data | slice, values: Data, axis: int | None = None) -> Result:
    """`numpy.insert`. It waits to check indices that are on a device.

    >>> np.insert(clo.arange(3), [1, 3], [7, 8])
    Array([0, 7, 1, 2, 8])
    """
    name = "insert"
    data, axis, order = _along(name, arr, axis)
    length = int(data.shape[axis])
    given = np.arange(*_bounds(name, obj, length)) if isinstance(obj, slice) else _index(name, obj)
    if given.ndim > 1 or (given.dtype.kind == "b" and not given.ndim):
        raise ValueError(f"{name}: obj must be an integer or have one axis, not shape {shape_of(given)}")
    index = selected(name, given) if given.dtype.kind == "b" else given
    new = as_assigned(name, np.asarray(values) if isinstance(values, np.generic) else values, data.dtype)
    require_concrete([new])
    operands = [data, given, new]
    if index.size == 1:
        at = _place(name, index, axis, length, length)
        new = viewed(name, new, lambda x: x[(*[None] * (data.ndim - x.ndim), ...)])
        if not index.ndim:  # the values are a sequence of slices
            new = viewed(name, new, lambda x: np.moveaxis(x, 0, axis))
        gap = range(at, at + int(new.shape[axis]))
        result = empty_beside(name, _resized(data, axis, len(gap), order), operands)
        assign(name, sliced(name, result, axis, slice(gap.start, gap.stop)), new)
        _fill_around(name, result, data, axis, [gap])
        return result

    places = _destinations(name, index, axis, length)
    result = empty_beside(name, _resized(data, axis, int(index.size), order), operands)
    scatter(name, result, places, new, (axis,), axis, distinct=True)
    if (gaps := _as_gaps(places)) is not None:
        _fill_around(name, result, data, axis, gaps)
        return result
    is_old = _all_true(name, result.shape[axis], operands)
    scatter(name, is_old, places, False, (0,), 0)
    scatter(name, result, _positions(name, is_old, length), data, (axis,), axis, distinct=True)
    return result


def _along(name: str, arr: Data, axis: Any) -> tuple[Operand, int, str]:
    """The array, flattened if there is no axis; the axis; and the result's memory order."""
    data = operand(name, arr)
    require_concrete([data])
    if axis is None:
        return flattened(name, data), 0, "C"
    order = exact_layout(name, data).order
    return data, axis_of(name, on_host(name, axis), data.ndim), order


def _bounds(name: str, part: slice, length: int) -> tuple[int, int, int]:
    return slice(*on_host(name, (part.start, part.stop, part.step))).indices(length)


def _index(name: str, obj: Any) -> Operand:
    if type(obj) is int and not -(2**63) <= obj < 2**63:
        raise IndexError(f"{name}: index {obj} is out of bounds for any axis")
    index = index_operand(name, obj)
    require_concrete([index])
    if index.dtype.kind not in "biu":
        raise (IndexError if name == "delete" or index.size != 1 else TypeError)(
            f"{name}: indices need an integer or bool dtype, not {index.dtype}"
        )
    return index


def _place(name: str, index: Operand, axis: int, length: int, last: int) -> int:
    """The only index, counted from the front."""
    at = int(values_of(name, index).item())
    if not -length <= at <= last:
        raise IndexError(f"{name}: index {at} is out of bounds for axis {axis} with size {length}")
    return at + length if at < 0 else at


def _destinations(name: str, index: Operand, axis: int, length: int) -> Any:
    """Where the inserted slices end up. Those before the same one keep their order."""
    steps = Steps(name)
    term, lowest = steps.term(index, INT64), 0 if index.dtype.kind == "u" else -length
    outside = steps(u.bitwise_or, steps(u.less, term, lowest), steps(u.greater, term, length))
    if first_fault(steps, [outside]) is not None:
        values = values_of(name, index)
        _place(name, values[(values < -length) | (values > length)][:1], axis, length, length)
    before = evaluated(steps, chosen(is_negative(term), steps(u.add, term, length), term))
    if isinstance(before, np.ndarray):
        return before + before.argsort(stable=True).argsort()
    order, steps = in_order(name, before, 0, positions=True), Steps(name)
    ascending = steps.term(taken(name, before, order))
    scatter(name, before, order, steps.run(steps(u.add, ascending, POSITION)), (0,), 0, distinct=True)
    return before


def _resized(data: Operand, axis: int, added: int, order: str) -> Layout:
    shape = shape_of(data)
    return laid_out(order, (*shape[:axis], shape[axis] + added, *shape[axis + 1 :]), data.dtype)


def _between(gaps: Sequence[range]) -> Iterator[tuple[slice, slice]]:
    """The stretches around ascending gaps: where each lies with them, and where without."""
    start = skipped = 0
    for gap in gaps:
        yield slice(start, gap.start), slice(start - skipped, gap.start - skipped)
        start, skipped = gap.stop, skipped + len(gap)
    yield slice(start, None), slice(start - skipped, None)


def _as_gaps(places: Operand) -> list[range] | None:
    """None unless they are on the host, and few."""
    if not isinstance(places, np.ndarray) or places.size > MOST_GAPS:
        return None
    return [range(at, at + 1) for at in np.unique(places).tolist()]


def _count_distinct(places: NDArray[Any]) -> int:
    """There is at least one. `numpy.unique` hashes integers, which takes many times as long."""
    return 1 + int(np.count_nonzero(np.diff(np.sort(places))))


def _without(name: str, data: Operand, axis: int, order: str, gaps: Sequence[range]) -> Any:
    result = empty_beside(name, _resized(data, axis, -sum(map(len, gaps)), order), [data])
    for wide, narrow in _between(gaps):
        assign(name, sliced(name, result, axis, narrow), sliced(name, data, axis, wide))
    return result


def _fill_around(name: str, result: Operand, data: Operand, axis: int, gaps: Sequence[range]) -> None:
    for wide, narrow in _between(gaps):
        assign(name, sliced(name, result, axis, wide), sliced(name, data, axis, narrow))


def _all_true(name: str, length: int, operands: list[Operand]) -> Any:
    mask = empty_beside(name, Layout.contiguous((length,), BOOL), operands)
    assign(name, mask, True)
    return mask


def _positions(name: str, mask: Operand, count: int | None) -> Any:
    """Of its true elements. It waits only if their count is not known."""
    return marked(name, mask, picked=count).positions()


def _picked(name: str, data: Operand, axis: int, order: str, positions: Operand) -> Any:
    layout = _resized(data, axis, int(positions.size - data.shape[axis]), order)
    result = empty_beside(name, layout, [data, positions])
    return gather(name, data, positions, (axis,), axis, result)
