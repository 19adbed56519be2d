"""Whether a shape looks like images, and which of them a card shows at what size."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import Shape

MOST_CHANNELS = 4  # an axis up to this length is never a side of an image
MOST_VALUES = 100  # an array up to this size reads better as numbers
MOST_IMAGES = 6
SIDE_ALONE, SIDE_IN_A_ROW = 128, 72  # a thumbnail's longer side, in pixels
LEAST_SIDE = 12  # a narrow image is widened to this


class Framing(NamedTuple):
    spatial: tuple[int, int]
    colour: int | None  # the axis of RGB or RGBA
    indices: list[tuple[int | slice, ...]]  # of the images that are shown; each keeps the axes above
    images: int  # how many there are
    box: tuple[int, int]  # the height and width on the page


def framing_of(shape: Shape) -> Framing | None:
    axes = _image_axes(shape)
    if axes is None or math.prod(shape) <= MOST_VALUES:
        return None
    y, colour = axes
    height, width = shape[y : y + 2]
    if min(height, width) <= MOST_CHANNELS:
        return None
    others = {axis: n for axis, n in enumerate(shape) if axis not in (y, y + 1, colour)}
    count = math.prod(others.values())
    shown = min(count, MOST_IMAGES)
    indices = []
    for k in range(shown):  # evenly spread, since the first slices of a volume tend to be empty
        flat = (2 * k + 1) * count // (2 * shown)
        at = dict(zip(others, map(int, np.unravel_index(flat, tuple(others.values()))), strict=True))
        indices.append(tuple([at.get(axis, slice(None)) for axis in range(len(shape))]))
    scale = (SIDE_ALONE if shown == 1 else SIDE_IN_A_ROW) / max(height, width)
    box = max(round(height * scale), LEAST_SIDE), max(round(width * scale), LEAST_SIDE)
    return Framing((y, y + 1), colour, indices, count, box)


def _image_axes(shape: Shape) -> tuple[int, int | None] | None:
    """The axis of the height, which that of the width follows, and the axis of the colours."""
    last = len(shape) - 1
    if last < 2:
        return (0, None) if last == 1 else None
    a, b, c = shape[-3:]
    if c <= MOST_CHANNELS:
        return last - 2, last if c >= 3 else None
    if a == 3:
        return last - 1, last - 2
    # Many channels come last if they are what differs from a square, or are few beside both sides.
    if (a == b != c and a > MOST_CHANNELS) or 4 * c <= min(a, b):
        return last - 2, None
    return last - 1, None
