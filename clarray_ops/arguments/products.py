"""The arguments of the matrix products, each of which is a sum over one axis of two operands."""

from __future__ import annotations

from typing import Any, NamedTuple

from clarray_ops.arguments.common import (
    MOST_AXES,
    DType,
    Shape,
    axes_of,
    broadcast_shape,
    broadcasts_to,
    integer,
)
from clarray_ops.errors import shown

SUMMED = -1


class Product(NamedTuple):
    """`left` and `right` give for each axis of that operand the result's axis, or SUMMED.

    The operands are cast to the result's dtype, and broadcast along the axes that they lack or have as 1.
    """

    name: str
    shape: Shape
    dtype: DType
    left: Shape
    right: Shape
    conjugate: bool = False  # of the left operand


def stacked(
    name: str, a: Shape, b: Shape, dtype: DType, summed: tuple[int, int], own: tuple[int, int], *,
    conjugate: bool = False,
) -> Product:  # fmt: skip
    """`summed` is that axis of each operand. Of the others the last `own` stay, and the rest broadcast."""
    if a[summed[0]] != b[summed[1]]:
        raise ValueError(
            f"{name}: shapes {a} and {b} do not fit: axis {summed[0]} of the first has length "
            f"{a[summed[0]]}, but axis {summed[1]} of the second has length {b[summed[1]]}"
        )
    rests = [shape[:axis] + shape[axis + 1 :] for shape, axis in zip((a, b), summed, strict=True)]
    stacks = [rest[: len(rest) - count] for rest, count in zip(rests, own, strict=True)]
    try:
        shape = broadcast_shape(name, tuple(stacks))
    except ValueError:
        raise ValueError(
            f"{name}: shapes {a} and {b} do not fit: {stacks[0]} and {stacks[1]} do not broadcast"
        ) from None
    rank, places = len(shape), []
    for rest, stack, axis in zip(rests, stacks, summed, strict=True):
        axes = [*range(rank - len(stack), rank), *range(len(shape), len(shape) + len(rest) - len(stack))]
        places.append((*axes[:axis], SUMMED, *axes[axis:]))
        shape += rest[len(stack) :]
    if len(shape) > MOST_AXES:
        raise ValueError(
            f"{name}: the result would have {len(shape)} axes, but an array has at most {MOST_AXES}"
        )
    return Product(name, shape, dtype, places[0], places[1], conjugate and dtype.kind == "c")


def stretched(request: Product, out: Shape, own: int) -> Product:
    """With that shape if the stack, which is all but the last `own` axes, broadcasts to it."""
    extra, stack = len(out) - len(request.shape), len(request.shape) - own
    if not broadcasts_to(request.shape, out) or request.shape[stack:] != out[extra + stack :]:
        return request
    left, right = (
        tuple([x if x == SUMMED else x + extra for x in places]) for places in (request.left, request.right)
    )
    return request._replace(shape=out, left=left, right=right)


def check_axes(name: str, a: Shape, b: Shape) -> None:
    if not (a and b):
        raise ValueError(
            f"{name}: each operand needs an axis, but they have shapes {a} and {b}; use * to scale"
        )


def summed_axes(name: str, a: Shape, b: Shape, axes: Any) -> tuple[Shape, Shape]:
    """Those of `tensordot`, in pairs."""
    if isinstance(axes, tuple | list | range) or getattr(axes, "shape", None):
        if len(axes) != 2:
            raise ValueError(f"{name}: axes must be a count, or a pair of sequences, not {shown(axes)}")
        first, second = axes
    else:
        count = max(integer(name, "axes", axes), 0)
        first, second = range(-count, 0), range(count)
    left, right = axes_of(name, "axes", first, len(a)), axes_of(name, "axes", second, len(b))
    if [a[axis] for axis in left] != [b[axis] for axis in right]:
        raise ValueError(f"{name}: axes {left} of shape {a} do not match axes {right} of shape {b}")
    return left, right
