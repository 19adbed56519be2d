"""Places in a line's order, from a sort."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.selection import Selecting


def select(request: Selecting, a: NDArray[Any], places: NDArray[Any]) -> NDArray[Any]:
    lines = np.sort(a.reshape(-1, a.shape[-1]), stable=True)
    each = np.broadcast_to(places, request.shape).reshape(-1, len(lines))
    if request.spoils:
        each = np.where(np.isnan(lines[:, -1]), a.shape[-1] - 1, each)
    return np.ascontiguousarray(lines[np.arange(len(lines)), each]).reshape(request.shape)
