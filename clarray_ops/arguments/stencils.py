"""The request of a filter in which each result is made of a window of the input."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape

BINARY = ("erosion", "dilation")


class Window(NamedTuple):
    """Along one axis, result i is made of `size` inputs from i + start on. `mode` is one of `numpy.pad`'s."""

    size: int = 1
    start: int = 0
    mode: str = "edge"


class Stencil(NamedTuple):
    """Its kinds, with the second operand that they take:

    "weighted"             a sum, with the weights
    "mean"                 of a box along one axis
    "minimum", "maximum"   perhaps with a structure, which the first subtracts and the second adds
    "rank"
    "erosion", "dilation"  of truth values, perhaps with a mask of the elements that may change

    Weights and a structure have the window's axes that are longer than 1. A result is cast as C casts it:
    toward zero, and then wrapped.
    """

    name: str
    shape: Shape
    dtype: DType
    kind: str
    windows: tuple[Window, ...]
    cval: float = 0  # one that the input's dtype holds, but for a sum or a mean
    footprint: bytes | None = None  # packed bits, unless it is the whole window
    flipped: bool = False  # whether the weights or the structure are read backwards along each axis
    exact: bool = False  # whether a sum is known to have no rounding errors
    single: bool = False  # whether the input was made of narrow data, so that float32 will do if need be
    rank: int = 0
    iterations: int = 1

    @property
    def sizes(self) -> Shape:
        return tuple([window.size for window in self.windows])

    @property
    def cells(self) -> NDArray[np.bool_]:
        """The footprint."""
        if self.footprint is None:
            return np.broadcast_to(np.True_, self.sizes)
        bits = np.unpackbits(np.frombuffer(self.footprint, np.uint8), count=math.prod(self.sizes))
        return bits.view(bool).reshape(self.sizes)


def packed(footprint: NDArray[np.bool_]) -> bytes | None:
    return None if footprint.all() else np.packbits(footprint, axis=None).tobytes()


def is_narrow(dtype: DType) -> bool:
    """Whether float32 holds all its values."""
    return bool(np.can_cast(dtype, np.float32))
