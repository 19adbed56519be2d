"""The distinct elements among integers that lie close together, from a table of their range."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.arguments.sorting import UNMARKED, Marking
from clarray_ops.core.arithmetic import power_of_two_above
from clarray_ops.core.elements import BOOL, bits_of
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.device import values_of
from clarray_ops.dispatch.operands import Operand
from clarray_ops.dispatch.reductions import positions_of_nonzero, scan, total
from clarray_ops.dispatch.views import sliced
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.copies import converted
from clarray_ops.ops.counting import tally
from clarray_ops.ops.positions import INT32, INT64, taken
from clarray_ops.primitives.sort import Mark

SHORTEST_TABULATED = 2**15  # a shorter line is sorted in less time than it takes to wait for its range
ELEMENTS_PER_ENTRY = 4  # at least, so that the table stays far smaller than the line
FEWEST_ENTRIES = 256
UINT32 = np.dtype(np.uint32)


def from_table(name: str, flat: Operand, index: bool, inverse: bool, counts: bool) -> list[Any] | None:
    """The results of `unique`, or None if the line is better sorted. It waits for the range."""
    dtype, size = flat.dtype, int(flat.size)
    if (
        dtype.kind not in "biu"
        or not isinstance(flat, cla.Array)
        or not SHORTEST_TABULATED <= size < UNMARKED
    ):
        return None
    low, high = map(int, values_of(name, call(_EXTREMES, (name, flat))))
    if (high - low) * ELEMENTS_PER_ENTRY > size:
        return None
    # Counting from 0 spares a pass, and a power of two of entries makes few plans.
    is_near_zero = dtype.kind != "b" and low >= 0 and high * ELEMENTS_PER_ENTRY <= size
    low, offsets = 0 if is_near_zero else low, flat
    if not is_near_zero or (inverse and dtype not in (INT32, INT64)):
        offsets = u.subtract(flat, np.array(low, dtype)[()], dtype=INT32, casting="unsafe")
    entries = max(power_of_two_above(high - low + 1), FEWEST_ENTRIES)

    firsts = call(_MARKED, (name, offsets, entries, True)) if index else None
    tallies = tally(name, offsets, entries) if counts else None
    if tallies is not None:
        occurs = u.not_equal(tallies, 0)
    else:
        occurs = (
            call(_MARKED, (name, offsets, entries, False)) if firsts is None else u.less(firsts, UNMARKED)
        )
    found = positions_of_nonzero(name, occurs)
    values = u.add(found, np.array(low, dtype)[()], dtype=bits_of(dtype), casting="unsafe") if low else found
    results = [converted(name, values, dtype, "C", copy=False)]
    if firsts is not None:
        results.append(converted(name, taken(name, firsts, found), INT64, "C"))
    if inverse:
        results.append(taken(name, u.subtract(scan(name, "sum", occurs, 0, INT64, None), 1), offsets))
    return results if tallies is None else [*results, taken(name, tallies, found)]


def _extremes(name: str, flat: Operand) -> Any:
    """In one array, so that one download brings both."""
    both = empty_beside(name, Layout.contiguous((2,), flat.dtype), [flat])
    for k, op in enumerate(("min", "max")):
        total(name, op, flat, out=sliced(name, both, 0, slice(k, k + 1)), keepdims=True)
    return both


def _marked(name: str, offsets: Operand, entries: int, positions: bool) -> Any:
    return bind(Mark(Marking(name, (entries,), UINT32 if positions else BOOL, positions)), offsets)


_EXTREMES, _MARKED = Operation("extremes", _extremes), Operation("marks", _marked)
