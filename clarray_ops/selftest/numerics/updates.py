"""The tour's stops in `ufunc.at` and `ufunc.reduceat`."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.selftest.stops import Stop, cpu, gpu


def summed(x: Any) -> Any:
    """Nearly all into one element, so that its run goes through the tree."""
    y = x[:40].copy()
    np.add.at(y, np.maximum(np.arange(len(x))[::-1] - (len(x) - 40), 0), x)
    return y


def rows_subtracted(x: Any) -> Any:
    y = x.copy()
    np.subtract.at(y, np.arange(len(x)) ** 2 % 5, x)
    return y


def negated(x: Any) -> Any:
    """Along two axes that are not one in memory."""
    y, steps = x.copy(), np.arange(50)
    np.negative.at(y[:, 1:], (steps % 3, steps**2 % 4))
    return y


def segment_sums(x: Any) -> Any:
    return np.add.reduceat(x, [3, 5, 5, 900, 1], dtype=x.dtype)


def segment_remainders(x: Any) -> Any:
    return np.fmod.reduceat(x * 37 + 5, [0, 2, 1], axis=1)


STOPS: list[Stop] = [
    gpu("sorted updates", "runs", "f4", (4200,), summed),
    gpu("sorted updates", "runs", "i4", (3, 6), negated, wide=True),
    gpu("updates in order", "in order", "i4", (3, 6), negated, wide=True),
    cpu("updates in order", "in order", "f4", (9, 37), rows_subtracted),
    gpu("segments", None, "f4", (2200,), segment_sums),
    cpu("segments", None, "i4", (1100, 2), segment_sums, wide=True),
    gpu("segments in order", None, "i4", (3, 40), segment_remainders),
]
