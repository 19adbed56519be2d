"""Folding values into running results by a ufunc: those of equal indices, or the segments of an axis."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.formulas import Term
from clarray_ops.arguments.reductions import Reduction

# Up to so many values are taken in order even where the order is free.
LONGEST_ORDERED_RUN = 4096  # of one index: these give NumPy's bits
LONGEST_ORDERED_SEGMENT = 32  # after its first: a plain sum of these is as accurate as a reduction's chunk


class Fold(NamedTuple):
    """How a running result takes in one more value."""

    function: np.ufunc
    step: Term  # of the running result, which is input 0 and has its dtype, and of the value, input 1
    total: Reduction | None = None  # of many values at once, if their order matters only to the rounding
    is_guarded: bool = False  # whether that total holds only if the running result's dtype holds it


class Updates(NamedTuple):
    """`ufunc.at`. Its operands are those of a scatter (see `Indexed`), without values for a unary ufunc.

    A position of -1 stands for no update.
    """

    name: str
    shape: Shape
    dtype: DType
    axes: Shape
    place: int
    fold: Fold
    repeats: bool  # whether two positions may be equal


class Segments(NamedTuple):
    """`ufunc.reduceat`. Its operands are the array, and the starts along the axis as contiguous int64."""

    name: str
    shape: Shape
    dtype: DType
    axis: int
    fold: Fold
    has_long: bool  # whether one may have more than LONGEST_ORDERED_SEGMENT values after its first
