"""Small uint8 pictures of an array's images, made on its device."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.array.display.framing import Framing
from clarray_ops.dispatch.config import config_context
from clarray_ops.errors import UnsupportedError
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.elementwise import clip, where
from clarray_ops.ops.joining import concatenate, stack
from clarray_ops.ops.resizing import resize
from clarray_ops.ops.shapes import moveaxis
from clarray_ops.ops.universal import Steps
from clarray_ops.plan.elements import FLOAT32

SAMPLES = 8  # along each side of a thumbnail's pixel, at most. It bounds the time and the memory.
WHITE = 255


class Thumbnails(NamedTuple):
    pixels: NDArray[np.uint8]  # (images, height, width, channels)
    black: float
    white: float
    has_gaps: bool = False  # whether NaN or infinity was met, which is transparent


def thumbnails_of(array: Any, framing: Framing) -> Thumbnails:
    """Raises UnsupportedError if the device runs no kernels."""
    with config_context(backend="opencl"):  # NumPy would need the whole array
        try:
            sample = _sample(array, framing)
            return _shaded(u.absolute(sample) if sample.dtype.kind == "c" else sample, framing)
        except UnsupportedError:
            if array.dtype == np.float64:
                return _shaded(_narrowed(array, framing), framing)
            if array.dtype == np.complex128:
                return _shaded(u.hypot(*(_narrowed(x, framing) for x in (array.real, array.imag))), framing)
            raise


def _sample(array: Any, framing: Framing) -> Any:
    """A copy as (images, height, width, channels). Steps are odd, so that they miss no colour of a mosaic."""
    lengths = [array.shape[axis] for axis in framing.spatial]
    steps = [math.ceil(n / (SAMPLES * side)) | 1 for n, side in zip(lengths, framing.box, strict=True)]
    images = [array[index] for index in framing.indices]
    if framing.colour is None:
        images = [image[..., None] for image in images]
    elif framing.colour < framing.spatial[0]:
        images = [moveaxis(image, 0, -1) for image in images]
    return stack([image[tuple([slice(step // 2, None, step) for step in steps])] for image in images])


def _narrowed(x: Any, framing: Framing) -> Any:
    """The sample of float64 as float32, by integer arithmetic on its bits. What is too large saturates."""
    bits = _sample(x.view(np.int64), framing)
    size = (bits & (2**63 - 1)) >> 29
    finite = clip(size - ((1023 - 127) << 23), 0, 0x7F7FFFFF)
    size = where(size >= 0x7FF << 23, 0x7F800000, finite)
    return (size | (bits >> 32 & 0x80000000)).astype(np.uint32).view(np.float32)


def _shaded(sample: Any, framing: Framing) -> Thumbnails:
    is_colour = framing.colour is not None
    if sample.dtype == np.uint8 and is_colour:
        return Thumbnails(_shrunk(sample, framing, np.uint8).get(), 0, WHITE)
    low, high = (0, 1) if sample.dtype == bool else (sample.min().item(), sample.max().item())
    finite = None if math.isfinite(low) and math.isfinite(high) else u.isfinite(sample)
    if finite is not None:
        low = sample.min(initial=math.inf, where=finite).item()
        high = sample.max(initial=-math.inf, where=finite).item()
    black, white = _ends(low, high, sample.dtype, is_colour)
    levels = _levels(sample, black, white)
    if finite is None:
        return Thumbnails(_shrunk(levels, framing, np.uint8).get(), black, white)
    return Thumbnails(_with_gaps(levels, finite, framing).get(), black, white, has_gaps=True)


def _ends(low: float, high: float, dtype: np.dtype[Any], is_colour: bool) -> tuple[float, float]:
    """The values that are black and white. Grey is stretched, so that a map of few labels shows."""
    if low > high:  # nothing is finite
        return 0, 1
    usual = WHITE if dtype.kind in "iu" else 1
    if (is_colour or low == high) and low >= 0 and high <= usual:
        return 0, usual
    return (min(low, 0), max(high, 0)) if low == high else (low, high)


def _levels(sample: Any, black: float, white: float) -> Any:
    """float32 from 0 to WHITE. The subtraction comes before any narrowing, and cannot overflow."""
    steps = Steps("thumbnail")
    if sample.dtype.kind == "f":
        x = steps.term(sample, np.promote_types(sample.dtype, FLOAT32))
        half = 0.5 if max(-black, white) > 1 else 1.0
        above = steps(u.subtract, steps(u.multiply, x, half), black * half)
        share = steps(u.divide, above, white * half - black * half)
    else:
        x = steps.term(sample, np.dtype(np.uint8) if sample.dtype == bool else None)
        above = steps(u.subtract, x, black).cast(np.dtype(f"u{sample.itemsize}"))
        share = steps(u.divide, above.cast(FLOAT32), float(white - black))
    return steps.run(steps(u.multiply, share.cast(FLOAT32), float(WHITE)))


def _shrunk(images: Any, framing: Framing, dtype: Any) -> Any:
    """Small images keep their size, and the browser enlarges them."""
    shape = tuple(map(min, images.shape[1:3], framing.box))
    return resize(images, shape, layout="NHWC", method="area", dtype=dtype)


def _with_gaps(levels: Any, finite: Any, framing: Framing) -> Any:
    """Each pixel is the mean of its finite values, and as opaque as their share."""
    cover = _shrunk(finite.astype(np.float32), framing, np.float32)
    colours = _shrunk(where(finite, levels, 0), framing, np.float32) / u.maximum(cover, 1e-6)
    alpha = cover.min(axis=-1, keepdims=True) * (colours[..., 3:] if colours.shape[-1] == 4 else WHITE)
    return _shrunk(concatenate([colours[..., :3], alpha], axis=-1), framing, np.uint8)
