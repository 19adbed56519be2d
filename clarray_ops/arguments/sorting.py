"""The arguments of sorting, selecting and searching. NaN comes last, in either direction."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, Shape, Shaped, axis_of, choice, flag, integer, shape_of
from clarray_ops.errors import shown

INDEX = np.dtype(np.intp)
UNMARKED = 2**32 - 1  # the first position of what does not occur
LONGEST_PICKED = 128  # of a line that a Picking takes


class Sorting(NamedTuple):
    """A stable sort. A result that is shorter along the axis than its operand has the first few."""

    name: str
    shape: Shape
    dtype: DType
    axis: int
    descending: bool
    positions: bool  # whether it gives where each element was


class Picking(NamedTuple):
    """A few elements of each line along the last axis, by their places in its order.

    Its operands are the lines, which are real, short and not empty, and a uint8 table of places. That has a
    row for each item along the result's first axis, and a column for each count of a line's numbers, from 0.
    The sign of a zero that ties with the other, and the bits of a NaN, are left open.
    """

    name: str
    shape: Shape
    dtype: DType


class Search(NamedTuple):
    """Its operands are 1-D and of one dtype: the sorted elements, and the values to look for."""

    name: str
    shape: Shape
    dtype: DType
    finds: str  # "left" or "right" for the place to insert at; "members" for whether an equal element exists


class Marking(NamedTuple):
    """Which of the first few integers from 0 are in a line, which has no others and is not empty."""

    name: str
    shape: Shape
    dtype: DType
    positions: bool  # whether it gives where each is first, as a uint32


class TopK(NamedTuple):
    values: Any
    indices: Any


def is_mixed_sign(one: DType, other: DType) -> bool:
    """Whether they are uint64 and a signed dtype, which NumPy compares as float64."""
    return {one.kind, other.kind} == {"i", "u"} and np.result_type(one, other).kind == "f"


def check_sort(
    name: str, a: Shaped, axis: Any, kind: Any, order: Any, stable: Any, descending: Any, *, positions: bool
) -> Sorting:
    """Every sort is stable, so `kind` and `stable` are only checked."""
    if order is not None:
        raise ValueError(f"{name}: order={shown(order)} names fields, but {a.dtype} has none")
    if not isinstance(kind, str | bytes | None):
        raise TypeError(f"{name}: kind must be a string such as 'stable', not {shown(kind)}")
    np.empty(0).sort(kind=kind, stable=None if stable is None else flag(name, "stable", stable))  # type: ignore[arg-type]
    shape, down = shape_of(a), descending is not None and flag(name, "descending", descending)
    return Sorting(
        name, shape, INDEX if positions else a.dtype, axis_of(name, axis, len(shape)), down, positions
    )


def check_partition(
    name: str, a: Shaped, kth: Any, axis: Any, kind: Any, order: Any, *, positions: bool
) -> Sorting:
    """The sort that would do. It partitions at every place, so `kth` and `kind` are only checked."""
    request = check_sort(name, a, axis, None, order, None, False, positions=positions)
    np.empty(0).partition(kth, kind=kind)  # which checks all but the bounds
    places, length = np.asarray(kth).ravel(), request.shape[request.axis]
    outside = places[(places < -length) | (places >= length)]
    if outside.size and 0 not in request.shape:
        raise ValueError(
            f"{name}: kth={outside[0]} is out of bounds for axis {request.axis} of length {length}"
        )
    return request


def check_top_k(a: Shaped, k: Any, axis: Any, mode: Any, in_order: Any) -> Sorting:
    name, shape = "top_k", shape_of(a)
    count, axis = integer(name, "k", k), axis_of(name, axis, len(shape))
    largest = choice(name, "mode", mode, ("largest", "smallest")) == "largest"
    flag(name, "sorted", in_order)
    if not 0 <= count <= shape[axis]:
        raise ValueError(f"{name}: k={count} must be from 0 to {shape[axis]}, the length of axis {axis}")
    return Sorting(name, (*shape[:axis], count, *shape[axis + 1 :]), INDEX, axis, largest, True)
