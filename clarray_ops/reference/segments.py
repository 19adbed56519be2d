"""Updates at indices and reductions of segments, by NumPy's own ufuncs."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.indexing import Indexed, dense_shape
from clarray_ops.arguments.segments import Segments, Updates
from clarray_ops.reference.indexing import in_front
from clarray_ops.reference.results import cast


def update(request: Updates, target: NDArray[Any], positions: NDArray[Any], *values: NDArray[Any]) -> None:
    """In place."""
    name, shape, dtype, axes, place = request[:5]
    used, dense = positions >= 0, dense_shape(shape, positions.shape, axes, place)
    listed = range(place, place + positions.ndim)
    rows = [np.moveaxis(np.broadcast_to(x, dense), listed, range(len(listed)))[used] for x in values]
    front, index = in_front(Indexed(name, shape, dtype, axes, place), target, positions[used])
    with np.errstate(all="ignore"):
        request.fold.function.at(front, index, *rows)


def reduce_segments(request: Segments, data: NDArray[Any], starts: NDArray[Any]) -> NDArray[Any]:
    function, axis, data = request.fold.function, request.axis, cast(data, request.dtype)
    with np.errstate(all="ignore"):
        if function not in (np.power, np.arctan2):
            return function.reduceat(data, starts, axis, request.dtype)
        # With AVX-512, NumPy's reductions by these two skip all but the first and the last value.
        result, (counts, places) = data.take(starts, axis), later_values(starts, data.shape[axis])
        owners: Any = (*[slice(None)] * axis, np.arange(starts.size).repeat(counts))
        function.at(result, owners, data.take(places, axis))
    return result


def later_values(starts: NDArray[Any], length: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """How many values each segment has after its first, and where all those are."""
    counts = np.maximum(np.diff(starts, append=length) - 1, 0)
    return counts, np.arange(counts.sum()) + np.repeat(starts + 1 - np.cumsum(counts) + counts, counts)
