"""Shapes, and the places of their elements in a buffer."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arrays import Array
from clarray_ops.core.layout import Layout
from clarray_ops.runtime.arrays import view_of

LANES = 16  # of the widest vector


class Placement(NamedTuple):
    """A strided view of a buffer of `nbytes`, which has no byte to spare after it."""

    shape: Shape
    dtype: DType
    strides: Shape
    offset: int
    nbytes: int

    def on_host(self, memory: NDArray[np.uint8]) -> NDArray[Any]:
        return np.ndarray(self.shape, self.dtype, memory, self.offset, self.strides)

    def on_device(self, memory: Array) -> Array:
        view: Array = view_of(memory, Layout(self.shape, self.strides, self.dtype), self.offset)
        return view


@st.composite
def placements(
    draw: st.DrawFn, shape: Shape, dtype: DType, *, packed: int = 0, writable: bool = False, odd: bool = False
) -> Placement:
    """Transposed, stepped, reversed, padded, offset or broadcast. It shrinks to C order.

    The last `packed` axes stay the fastest in memory, and have no gaps, so that a fast variant applies. An
    `odd` view may be misaligned, and have any stride along an axis of length 1.
    """
    rank, itemsize = len(shape), dtype.itemsize
    free = max(rank - packed, 0)
    lead = draw(st.sampled_from([0, 0, 0, 1, 3, LANES])) * itemsize
    if odd and not packed:
        lead += draw(st.sampled_from([0] * 15 + [1]))
    awkward = draw(st.booleans())
    order = [*(draw(st.permutations(range(free))) if awkward else range(free)), *range(free, rank)]
    strides, stride = [0] * rank, itemsize
    for axis in reversed(order):
        if axis < free and awkward:
            stride *= draw(st.sampled_from([1, 1, 2]))
            stride += itemsize * draw(st.sampled_from([0, 0, 1, -stride // itemsize % LANES]))
        signs = [1, 1, 1, -1] + [0] * (axis < free and not writable) if awkward else [1]
        strides[axis] = stride * draw(st.sampled_from(signs))
        if odd and shape[axis] == 1:
            strides[axis] = draw(st.sampled_from([strides[axis], 0, 1, 2**40]))
        stride *= max(shape[axis], 1)

    reaches = [max(n - 1, 0) * step for n, step in zip(shape, strides, strict=True)]
    offset = lead - sum(reach for reach in reaches if reach < 0)
    return Placement(shape, dtype, tuple(strides), offset, lead + sum(map(abs, reaches)) + itemsize)


@functools.lru_cache(maxsize=1024)
def lengths(low: int, high: int) -> st.SearchStrategy[int]:
    """Evenly spread, unlike `integers`, and with multiples of the vector widths made likelier."""
    span, multiples = high + 1 - low, range(low + -low % LANES, high + 1, LANES)
    return st.sampled_from(range(max(span + 6 * len(multiples), 2))).map(
        lambda k: multiples[(k - span) % len(multiples)] if k >= span and multiples else low + k % span
    )


@st.composite
def shapes(
    draw: st.DrawFn, ranks: Sequence[int] = (0, 1, 2, 2, 3, 3, 4, 5), size: int = 3000, shortest: int = 1,
    longest: int = 300,
) -> Shape:  # fmt: skip
    """Of at most `size` elements."""
    shape: list[int] = []
    for remaining in range(draw(st.sampled_from(ranks)), 0, -1):
        room = size // math.prod(max(n, 1) for n in shape)
        shape.append(draw(lengths(shortest, max(1, min(room, longest, 3 * round(room ** (1 / remaining)))))))
    return tuple(draw(st.permutations(shape)))
