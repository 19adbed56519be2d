"""Gather and scatter by NumPy's own indexing."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.indexing import Indexed, dense_shape


def gather(request: Indexed, sparse: NDArray[Any], positions: NDArray[Any]) -> NDArray[Any]:
    front, index = in_front(request, sparse, positions)
    picked = front[index].reshape(positions.shape + front.shape[len(index) :])
    rank = positions.ndim
    return np.array(np.moveaxis(picked, range(rank), range(request.place, request.place + rank)), order="C")


def scatter(
    request: Indexed, sparse: NDArray[Any], positions: NDArray[Any], values: NDArray[Any]
) -> NDArray[Any]:
    result, rank = sparse.copy(), positions.ndim
    dense = np.broadcast_to(values, dense_shape(sparse.shape, positions.shape, request.axes, request.place))
    dense = np.moveaxis(dense, range(request.place, request.place + rank), range(rank))
    front, index = in_front(request, result, positions)
    front[index] = dense.reshape(positions.size, *dense.shape[rank:])
    return result


def in_front(request: Indexed, sparse: NDArray[Any], positions: NDArray[Any]) -> tuple[NDArray[Any], Any]:
    """The array with its indexed axes first, and a flat index for each of them.

    Those of length 1 are left out, since NumPy takes at most 63 index arrays.
    """
    front = np.moveaxis(sparse, request.axes, range(len(request.axes)))
    lengths = [n for n in front.shape[: len(request.axes)] if n != 1] or [1]
    index = np.unravel_index(positions.ravel(), [max(n, 1) for n in lengths])
    return front.reshape(*lengths, *front.shape[len(request.axes) :]), index
