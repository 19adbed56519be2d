"""Counting into bins."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.bins import Tally


def compute(request: Tally, values: NDArray[Any], *others: NDArray[Any]) -> NDArray[Any]:
    (bins,) = request.shape
    numbers = values.astype(np.intp if request.compared_as is None else request.compared_as)
    if request.compared_as is not None:
        edges = others[0].astype(request.compared_as)
        numbers = np.searchsorted(edges, numbers, "right") - 1 - np.isin(numbers, edges[-1:])
    inside = (numbers >= 0) & (numbers < bins)
    totals = np.zeros(bins, request.dtype)
    with np.errstate(all="ignore"):
        np.add.at(
            totals, numbers[inside], others[-1][inside].astype(request.dtype) if request.weighted else 1
        )
    return totals
