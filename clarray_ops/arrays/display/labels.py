"""Telling a label image from a grey one, and its colours."""

from __future__ import annotations

import colorsys
import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.ops.elementwise import where
from clarray_ops.ops.selection import take

LEAST_ALIKE = 0.75  # of the pairs of neighbours that are not background
COLOURS = 1000
_GOLDEN = (5**0.5 - 1) / 2


def are_labels(here: Any, right: Any, below: Any) -> bool:
    """From samples, and their neighbours along each side."""
    for other in (right, below):
        pairs = (here != 0) & (other != 0)
        if (pairs & (here == other)).sum().item() < LEAST_ALIKE * pairs.sum().item():
            return False
    return True


def coloured(labels: Any) -> Any:
    """With a new last axis. The background is black."""
    return take(_palette(), where(labels == 0, COLOURS, labels % COLOURS), axis=0, mode="clip")


@functools.cache
def _palette() -> NDArray[np.uint8]:
    """Labels with close numbers tend to lie close, so their hues are far apart."""
    shades = [(k * _GOLDEN % 1, (0.9, 0.55)[k % 2], 1 - k % 7 / 20) for k in range(COLOURS)]
    return np.rint(255 * np.array([*(colorsys.hsv_to_rgb(*x) for x in shades), (0, 0, 0)])).astype(np.uint8)
