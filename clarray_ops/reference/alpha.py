"""Pillow's conversions to and from premultiplied colours, on bytes whose last channel is alpha."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


def multiplied(a: NDArray[Any]) -> NDArray[Any]:
    """Rounded to the nearest."""
    result = a.copy()
    result[..., :-1] = (a[..., :-1].astype(np.uint16) * a[..., -1:] + 127) // 255
    return result


def divided(a: NDArray[Any]) -> NDArray[Any]:
    """Truncated and saturated. Where alpha is 0, the colours stay."""
    result, alpha = a.copy(), a[..., -1:]
    result[..., :-1] = np.minimum(a[..., :-1].astype(np.uint16) * 255 // np.where(alpha, alpha, 255), 255)
    return result
