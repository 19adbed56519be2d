"""The tour's stops in crops, blurs and batches of images."""

from __future__ import annotations

from typing import Any

import numpy as np

import clarray_ops as clo
from clarray_ops import vision
from clarray_ops.selftest.calls import Function
from clarray_ops.selftest.images import call, chained
from clarray_ops.selftest.stops import both, cpu, gpu

# One that overhangs, one that is empty and a small one, of 19 by 48 pixels.
BOXES = np.array([[-8, -5, 56, 19], [9, 3, 9, 7], [3.5, 2, 19.5, 8]])
EACH = {"indices": [1, 0, 0], "flip": [True, False, False], "dtype": "f4"}

LINEAR = call(vision.crop_and_resize, BOXES, (6, 32), **EACH, mode="constant", cval=(1, 2, 3))
SMALL = call(vision.crop_and_resize, BOXES, (5, 4), **EACH)
WIDE = call(vision.crop_and_resize, BOXES, (3, 4), **EACH, method="cubic", antialias=True, mode="wrap")
BLUR = call(vision.blur, [1.5, 30], layout="NHW")


def nearest(x: Any) -> Any:
    """With boxes that stay float32."""
    boxes = BOXES if isinstance(x, np.ndarray) else clo.asarray(BOXES, "f4")
    return vision.crop_and_resize(x, boxes, (5, 9), layout="CHW", method="nearest")


def batch(**keywords: Any) -> Function:
    return lambda x: clo.resize_batch([x, x[2:9, 1:], x[:, ::-5]], (9, 11), layout="HWC", **keywords)


STOPS = [
    gpu("crops", "direct", "u1", (2, 19, 48, 3), LINEAR),
    cpu("crops", "lines", "u1", (2, 19, 48, 3), LINEAR),
    *both("wide crops in a chain", None, "f4", (2, 19, 48, 2), chained(WIDE), small=True),
    cpu("nearest crops", None, "i2", (3, 19, 48), nearest),
    gpu("crops in a chain", "direct", "f4", (2, 19, 48, 3), chained(SMALL)),
    gpu("nearest crops", "direct", "i2", (3, 19, 48), nearest, wide=True),
    gpu("a blur", None, "f4", (2, 9, 41), BLUR, wide=True),
    cpu("a blur", None, "f4", (2, 9, 41), BLUR, small=True),
    *both("a batch in fixed point", None, "u1", (19, 48, 3), batch(compat="pillow", fit="contain", cval=9)),
    cpu("a batch", None, "u1", (19, 48, 3), batch(antialias=True, fit="cover", dtype="f4"), wide=True),
]
