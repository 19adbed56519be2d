"""x[index] and x[index] = value."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from types import EllipsisType, NoneType
from typing import Any, NamedTuple

import numpy as np
import pyopencl.array as cla

from clarray_ops.arguments.common import Shape, shape_of
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.device import values_of
from clarray_ops.dispatch.operands import Operand, indexable, is_scalar, operand, writable
from clarray_ops.dispatch.views import as_array, basic_view, element_of, taken_from, viewed
from clarray_ops.errors import REFUSALS, with_name
from clarray_ops.ops.assignment import as_assigned, assign
from clarray_ops.ops.lookups import is_always_inside, is_lookup, looked_up
from clarray_ops.ops.positions import (
    Pick,
    compacts,
    gather,
    index_operand,
    positions_of,
    read_mask,
    scatter,
    selected,
    values_for,
)
from clarray_ops.ops.shapes import flattened
from clarray_ops.runtime.arrays import ArrayBase

NAME = "indexing"
_BASIC = (int, slice, NoneType, EllipsisType)


class Selection(NamedTuple):
    view: Operand  # with the basic entries applied
    picks: list[Pick]  # of its axes; a bool index is still a mask
    place: int  # of the indices' axes in the result

    @property
    def axes(self) -> Shape:
        return tuple([axis for pick in self.picks for axis in pick.axes])

    @property
    def mask(self) -> Operand | None:
        """If that is the only index."""
        is_alone = len(self.picks) == 1 and self.picks[0].indices.dtype.kind == "b"
        return self.picks[0].indices if is_alone else None

    @property
    def leading_mask(self) -> Operand | None:
        """If it needs no positions."""
        mask = self.mask
        leads = self.axes[0] == self.place == 0
        return mask if leads and mask is not None and mask.ndim and compacts(self.view, mask) else None

    def positions(self) -> Any:
        picks = [pick._replace(indices=_as_integers(pick.indices)) for pick in self.picks]
        return picks[0].indices if self.mask is not None else positions_of(NAME, self.view, picks)


def selection(data: Operand, index: Any) -> Selection:
    """What any index selects. A basic one has no picks."""
    entries = _entries(index)
    if all(type(entry) in _BASIC for entry in entries):
        return Selection(_basic(data, entries), [], 0)
    return _advanced(data, entries)


def get_item(a: ArrayBase, index: Any) -> Any:
    try:
        view = basic_view(a, index)
        if view is not None:
            if view.shape or index is ... or (type(index) is tuple and ... in index):
                return view
            return call(_ELEMENT, (view,))
        if isinstance(index, np.integer):
            return get_item(a, int(index))
        if isinstance(index, ArrayBase) and index.dtype.kind == "b" and index.shape and compacts(a, index):
            return read_mask(NAME, operand(NAME, index)).extracted(operand(NAME, a))
        return call(_GET, (a, index))
    except REFUSALS as error:
        raise with_name(NAME, error) from None


def set_item(a: ArrayBase, index: Any, value: Any) -> None:
    """A basic index is not part of the signature, so a new one costs nothing more."""
    try:
        view = basic_view(a, index)
        if (
            isinstance(index, ArrayBase)
            and index.dtype.kind == "b"
            and isinstance(value, int | float | np.number)
        ):
            call(_SET_MASKED, (a, index, value))
        elif view is None or not a._aval or not a._aval.is_distinct:
            _set(a, index, value)
        else:
            call(_SET_ALL, (view, value))
    except REFUSALS as error:
        raise with_name(NAME, error) from None


def _element(view: cla.Array) -> Any:
    element = element_of(NAME, view)
    if is_scalar(element):
        element._is_element = True
    return element


def _set_all(view: cla.Array, value: Any) -> None:
    assign(NAME, writable(NAME, view, "the assignment's destination"), value)


_GET = Operation(NAME, lambda a, index: taken_from(a, _get(a, index)))
_ELEMENT = Operation(NAME, _element)
_SET_ALL = Operation(NAME, _set_all, binds_numbers=True)


def _get(a: cla.Array, index: Any) -> Any:
    data, entries = operand(NAME, a), _entries(index)
    if not all(type(entry) in _BASIC for entry in entries):
        if all(entry is ... for entry in entries[1:2]) and len(entries) < 3 and is_lookup(data, entries[0]):
            return looked_up(NAME, data, entries[0])
        found = _advanced(data, entries)
        if (mask := found.leading_mask) is not None:
            return read_mask(NAME, mask).extracted(found.view)
        scalar = not any(entry is ... for entry in entries)
        pick, *others = found.picks
        is_ready = not others and is_always_inside(pick.indices, pick.choices(found.view))
        positions = pick.indices if is_ready else found.positions()
        return gather(NAME, found.view, positions, found.axes, found.place, scalar=scalar)
    view = _basic(data, entries)
    if ... in entries and is_scalar(view):
        return as_array(NAME, view)
    return view if view.shape or ... in entries else element_of(NAME, view)


def _set(a: cla.Array, index: Any, value: Any) -> None:
    entries = _entries(index)
    target = indexable(NAME, a)
    if all(type(entry) in _BASIC for entry in entries):
        assign(NAME, _basic(target, entries), value)
        return
    found = _advanced(target, entries)
    view, mask = found.view, found.mask
    if mask is not None:
        value = as_assigned(NAME, value, target.dtype)
        if len(entries) == 1 and mask.ndim == target.ndim and value.ndim > 1:
            raise TypeError(
                f"{NAME}: a mask of all axes takes a value of at most one, not of shape {value.shape}"
            )
        if value.size == 1 and mask.size:  # nothing depends on the count, so there is no need to wait for it
            trailing = [None] * (view.ndim - 1 - found.axes[-1])
            assign(NAME, view, value, viewed(NAME, mask, lambda x: x[(..., *trailing)]))
            return
    if (mask := found.leading_mask) is not None:
        picked = read_mask(NAME, mask)
        picked.deposit(view, values_for(NAME, view, value, picked.shape_in(view)))
        return
    scatter(NAME, view, found.positions(), value, found.axes, found.place, distinct=mask is not None)


_SET_MASKED = Operation(NAME, _set, binds_numbers=True)


def _entries(index: Any) -> list[Any]:
    """Each is of a basic type, or an operand of an integer or bool dtype."""
    return [x if type(x) in _BASIC else _entry(x) for x in (index if isinstance(index, tuple) else (index,))]


def _entry(x: Any) -> Any:
    if isinstance(x, ArrayBase) and x._is_scalar and x.dtype.kind in "iu":
        return int(values_of(NAME, x))  # it gives a view, as NumPy's scalar does
    if hasattr(x, "__index__") and not isinstance(x, bool | np.bool_ | np.ndarray | cla.Array):
        return operator.index(x)
    try:
        found = index_operand(NAME, x)
    except TypeError as error:
        raise IndexError(str(error)) from None
    if found.dtype.kind not in "biu":
        raise IndexError(
            f"{NAME}: an index must be an integer, a slice, ..., None, or an array of integers or bools, "
            f"not of dtype {found.dtype}"
        )
    return found


def _basic(data: Operand, entries: Sequence[Any]) -> Any:
    index = tuple(entries) if ... in entries else (*entries, ...)
    view = basic_view(data, index) if isinstance(data, ArrayBase) else None
    return viewed(NAME, data, lambda x: x[index]) if view is None else view


def _advanced(data: Operand, entries: list[Any]) -> Selection:
    used = sum(map(_axes_used, entries))
    if used > data.ndim:
        raise IndexError(f"{NAME}: too many indices: the array has {data.ndim} axes, but {used} were indexed")
    basic: list[Any] = []
    picks, places = [], {}  # by the number of each entry that counts as advanced, its axis in the view
    axis = kept = 0  # in the array and in the view
    for number, entry in enumerate(entries):
        count = data.ndim - used if entry is ... else _axes_used(entry)
        if type(entry) is int or type(entry) not in _BASIC:
            places[number] = kept
        if type(entry) in _BASIC:
            basic.append(entry)
            kept += 1 if entry is None else 0 if type(entry) is int else count
        else:
            _check_mask(entry, shape_of(data)[axis : axis + count], axis)
            basic += [slice(None)] * count or [None]  # a bool scalar adds an axis
            picks.append(Pick(entry, tuple(range(kept, kept + max(count, 1))), axis))
            kept += max(count, 1)
        axis += count
    together = max(places) - min(places) < len(places)
    return Selection(_basic(data, basic), picks, places[min(places)] if together else 0)


def _axes_used(entry: Any) -> int:
    if type(entry) in _BASIC:
        return int(entry is not None and entry is not ...)
    return int(entry.ndim) if entry.dtype.kind == "b" else 1


def _check_mask(entry: Operand, lengths: Shape, axis: int) -> None:
    """As in NumPy, an empty axis of a mask matches any length."""
    if entry.dtype.kind == "b" and any(n not in (0, m) for n, m in zip(entry.shape, lengths, strict=True)):
        raise IndexError(
            f"{NAME}: a boolean index of shape {shape_of(entry)} does not match the lengths {lengths} "
            f"from axis {axis}"
        )


def _as_integers(index: Operand) -> Any:
    return selected(NAME, flattened(NAME, index)) if index.dtype.kind == "b" else index
