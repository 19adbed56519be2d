"""Counting into bins."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.arguments.common import DType, Shape


class Tally(NamedTuple):
    """Its operands are 1-D: the values, then the edges if `compared_as`, then the weights if `weighted`.

    Without edges a value is the number of its bin. Weights are summed with 64 bits a part or more.
    Counts may have bins after the last edge, and two axes: the last operand then has each value's row, or -1.

    A survey's last entry is no count, but the greatest value as an unsigned integer, or for one from 2^31 on,
    any such number. Its counts are undefined unless every value has a bin.
    """

    name: str
    shape: Shape
    dtype: DType
    compared_as: DType | None
    weighted: bool
    surveys: bool = False
