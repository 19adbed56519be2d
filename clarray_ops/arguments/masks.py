"""Selection by a mask, which is read once, into a ledger."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, Shape

ENTRY = np.dtype(np.uint32)

# The host downloads a count for each piece, so there are few, but enough to keep any device busy.
MOST_PIECES = SHORTEST_PIECE = 4096


class Ledger(NamedTuple):
    """The entries of one: how many elements each piece of the mask picks, then a bit for each element.

    Both parts are padded with zeros to 64 bits.
    """

    size: int  # of the mask

    @property
    def piece_size(self) -> int:
        return SHORTEST_PIECE * max(1, -(-self.size // (MOST_PIECES * SHORTEST_PIECE)))

    @property
    def pieces(self) -> int:
        return -(-self.size // self.piece_size)

    @property
    def counts(self) -> int:
        return self.pieces + self.pieces % 2

    @property
    def entries(self) -> int:
        return self.counts + 2 * -(-self.size // 64)


class Masked(NamedTuple):
    """The mask covers the first axes of a sparse array. The dense array has one axis in their place."""

    name: str
    shape: Shape
    dtype: DType
    mask: Shape
    axis: int | None = None  # of the mask, where only that coordinate is wanted

    @property
    def ledger(self) -> Ledger:
        return Ledger(math.prod(self.mask))
