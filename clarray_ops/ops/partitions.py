"""Partitions: of long lines around selected pivots, and else by a sort."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.selection import Partitioning
from clarray_ops.arguments.sorting import Sorting
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.operands import Operand
from clarray_ops.primitives.select import Partition
from clarray_ops.primitives.sort import Sort

SHORTEST_PARTITIONED = 2**10
MOST_PIVOTS = 2


def partitioned(request: Sorting, data: Operand, kth: Any, out: Operand | None = None) -> Any:
    """`request` comes from `check_partition`, and `kth` is on the host."""
    length, order = request.shape[request.axis], "like" if out is None and not request.positions else "C"
    if length >= SHORTEST_PARTITIONED and data.size and data.dtype.kind != "c":
        places = np.unique(np.asarray(kth).astype(np.int64) % length)
        if 0 < places.size <= MOST_PIVOTS:
            own = Partitioning(request.name, request.shape, request.dtype, request.axis, request.positions)
            return bind(Partition(own, order), data, places, out=out)
    return bind(Sort(request, order), data, out=out)
