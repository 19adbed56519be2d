"""A footprint as lookups of chords whose lengths are powers of two."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Lookups(NamedTuple):
    """Each is a chord of 2^level pixels from (row, x) on. The levels rise."""

    levels: NDArray[np.int64]
    rows: NDArray[np.int64]
    xs: NDArray[np.int64]


def lookups_for(footprint: NDArray[np.bool_], doubling: float, *, overlap: bool = True) -> Lookups:
    """Each level costs as much as `doubling` lookups. With `overlap`, a cell may be in two of them."""
    rows, edges = np.nonzero(np.diff(footprint, axis=1, prepend=False, append=False))
    rows, xs, lengths = rows[::2], edges[::2], edges[1::2] - edges[::2]
    own = np.frexp(lengths)[1].astype(np.int64) - 1

    def cost(top: int) -> float:
        rests = lengths & ((1 << np.minimum(own, top)) - 1)
        extra = np.count_nonzero(rests) if overlap else np.bitwise_count(rests).sum()
        return (
            float((lengths >> np.minimum(own, top)).sum() + extra) + top * doubling if top else lengths.sum()
        )

    levels = np.minimum(own, min(range(own.max(initial=0) + 1), key=cost))
    counts = lengths >> levels
    chord = np.repeat(np.arange(len(xs)), counts)
    steps = np.arange(len(chord)) - np.repeat(np.cumsum(counts) - counts, counts)
    found = [(levels[chord], rows[chord], xs[chord] + (steps << levels[chord]))]
    rests, ends = lengths - (counts << levels), xs + lengths
    if overlap:
        found.append((levels[rests > 0], rows[rests > 0], (ends - (1 << levels))[rests > 0]))
    for level in range(0 if overlap else levels.max(initial=0)):
        has = (rests >> level & 1).astype(bool)
        found.append((np.full(has.sum(), level), rows[has], (ends - (rests & ((2 << level) - 1)))[has]))
    table = np.concatenate(found, axis=1)
    return Lookups(*table[:, np.argsort(table[0], kind="stable")])
