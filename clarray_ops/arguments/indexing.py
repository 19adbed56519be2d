"""Indexing by arrays, once the indices have been joined into one array of positions."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.arguments.common import DType, Shape


class Indexed(NamedTuple):
    """Positions count the elements of the `axes` of the sparse array, in C order.

    The dense array has the other axes, with those of the positions inserted at `place`. A gather's operands
    are the sparse array and the positions. A scatter also has values, which broadcast to the dense shape.
    """

    name: str
    shape: Shape
    dtype: DType
    axes: Shape
    place: int
    repeats: bool = False  # whether a scatter may write different values to one position


def dense_shape(sparse: Shape, positions: Shape, axes: Shape, place: int) -> Shape:
    others = [n for axis, n in enumerate(sparse) if axis not in axes]
    return (*others[:place], *positions, *others[place:])
