"""One array from nested lists of blocks."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import MOST_AXES, Shape, shape_of
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.operands import Operand, operand
from clarray_ops.dispatch.views import viewed
from clarray_ops.hints import Result
from clarray_ops.ops.assignment import assign

NAME = "block"


class _Mosaic(NamedTuple):
    """Shapes and corners have the most axes that there may be, so that ranks need no care."""

    depth: int
    shape: Shape
    pieces: list[tuple[Operand, Shape]]  # each with its first corner


@operation
def block(arrays: Any) -> Result:
    """`numpy.block`. Each block is copied once.

    >>> np.block([[clo.ones((1, 2), int), 7], [8, 9, 0]])
    Array([[1, 1, 7],
           [8, 9, 0]])
    """
    depth, shape, pieces = _mosaic(arrays, MOST_AXES)
    blocks = [x for x, _ in pieces]
    first = MOST_AXES - max(depth, *[x.ndim for x in blocks])
    result = empty_beside(
        NAME, Layout.contiguous(shape[first:], np.result_type(*{x.dtype for x in blocks})), blocks
    )
    for x, corner in pieces:
        box = [slice(at, at + n) for at, n in zip(corner, _padded(x), strict=True)][first:]
        assign(NAME, viewed(NAME, result, operator.itemgetter((*box, ...))), x)
    return result


def _padded(x: Operand) -> Shape:
    return (1,) * (MOST_AXES - x.ndim) + shape_of(x)


def _mosaic(given: Any, room: int) -> _Mosaic:
    """`room` is how many more levels of lists there may be."""
    if isinstance(given, tuple):
        raise TypeError(f"{NAME}: only lists arrange blocks, and a tuple is not taken for an array")
    if not isinstance(given, list):
        x = operand(NAME, given)
        return _Mosaic(0, _padded(x), [(x, (0,) * MOST_AXES)])
    if not given or not room:
        raise ValueError(f"{NAME}: a list is empty, or nested more than {MOST_AXES} deep")
    parts, pieces, end = [_mosaic(x, room - 1) for x in given], [], 0
    first, axis = parts[0], MOST_AXES - 1 - parts[0].depth

    def along(shape: Shape, value: int) -> Shape:
        return (*shape[:axis], value, *shape[axis + 1 :])

    for part in parts:
        if part.depth != first.depth:
            raise ValueError(f"{NAME}: one list holds entries of depth {first.depth} and {part.depth}")
        if along(part.shape, 0) != along(first.shape, 0):
            shapes = " and ".join(str(shape_of(one.pieces[0][0])) for one in (first, part))
            raise ValueError(
                f"{NAME}: what begins with shapes {shapes} does not join on axis {axis - MOST_AXES}"
            )
        pieces += [(x, along(corner, end)) for x, corner in part.pieces]
        end += part.shape[axis]
    return _Mosaic(first.depth + 1, along(first.shape, end), pieces)
