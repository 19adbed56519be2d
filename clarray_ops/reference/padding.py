"""Padding."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from clarray_ops.arguments.methods import numpy_mode


def pad(array: ArrayLike, pad_width: Any, mode: Any = "constant", **kwargs: Any) -> Any:
    """See `clarray_ops.pad`."""
    return np.pad(array, pad_width, numpy_mode(mode), **kwargs)
