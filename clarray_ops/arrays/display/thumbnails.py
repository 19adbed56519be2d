"""Small uint8 pictures of an array's images, made on its device."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arrays.display.framing import Framing
from clarray_ops.arrays.display.labels import are_labels, coloured
from clarray_ops.arrays.display.marks import hidden_gaps
from clarray_ops.arrays.display.readings import Reading, by_reading
from clarray_ops.arrays.display.summary import Summary, summary_of_part
from clarray_ops.core.elements import FLOAT32
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.elementwise import where
from clarray_ops.ops.joining import concatenate, stack
from clarray_ops.ops.resizing import resize
from clarray_ops.ops.selection import take
from clarray_ops.ops.shapes import moveaxis

SAMPLES = 8  # along each side of a thumbnail's pixel, at most. It bounds the time and the memory.
WHITE = 255
MAGENTA = np.array([WHITE, 0, WHITE], FLOAT32)
MOST_MARKED = 1 / 16  # of the pixels. More marks would hide the picture, so they only make it ...
HAZE = 0.6  # ... this opaque


class Thumbnails(NamedTuple):
    pixels: NDArray[np.uint8]  # (images, height, width, channels)
    black: float
    white: float
    has_gaps: bool = False  # whether the array has NaN or infinity, which is transparent
    has_marks: bool = False  # whether some are magenta instead, as they would not have been seen
    has_labels: bool = False  # whether each value has a colour


def thumbnails_of(array: Any, framing: Framing, whole: Summary | None) -> Thumbnails:
    """Without a summary of the whole array, all rests on the samples."""
    sample, is_colour = functools.partial(_sample, framing), framing.colour is not None
    if array.dtype == np.uint8 and is_colour:
        return Thumbnails(_shrunk(sample(array), framing, np.uint8).get(), 0, WHITE)
    summary = whole or summary_of_part(array, sample)
    if not is_colour and _has_labels(array, framing, summary):
        labels = _nearest(sample(array)[..., 0], framing)
        return Thumbnails(coloured(labels).get(), 0, summary.high, has_labels=True)
    black, white = (0, 1) if array.dtype == bool else _ends(summary.low, summary.high, array.dtype, is_colour)

    def shaded(kind: type[Reading]) -> Thumbnails:
        reading = kind(array, sample)
        levels = _levels(reading, black, white)
        if not summary.has_gaps:
            return Thumbnails(_shrunk(levels, framing, np.uint8).get(), black, white)
        colours, alpha, cover = _with_gaps(levels, reading.steps.run(reading.is_finite), framing)
        marks: Any = hidden_gaps(_images(framing, array), kind, cover) if whole else None
        share = 0 if marks is None else marks.sum().item() / marks.size
        if share > MOST_MARKED:
            alpha = where(marks, alpha * HAZE, alpha)
        elif share:
            colours, alpha = where(marks, MAGENTA, colours), where(marks, WHITE, alpha)
        pixels = _shrunk(concatenate([colours, alpha], axis=-1), framing, np.uint8).get()
        return Thumbnails(pixels, black, white, True, 0 < share <= MOST_MARKED)

    return by_reading(array, shaded)


def _has_labels(array: Any, framing: Framing, summary: Summary) -> bool:
    """Bytes are pictures or masks more often than not."""
    if array.dtype.kind not in "iu" or array.dtype.itemsize == 1 or summary.low < 0:
        return False
    before, early, late = [slice(None)] * framing.spatial[0], slice(-1), slice(1, None)
    shifts = (early, early), (early, late), (late, early)
    return summary.high > max(summary.low, 1) and are_labels(
        *[_sample(framing, array[(*before, *x)]) for x in shifts]
    )


def _images(framing: Framing, array: Any) -> list[Any]:
    """Views of those that are shown, as (height, width, channels)."""
    images = [array[index] for index in framing.indices]
    if framing.colour is None:
        return [image[..., None] for image in images]
    return [moveaxis(image, 0, -1) for image in images] if framing.colour < framing.spatial[0] else images


def _sample(framing: Framing, array: Any) -> Any:
    """A copy as (images, height, width, channels). Steps are odd, so that they miss no colour of a mosaic."""
    lengths = [array.shape[axis] for axis in framing.spatial]
    steps = [math.ceil(n / (SAMPLES * side)) | 1 for n, side in zip(lengths, framing.box, strict=True)]
    picked = tuple([slice(step // 2, None, step) for step in steps])
    return stack([image[picked] for image in _images(framing, array)])


def _ends(low: float, high: float, dtype: np.dtype[Any], is_colour: bool) -> tuple[float, float]:
    """The values that are black and white. Grey is stretched, so that a map of few labels shows."""
    if low > high:  # nothing is finite
        return 0, 1
    usual = WHITE if dtype.kind in "iu" else 1
    if (is_colour or low == high) and low >= 0 and high <= usual:
        return 0, usual
    return (min(low, 0), max(high, 0)) if low == high else (low, high)


def _levels(reading: Reading, black: float, white: float) -> Any:
    """float32 from 0 to WHITE. The subtraction comes before any narrowing, and cannot overflow."""
    steps, (x, power) = reading.steps, reading.scaled(max(-black, white))
    if x.dtype.kind == "f":
        black, white = math.ldexp(black, power), math.ldexp(white, power)
        half = 0.5 if max(-black, white) > 1 else 1.0
        above = steps(u.subtract, steps(u.multiply, x, half), black * half)
        share = steps(u.divide, above, white * half - black * half)
    else:
        above = steps(u.subtract, x, black).cast(np.dtype(f"u{x.dtype.itemsize}"))
        share = steps(u.divide, above.cast(FLOAT32), float(white - black))
    return steps.run(steps(u.multiply, share.cast(FLOAT32), float(WHITE)))


def _shrunk(images: Any, framing: Framing, dtype: Any) -> Any:
    """Small images keep their size, and the browser enlarges them."""
    shape = tuple(map(min, images.shape[1:3], framing.box))
    return resize(images, shape, layout="NHWC", method="area", dtype=dtype)


def _nearest(images: Any, framing: Framing) -> Any:
    """Of (images, height, width). Unlike a resize, a gather of so few needs no kernel of its own."""
    for axis, side in enumerate(framing.box, 1):
        if side < (n := images.shape[axis]):
            images = take(images, (2 * np.arange(side) + 1) * n // (2 * side), axis=axis)
    return images


def _with_gaps(levels: Any, finite: Any, framing: Framing) -> tuple[Any, Any, Any]:
    """Each pixel's colour is the mean of its finite values. Then come its alpha, and their share."""
    covers = _shrunk(finite.astype(np.float32), framing, np.float32)
    colours = _shrunk(where(finite, levels, 0), framing, np.float32) / u.maximum(covers, 1e-6)
    cover = covers.min(axis=-1, keepdims=True)
    return colours[..., :3], cover * (colours[..., 3:] if colours.shape[-1] == 4 else WHITE), cover
