"""Counting into bins."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.bins import Tally


def compute(request: Tally, values: NDArray[Any], *others: NDArray[Any]) -> NDArray[Any]:
    bins = request.shape[-1]
    numbers = values.astype(np.intp if request.compared_as is None else request.compared_as)
    if request.compared_as is not None:
        edges = others[0].astype(request.compared_as)
        numbers, bins = (
            np.searchsorted(edges, numbers, "right") - 1 - np.isin(numbers, edges[-1:]),
            edges.size - 1,
        )
    places = [others[-1], numbers] if request.shape[1:] else [numbers]
    inside = (places[0] >= 0) & (numbers >= 0) & (numbers < bins)
    totals = np.zeros(request.shape, np.promote_types(request.dtype, np.uint32))
    with np.errstate(all="ignore"):
        terms = others[-1][inside].astype(totals.dtype) if request.weighted else 1
        np.add.at(totals, tuple([x[inside] for x in places]), terms)
        if request.surveys:
            totals[-1] = min(numbers.view(np.uintp).max(initial=0), 2**32 - 1)
        return totals.astype(request.dtype, copy=False)
