"""The requests that find places in a line's order without sorting it."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.arguments.common import DType, Shape


class Selecting(NamedTuple):
    """A few elements of each line along the last axis, by their places in its order, in which NaN is last.

    Its operands are the lines, which are real and not empty, and int64 places within them, which broadcast to
    the result. That has a first axis for the places, and then the lines' other axes. The sign of a zero that
    ties with the other, and the bits of a NaN, are left open.
    """

    name: str
    shape: Shape
    dtype: DType
    spoils: bool  # whether a line with a NaN gives NaN at every place


class Partitioning(NamedTuple):
    """Each line along the axis, with the elements at one or two places as a sort would have them.

    Its operands are the array, which is real, and those places as rising int64. The elements that are below,
    equal to, between and above those keep their order.
    """

    name: str
    shape: Shape
    dtype: DType
    axis: int
    positions: bool  # whether it gives where each element was
