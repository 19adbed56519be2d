"""The distinct elements among integers that lie close together, from a table of their range."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.arguments.formulas import input_term
from clarray_ops.arguments.sorting import UNMARKED, Marking
from clarray_ops.core.arithmetic import power_of_two_above
from clarray_ops.core.elements import BOOL, bits_of
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.device import read_item, values_of
from clarray_ops.dispatch.masks import marked
from clarray_ops.dispatch.operands import Operand
from clarray_ops.dispatch.reductions import scan, total
from clarray_ops.dispatch.views import sliced
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.copies import converted
from clarray_ops.ops.counting import tally
from clarray_ops.ops.positions import INT32, INT64, taken
from clarray_ops.primitives.sort import MarkValues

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
    low, high = _bounds(name, flat)
    if (high - low) * ELEMENTS_PER_ENTRY > size:
        return None
    offsets = flat
    if low or dtype.kind == "b" or (inverse and dtype not in (INT32, INT64)):
        offsets = u.subtract(flat, np.array(low, dtype)[()], dtype=INT32, casting="unsafe")
    entries = max(power_of_two_above(high - low + 1), FEWEST_ENTRIES)  # which makes few plans

    firsts = call(_MARKED, (name, offsets, entries, True)) if index else None
    tallies = tally(name, offsets, entries) if counts else None
    if tallies is not None:
        occurs = u.not_equal(tallies, 0)
    else:
        occurs = (
            call(_MARKED, (name, offsets, entries, False)) if firsts is None else u.less(firsts, UNMARKED)
        )
    found = marked(name, occurs)
    values = found.positions()
    if low:
        values = u.add(values, np.array(low, dtype)[()], dtype=bits_of(dtype), casting="unsafe")
    results = [converted(name, values, dtype, "C", copy=False)]
    if firsts is not None:
        results.append(converted(name, found.extracted(firsts), INT64, "C"))
    if inverse:
        results.append(taken(name, u.subtract(scan(name, "sum", occurs, 0, INT64, None), 1), offsets))
    return results if tallies is None else [*results, found.extracted(tallies)]


def _bounds(name: str, flat: Operand) -> tuple[int, int]:
    """From 0 where the table is small even so, which spares two readings of the line."""
    dtype, most = flat.dtype, int(flat.size) // ELEMENTS_PER_ENTRY
    highest = 1 if dtype.kind == "b" else int(np.iinfo(dtype).max)
    if dtype.kind != "i" and highest <= most:
        return 0, highest
    greatest = _value(name, call(_GREATEST, (name, flat)))
    if greatest <= highest:
        return 0 if greatest <= most else _value(name, call(_LEAST, (name, flat))), greatest
    low, high = values_of(name, call(_EXTREMES, (name, flat))).tolist()
    return low, high


def _value(name: str, result: Any) -> int:
    return int(read_item(name, result) if isinstance(result, cla.Array) else values_of(name, result))


def _greatest(name: str, flat: Operand) -> Any:
    """As an unsigned integer, so that a negative value wins."""
    unsigned = input_term(0, flat.dtype).cast(bits_of(flat.dtype))
    return total(name, "max", flat, before=unsigned if flat.dtype.kind == "i" else None)


def _extremes(name: str, flat: Operand) -> Any:
    """In one array, so that one download brings both."""
    both = empty_beside(name, Layout.contiguous((2,), flat.dtype), [flat])
    for k, op in enumerate(("min", "max")):
        total(name, op, flat, out=sliced(name, both, 0, slice(k, k + 1)), keepdims=True)
    return both


def _marked(name: str, offsets: Operand, entries: int, positions: bool) -> Any:
    return bind(MarkValues(Marking(name, (entries,), UINT32 if positions else BOOL, positions)), offsets)


_GREATEST, _LEAST = Operation("max", _greatest), Operation("min", lambda name, x: total(name, "min", x))
_EXTREMES, _MARKED = Operation("extremes", _extremes), Operation("marks", _marked)
