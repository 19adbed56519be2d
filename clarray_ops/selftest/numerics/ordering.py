"""The stops of order statistics."""

from __future__ import annotations

from typing import Any

import numpy as np

import clarray_ops as clo
from clarray_ops.ops.quantiles import median, nanmedian, quantile
from clarray_ops.ops.sorting import argpartition, partition
from clarray_ops.selftest.calls import Function
from clarray_ops.selftest.stops import Stop, both


def medians_with_gaps(x: Any) -> Any:
    return nanmedian(clo.where(clo.equal(x, 5), np.nan, clo.subtract(x, 3)), 0)


def quartiles(x: Any) -> Any:
    return quantile(x, [0.25, 0.75], 1, method="lower")


def spread(x: Any) -> Any:
    """With hundreds of values, of both signs."""
    return clo.multiply(clo.subtract(x, 3), np.arange(x.shape[-1]).astype(x.dtype))


def partition_at(*kth: int, positions: bool) -> Function:
    return lambda x: (argpartition if positions else partition)(spread(x), kth)


STOPS: list[Stop] = [
    *both("medians of short lines", None, "f4", (6, 2, 37), medians_with_gaps),
    *both("quartiles of short lines", None, "i8", (37, 11), quartiles, wide=True),
    *both("quartiles of truths", None, "?", (37, 5), quartiles),
    *both("medians of long lines", None, "f4", (601, 2), medians_with_gaps, small=True),
    *both(
        "quartiles of long lines", None, "i8", (2, 701), lambda x: quartiles(spread(x)), small=True, wide=True
    ),
    *both("median of a sampled line", None, "f4", (65_601,), lambda x: median(spread(x))),
    *both("medians of long lines of halves", None, "f2", (3, 201), lambda x: median(spread(x), 1)),
    *both("quartiles of many truths", None, "?", (3, 201), quartiles, wide=True),
    *both("partition", None, "f4", (2, 1101), partition_at(500, positions=False), small=True),
    *both("positions of a partition", None, "u1", (1101,), partition_at(9, -9, positions=True), wide=True),
]
