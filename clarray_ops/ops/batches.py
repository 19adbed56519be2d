"""resize_batch."""

from __future__ import annotations

from collections.abc import Iterable
from operator import itemgetter
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.batches import NAME, check_batch, listed
from clarray_ops.arguments.common import Ints
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import (
    Data,
    Operand,
    Out,
    exact_layout,
    leader,
    may_overlap,
    operand,
    output,
)
from clarray_ops.dispatch.views import check_parts, viewed
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.resizing import run_resize


@narrowed
@named
def resize_batch(
    images: Iterable[Data], new_shape: Ints, *, fit: str = "stretch", axes: Ints | None = None,
    layout: str | None = None, method: str = "linear", coords: str | None = None,
    antialias: bool | None = None, mode: str | None = None, cval: complex = 0, cubic_a: float | None = None,
    nearest: str | None = None, dtype: DTypeLike | None = None, rounding: str | None = None,
    compat: str | None = None, out: Out = None,
) -> Result:  # fmt: skip
    """Resize images of different sizes into one array, whose first axis counts them.

    The images may be on the host, on a device or on both, and must agree in dtype and channels. `new_shape`,
    `axes` and `layout` describe one image; Pillow images need neither. The other keywords are those of
    `resize`, and so are the pixels.

    fit
        "stretch" ignores the aspect ratio. "cover" scales an image until it fills `new_shape`, and keeps its
        centre. "contain" scales it until it just fits, and centres it on `cval`.

    >>> photos = [np.zeros((480, 640, 3), np.uint8), clo.zeros((500, 375, 3), np.uint8)]
    >>> clo.resize_batch(photos, (224, 224), layout="HWC", fit="cover", antialias=True).shape
    (2, 224, 224, 3)
    """
    check_parts(NAME, images)
    (data, pixels), target = listed(images, operand), output(NAME, out)
    batch = check_batch(
        data, pixels, new_shape, fit, on_host(NAME, cval), target, axes=axes, layout=layout, method=method,
        coords=coords, antialias=antialias, mode=mode, cubic_a=cubic_a, nearest=nearest, dtype=dtype,
        rounding=rounding, compat=compat,
    )  # fmt: skip
    operands = data if target is None else [*data, target]
    leader(NAME, operands)  # a foreign context is refused before anything is written
    for image in data:
        exact_layout(NAME, image)  # ... and so is an image that reaches past its buffer

    result: Any = target
    if target is None or any(_may_share_memory(image, target) for image in data):
        result = empty_beside(NAME, Layout.contiguous(batch.shape, batch.dtype), operands)

    def put(number: int) -> None:
        request, place = batch.placements[number]
        run_resize(request, data[number], viewed(NAME, result, itemgetter(place)))

    if batch.padding is not None:
        if result is target:
            put(0)  # a device that cannot do the work refuses it before the padding is written
        assign(NAME, result, batch.padding)
    for number in range(len(data)):
        put(number)
    if target is None or result is target:
        return result
    assign(NAME, target, result)
    return cast("Result", target)


def _may_share_memory(a: Operand, b: Operand) -> bool:
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return np.may_share_memory(a, b)
    return may_overlap(NAME, a, b)
