"""Where a thumbnail hides a NaN or an infinity, among the many numbers that share its pixel."""

from __future__ import annotations

import functools
import itertools
from typing import Any

import numpy as np

from clarray_ops.arguments.common import Shape
from clarray_ops.arrays.display.readings import Reading
from clarray_ops.arrays.display.summary import distinct
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.dispatch.reductions import total_of
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.creation import empty_like
from clarray_ops.ops.joining import stack
from clarray_ops.ops.resizing import resize

SIDE = 3  # of a mark, in pixels
CLEAR = 0.75  # a pixel with no greater share of numbers is plainly transparent


def hidden_gaps(images: list[Any], kind: type[Reading], cover: Any) -> Any:
    """The pixels to mark. `cover` has each pixel's share of finite samples, as (images, height, width, 1)."""
    shape = tuple(cover.shape[1:3])
    coarse = tuple([ceil_div(n, SIDE) for n in shape])
    gaps = stack([_blocks_with_gaps(distinct(image), kind, shape) for image in images])
    gaps = resize(gaps, coarse, layout="NHWC", method="area")
    # This filter reaches further, so that the rim of a transparent region gets no marks.
    shown = resize((cover <= CLEAR).astype(np.float32), coarse, layout="NHWC", antialias=True)
    return resize((gaps > 0) & (shown == 0), shape, layout="NHWC", method="nearest")


def _blocks_with_gaps(image: Any, kind: type[Reading], most: Shape) -> Any:
    """1 for each block of an image that has an element which is not finite. Every element is read."""
    sides = [ceil_div(n, limit) for n, limit in zip(image.shape, most, strict=False)]
    grid = [ceil_div(n, side) for n, side in zip(image.shape, sides, strict=False)]
    found = empty_like(image, np.float32, "C", shape=(*grid, 1))
    for (rows, height), (columns, width) in itertools.product(*map(_runs, image.shape, sides)):
        reading = kind(image[rows, columns], functools.partial(_in_blocks, height, width))
        has_gap = total_of(reading.steps, reading.steps(u.invert, reading.is_finite), "any", (1, 3, 4))
        top, left = rows.start // sides[0], columns.start // sides[1]
        found[top : top + has_gap.shape[0], left : left + has_gap.shape[1], 0] = has_gap
    return found


def _runs(length: int, side: int) -> list[tuple[slice, int]]:
    """The whole blocks along an axis and then the shorter one, each with its side."""
    whole = length - length % side
    return [(slice(0, whole), side)] + [(slice(whole, length), length - whole)] * (whole < length)


def _in_blocks(height: int, width: int, image: Any) -> Any:
    return image.reshape(-1, height, image.shape[1] // width, width, image.shape[2])
