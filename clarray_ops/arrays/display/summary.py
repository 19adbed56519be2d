"""What a card says of all of an array's elements, found on its device."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.formulas import Term, constant
from clarray_ops.arrays.display.readings import INT64, OrderReading, Pick, Reading, by_reading
from clarray_ops.dispatch.reductions import total, total_of
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.rules import chosen
from clarray_ops.runtime.arrays import layout_of

MOST_REREAD = 2**30  # elements of a view that has more of them than its memory does, such as sliding windows


class Summary(NamedTuple):
    """`low` and `high` are the least and the greatest finite value. If there is none, `low` is the higher."""

    low: float
    high: float
    nans: int = 0
    below: int = 0  # how many are -inf
    above: int = 0  # and +inf

    @property
    def has_gaps(self) -> bool:
        return bool(self.nans or self.below or self.above)


def summary_of(array: Any) -> Summary | None:
    """None for a view whose elements overlap so often that reading them could take hours."""
    once = distinct(array)
    first, end = layout_of("card", once).extent
    if once.size > max(MOST_REREAD, (end - first) // once.dtype.itemsize):
        return None
    found, repeats = summary_of_part(array, distinct), int(array.size) // int(once.size)
    return Summary(found.low, found.high, *(count * repeats for count in found[2:]))


def summary_of_part(array: Any, pick: Pick) -> Summary:
    if array.dtype.kind == "f":
        return _of_floats(OrderReading(array, pick))
    if array.dtype.kind == "c":
        return by_reading(array, lambda kind: _of_floats(kind(array, pick)))
    part = pick(array)
    return Summary(*(int(total("card", op, part).item()) for op in ("min", "max")))


def distinct(array: Any) -> Any:
    """With a length of 1 on the axes that are broadcast."""
    return array[tuple([slice(None) if stride else slice(1) for stride in array.strides])]


def _of_floats(reading: Reading) -> Summary:
    steps, key = reading.steps, reading.key
    furthest = math.inf if key.dtype.kind == "f" else np.iinfo(key.dtype).max

    def extreme(op: str, loser: float) -> Any:
        return total_of(steps, chosen(reading.is_finite, key, constant(loser, key.dtype)), op).item()

    def count(condition: Term) -> int:
        return int(total_of(steps, condition.cast(INT64), "sum").item())

    keys = extreme("min", furthest), extreme("max", -furthest)
    low, high = map(reading.number, keys) if keys[0] <= keys[1] else (math.inf, -math.inf)
    is_gap = steps(u.invert, reading.is_finite)
    if not (gaps := count(is_gap)):
        return Summary(low, high)
    if (nans := count(reading.is_nan)) == gaps:
        return Summary(low, high, nans)
    is_infinite = steps(u.bitwise_xor, is_gap, reading.is_nan)
    below = count(steps(u.bitwise_and, is_infinite, steps(u.less, key, constant(0, key.dtype))))
    return Summary(low, high, nans, below, gaps - nans - below)
