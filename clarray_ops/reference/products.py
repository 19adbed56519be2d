"""Sums of products, by `numpy.matmul`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.products import SUMMED, Product
from clarray_ops.reference.results import cast


def compute(request: Product, a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    shape, dtype, terms = request.shape, request.dtype, a.shape[request.left.index(SUMMED)]
    if 0 in (*shape, terms):
        return np.zeros(shape, dtype)
    left, right = (
        {place: n for place, n in zip(places, x.shape, strict=True) if n > 1 and place != SUMMED}
        for places, x in ((request.left, a), (request.right, b))
    )
    stack = [place for place in left if place in right]
    rows, columns = ([place for place in own if place not in stack] for own in (left, right))

    def matrices(x: NDArray[Any], places: tuple[int, ...], own: list[int]) -> NDArray[Any]:
        axes = [places.index(place) for place in (*stack, *own, SUMMED)]
        ordered = np.moveaxis(cast(x, dtype), axes, range(len(axes)))
        return ordered.reshape(math.prod([shape[place] for place in stack]), -1, terms)

    first, second = matrices(a, request.left, rows), matrices(b, request.right, columns)
    with np.errstate(all="ignore"):
        sums = np.matmul(first.conj() if request.conjugate else first, second.mT)
    order = [*stack, *rows, *columns]
    result: NDArray[Any] = sums.reshape([shape[place] for place in order]).transpose(np.argsort(order))
    result = result.reshape([n if place in order else 1 for place, n in enumerate(shape)])
    return result if result.shape == shape else np.broadcast_to(result, shape).copy()  # for a larger `out`
