"""The memory order of a new array, by NumPy's rules, and the strides of a reshaped view."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.core.layout import Layout, packed_strides


def axes_by_stride(layout: Layout) -> list[int]:
    """Slowest first."""
    axes = list(range(len(layout.shape)))
    if layout.packed:
        return axes if layout.c_contiguous else axes[::-1]
    return sorted(axes, key=lambda axis: -abs(layout.strides[axis]))


@functools.lru_cache(maxsize=1024)
def laid_out(order: str, shape: Shape, dtype: DType, inputs: tuple[Layout, ...] = ()) -> Layout:
    """A packed layout. `order` is one of NumPy's, as a ufunc reads it, or "like": "K" as a copy reads it."""
    axes = list(range(len(shape)))
    if order == "A" and all(x.transposed.c_contiguous for x in inputs):
        order = "C" if all(x.c_contiguous for x in inputs) else "F"
    if order == "F":
        axes.reverse()
    elif order == "K":
        axes = agreed_axes(shape, inputs)
    elif order == "like" and len(inputs[0].shape) == len(shape):
        axes = axes_by_stride(inputs[0])
    strides = dict(zip(axes, packed_strides([shape[axis] for axis in axes], dtype.itemsize), strict=True))
    return Layout(shape, tuple([strides[axis] for axis in sorted(axes)]), dtype)


def agreed_axes(shape: Shape, inputs: Sequence[Layout]) -> list[int]:
    """Slowest first. An axis overtakes a later one only if every operand that moves along both says so."""
    operands = [x.broadcast_to(shape).strides for x in inputs]
    axes: list[int] = []
    for axis in reversed(range(len(shape))):
        place = 0
        for k, other in enumerate(axes):
            votes = [abs(s[axis]) < abs(s[other]) for s in operands if s[axis] and s[other]]
            if not all(votes):
                break
            place = k + 1 if votes else place
        axes.insert(place, axis)
    return axes


def reshaped_strides(layout: Layout, shape: Shape) -> Shape | None:
    """The strides that read the same elements in C order under a new shape, if there are any."""
    if layout.c_contiguous:
        return packed_strides(shape, layout.dtype.itemsize)
    old = [(n, stride) for n, stride in zip(layout.shape, layout.strides, strict=True) if n > 1]
    strides = []
    left, stride = 1, layout.dtype.itemsize  # a stretch of equally spaced elements that is not used up yet
    for n in reversed(shape):
        while left % n:
            size, step = old.pop()
            if left > 1 and step != left * stride:
                return None
            left, stride = left * size, step if left == 1 else stride
        strides.append(stride)
        left, stride = left // n, stride * n
    return tuple(reversed(strides))
