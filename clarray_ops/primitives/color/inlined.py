"""A conversion inside another kernel, in the terms of kernels/color/converted.h."""

from __future__ import annotations

import math
from typing import NamedTuple

from clarray_ops.arguments.vision.colors import Conversion
from clarray_ops.core.layout import WORD, Axis, Layout, Space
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
    alignment = read.alignment(source, x.strides[0], x.size, [*y.strides, *images.steps_in(0)])
    sizes = {n: source.dtype.itemsize * (n // 2 if read.space == "i420" else n) for n in (2, 4)}
    macros = {
        **model_macros(request),
        **read.macros("FROM", *x.strides),
        **made.macros("INTO", made.steps[-1]),
        **{f"FROM_WORD_{n}": WORD_TYPES[math.gcd(WORD, alignment, size)] for n, size in sizes.items()},
        "CONVERTED": "color/converted.h",
        "CONVERTED_INPUT": number,
        "CONVERTED_RANK": max(1, len(images.axes)),
    }
    geometry = Space((x, y, Axis(1, (read.channel,))), (read.origin,))
    return Converted(
        number, macros, geometry, images._replace(axes=images.axes or (images.fastest,)), 2 * source.reach
    )
