"""The stops of order statistics."""

from __future__ import annotations

from typing import Any

import numpy as np

import clarray_ops as clo
from clarray_ops.ops.quantiles import nanmedian, quantile
from clarray_ops.selftest.stops import Stop, both


def medians_with_gaps(x: Any) -> Any:
    return nanmedian(clo.where(clo.equal(x, 5), np.nan, clo.subtract(x, 3)), 0)


def quartiles(x: Any) -> Any:
    return quantile(x, [0.25, 0.75], 1, method="lower")


STOPS: list[Stop] = [
    *both("medians of short lines", None, "f4", (6, 2, 37), medians_with_gaps),
    *both("quartiles of short lines", None, "i8", (37, 11), quartiles, wide=True),
    *both("quartiles of truths", None, "?", (37, 5), quartiles),
]
