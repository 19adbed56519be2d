"""Cutting the x axis into tiles whose inputs fit fast memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from clarray_ops.core.arithmetic import ceil_div, even_share
from clarray_ops.primitives.resample.filters import Indices
from clarray_ops.primitives.resample.passes import Pass

Launcher: TypeAlias = Callable[[], None]


class Tiling(NamedTuple):
    """The x axis, cut into tiles whose inputs fit a line of fast memory."""

    size: int  # outputs in a tile
    starts: Indices  # the first element that each tile reads
    vectors: int  # how many each reads

    @property
    def params(self) -> dict[str, int]:
        return {"tiles": len(self.starts), "tile_size": self.size, "tile_vectors": self.vectors}


def cut_into_tiles(job: Pass, lanes: int, aligned: bool, capacity: int, most_outputs: int) -> Tiling | None:
    """The widest tiles that read at most `capacity` elements, if even one output's inputs fit."""
    assert job.x.taps
    firsts = job.x.taps.starts * job.x.in_stride
    footprint = (job.x.width - 1) * job.x.in_stride + job.channels.size
    size = min(job.x.size, most_outputs)
    while size > 0:
        size = even_share(job.x.size, size)
        cuts = np.arange(0, job.x.size, size)
        starts = np.minimum.reduceat(firsts, cuts)
        if aligned:
            starts -= starts % lanes
        vectors = ceil_div(int((np.maximum.reduceat(firsts, cuts) - starts).max()) + footprint, lanes)
        if vectors * lanes <= capacity:
            return Tiling(size, starts, vectors)
        size = min(size - 1, max(1, size * capacity // (vectors * lanes)))
    return None
