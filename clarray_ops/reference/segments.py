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
    with np.errstate(all="ignore"):
        return request.fold.function.reduceat(cast(data, request.dtype), starts, request.axis, request.dtype)
