"""The request of a spline interpolation at the points of an affine map, or of a list."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape

# For each of SciPy's modes, the `numpy.pad` mode of what the taps around a point see. "constant" and "wrap"
# first deal with a point that lies beyond the first or the last element.
TAP_MODES = {
    "constant": "reflect", "grid-constant": "constant", "nearest": "edge", "wrap": "reflect",
    "grid-wrap": "wrap", "mirror": "reflect", "reflect": "symmetric", "grid-mirror": "symmetric",
}  # fmt: skip
# A bool result is truncated, after a factor that takes a 1 with the spline's rounding errors back to 1.
NEARLY_ONE = 1 + 2.0**-16


class Warp(NamedTuple):
    """Its operands are the spline's coefficients, and either coordinates or a matrix and offsets.

    The matrix may be only its diagonal, or homogeneous and given twice. An integer result is rounded half
    away from zero, and saturates.
    """

    name: str
    shape: Shape
    dtype: DType
    axes: Shape  # that the spline runs along. If the input has others, the result has them in their places.
    order: int
    mode: str
    cval: float
    margin: int = 0  # that has been added around the input, and is added to each coordinate
    centred: bool = False  # whether the map takes each index plus one half
    first: Shape = ()  # if this is part of a result, the index of its first element ...
    starts: Shape = ()  # ... and the coordinates of the first element of its input

    def columns(self, rank: int) -> Shape:
        """The axes of the result that the map takes, for an input of that rank."""
        return self.axes if len(self.axes) < rank else tuple(range(len(self.shape)))


def affine_map(rank: int, matrix: NDArray[Any], offsets: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """A full matrix with that many rows, and as many offsets, from any form of those operands."""
    if offsets.ndim == 2:
        return matrix[:rank, :rank], matrix[:rank, rank]
    return np.diag(matrix) if matrix.ndim == 1 else matrix, np.broadcast_to(offsets, rank)
