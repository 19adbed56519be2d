"""Vectors that a CPU permutes together from a few of the source's, in the terms of kernels/copy/picks.h."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.core.schedule import Macros
from clarray_ops.core.tuning import Tuning
from clarray_ops.primitives.copy.walks import WORD_TYPES
from clarray_ops.primitives.resample.filters import Indices

LANES, ABSENT = 16, 0x80
PICK_COUNTS = (1, 2, 3, 4, 6, 8)  # each is a build


class Picks(NamedTuple):
    each: int  # for one vector
    unit: int  # bytes in a lane
    starts: Indices
    lanes: NDArray[np.uint8]

    def macros(self, tuning: Tuning) -> Macros:
        return {"PICKS": self.each, "UNIT": WORD_TYPES[self.unit], "REGISTER": tuning.register_bytes}


def unit_for(run: int, sources: Indices) -> int:
    """The widest lane in which runs can be moved from these offsets."""
    return 1 if run % 4 or np.any((sources - sources[0]) % 4) else 4


def picks_for(units: Indices, unit: int, most: int, *, within: bool = False) -> Picks | None:
    """For the units at these offsets, which make whole vectors. None if a vector takes more than `most`.

    If they must lie `within` the units' range, no pick reads beyond the last.
    """
    size = LANES * unit
    latest = int(units.max()) - (size - unit) * within
    if latest < units.min():
        return None
    wanted = units.reshape(-1, LANES)
    missing, last = np.ones(wanted.shape, bool), wanted.max(axis=1, keepdims=True)
    starts, lanes = [], []
    for picks in range(1, most + 1):
        start = np.minimum(np.where(missing, wanted, last).min(axis=1, keepdims=True), latest)
        found = missing & (wanted < start + size)
        starts.append(start)
        lanes.append(np.where(found, (wanted - start) // unit, ABSENT).astype(np.uint8))
        missing &= ~found
        if picks in PICK_COUNTS and not missing.any():
            return Picks(picks, unit, np.hstack(starts).ravel(), np.hstack(lanes))
    return None
