"""Looking up small unsigned integers in a table. It is a formula, so it fuses."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from clarray_ops.arguments.common import MOST_AXES, shape_of
from clarray_ops.arguments.formulas import Special, Term
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.dispatch.config import profile_of, stream_for
from clarray_ops.dispatch.device import checked_value
from clarray_ops.dispatch.operands import Operand, is_on_host, leader
from clarray_ops.dispatch.reductions import total
from clarray_ops.dispatch.views import sliced
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.copies import converted
from clarray_ops.ops.positions import INT32, Pick, gather, out_of_range
from clarray_ops.ops.shapes import flattened, reshape
from clarray_ops.ops.universal import Steps
from clarray_ops.runtime.arrays import stream_of

LONGEST_ROW = 4  # as of a palette; a gather moves a longer row faster


def is_lookup(table: Operand, index: Any) -> bool:
    """Whether `table[index]` is one."""
    is_small = getattr(index, "ndim", 0) and index.dtype.kind == "u" and index.dtype.itemsize <= 2
    if not (is_small and index.size and table.ndim and table.size) or is_on_host(index):
        return False
    return math.prod(table.shape[1:]) <= LONGEST_ROW and index.ndim + table.ndim <= MOST_AXES


def is_always_inside(index: Operand, count: int) -> bool:
    """Whether indices on a device pick one of so many by their dtype alone, and need no check."""
    return index.dtype.kind == "u" and np.iinfo(index.dtype).max < count and not is_on_host(index)


def looked_up(name: str, table: Operand, index: Operand) -> Any:
    """It waits to check the indices only if their dtype has values beyond the table."""
    (count, *row), steps = shape_of(table), Steps(name)
    term = steps.term(reshape(index, (*shape_of(index), *[1] * len(row))), INT32)
    if count <= np.iinfo(index.dtype).max:
        highest = checked_value(name, total(name, "max", index))
        if highest is not None and highest >= count:
            raise out_of_range(name, table, [Pick(index, (0,))])
        term = steps(u.minimum, term, count - 1)  # idle lanes are looked up too
    if row and not _has_fast_lanes(index):
        return gather(name, table, index, (0,), 0)
    if row:
        within = np.arange(math.prod(row), dtype=np.uint8).reshape(row)  # a wider one would cost lanes
        term = steps(u.add, steps(u.multiply, term, within.size), steps.term(within, INT32))
    reachable = sliced(name, table, 0, slice(np.iinfo(index.dtype).max + 1))
    entries = steps.term(flattened(name, converted(name, reachable, None, "C", copy=False)))
    found = Term(Special.LOOKUP, table.dtype, (Term(Special.TABLE, table.dtype, (), entries.value), term))
    return steps.run(found, shape=(*shape_of(index), *row), order="C")


def profile_beside(x: Operand) -> DeviceProfile:
    like = leader("", [x])
    return profile_of(stream_for(None) if like is None else stream_of(like))


def _has_fast_lanes(index: Operand) -> bool:
    """Whether to look up each element of a row. A CPU moves many whole rows three times as fast."""
    profile = profile_beside(index)
    return profile.gpu or index.size <= profile.tuning.always_fused
