"""A conversion inside another kernel, in the terms of kernels/color/converted.h."""

from __future__ import annotations

import math
from typing import NamedTuple

from clarray_ops.arguments.vision.colors import Conversion
from clarray_ops.core.layout import Axis, Layout, Space
from clarray_ops.core.schedule import Macros
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.color.images import WORD_TYPES, Images
from clarray_ops.primitives.color.models import model_macros


class Converted(NamedTuple):
    number: int  # of the prologue's input
    macros: Macros
    geometry: Space
    images: Space  # from the number of an image to its offset
    reach: int


def converted(number: int, request: Conversion, source: Layout) -> Converted:
    rank, target = len(request.pixels), request.target
    if rank < 2 or target.is_frame or target.axis not in (None, rank, rank - 2):
        raise UnsupportedError("the converted array is not a stack of images or of their planes")
    read, made = (
        Images.of(request.source, source),
        Images.of(target, Layout.contiguous(request.shape, request.dtype)),
    )
    *batch, y, x = [Axis(size, (step,)) for size, step in zip(request.pixels, read.steps, strict=True)]
    if not read.is_dense(*x.strides):
        raise UnsupportedError("the pixels cannot be read in vectors")
    images = Space.of(batch[::-1], (0,)).ordered(lambda _: 0)
    # A frame's vectors may be known to begin at an even pixel, which aligns a pair of samples.
    alignment = read.alignment(source, *x.strides, x.size, [*y.strides, *images.steps_in(0)])
    pair = source.dtype.itemsize * (1 if read.space == "i420" else 2)
    macros = {
        **model_macros(request),
        **read.macros("FROM", *x.strides),
        **made.macros("INTO", made.steps[-1]),
        "FROM_WORD": WORD_TYPES[math.gcd(alignment, pair)],
        "CONVERTED": "color/converted.h",
        "CONVERTED_INPUT": number,
        "CONVERTED_RANK": max(1, len(images.axes)),
    }
    geometry = Space((x, y, Axis(1, (read.channel,))), (read.origin,))
    return Converted(
        number, macros, geometry, images._replace(axes=images.axes or (images.fastest,)), 2 * source.reach
    )
