"""Places in a line's order, from a sort."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.selection import Partitioning, Selecting


def select(request: Selecting, a: NDArray[Any], places: NDArray[Any]) -> NDArray[Any]:
    lines = np.sort(a.reshape(-1, a.shape[-1]), stable=True)
    each = np.broadcast_to(places, request.shape).reshape(-1, len(lines))
    if request.spoils:
        each = np.where(np.isnan(lines[:, -1]), a.shape[-1] - 1, each)
    return np.ascontiguousarray(lines[np.arange(len(lines)), each]).reshape(request.shape)


def partition(request: Partitioning, a: NDArray[Any], places: NDArray[Any]) -> NDArray[Any]:
    moved = np.moveaxis(a, request.axis, -1)
    lines = moved.reshape(-1, moved.shape[-1])
    classes, is_nan = np.zeros(lines.shape, np.uint8), np.isnan(lines)
    for pivots in np.partition(lines, places)[:, places].T[..., None]:
        classes += (pivots < lines) | (is_nan & ~np.isnan(pivots))
        classes += (pivots <= lines) | is_nan
    order = np.argsort(classes, stable=True)
    found = order if request.positions else np.take_along_axis(lines, order, 1)
    return np.ascontiguousarray(np.moveaxis(found.reshape(moved.shape), -1, request.axis))
