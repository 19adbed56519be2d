"""The tour's stops in conversions of colours."""

from __future__ import annotations

from typing import Any

import numpy as np

import clarray_ops as clo
from clarray_ops.selftest.calls import Function
from clarray_ops.selftest.stops import both, cpu, gpu


def converted(source: str, target: str, **keywords: Any) -> Function:
    return lambda x: clo.vision.convert_color(x, source, target, **keywords)


def spread(function: Function) -> Function:
    """Of the bytes 88 and 185, none of whose colours in a frame is near a tie."""
    return lambda x: function((x & 1) * 97 + 88)


def resized(function: Function, *size: int) -> Function:
    return clo.fuse(lambda x: clo.resize(function(x), size, layout="NHWC", dtype=np.float32) / 64)


@clo.fuse
def masked(x: Any) -> Any:
    hsv = clo.vision.convert_color(x + 1, "rgb", "hsv")
    return hsv[..., 0] / 64 + hsv[..., 1] * hsv[..., 2]


DECODED = converted("nv12", "rgb")
SHRUNK = spread(resized(DECODED, 4, 11))

STOPS = [
    *both("NV12 to RGB", "vectors", "u1", (2, 6, 40), spread(DECODED)),
    *both("RGB to I420", None, "u1", (6, 36, 3), converted("bgr", "i420", dtype="f4")),
    *both("YUYV to NV21", None, "u2", (4, 36, 2), converted("yuyv", "nv21"), wide=True),
    *both("Lab of any view", "general", "f4", (3, 19), lambda x: converted("rgb", "lab")(x.T / 8) / 16),
    cpu("Lab to YUYV", None, "u1", (2, 18, 3), spread(converted("lab", "yuyv", dtype="f2"))),
    gpu("HSV to planes", None, "f4", (3, 19), lambda x: converted("hsv", "rgba", layout="CW")(x / 8)),
    *both("HSV in a chain", None, "f4", (5, 19, 3), masked),
    gpu("a resized frame", "pixels", "u1", (2, 12, 44), SHRUNK),
    gpu("a resized frame", "pixels", "u1", (2, 12, 44), SHRUNK, wide=True),
    gpu("a frame in tiles", "tiles", "u1", (2, 12, 48), SHRUNK),
    cpu("a resized frame", "lines", "u1", (2, 12, 44), SHRUNK),
    gpu("enlarged I420", "columns", "f4", (1, 6, 24), resized(converted("i420", "bgra"), 8, 48)),
    cpu("enlarged I420", "rings", "f4", (1, 6, 24), resized(converted("i420", "bgra"), 8, 48)),
]
