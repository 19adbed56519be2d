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
    """Of bytes from black to white, whose results are not near a tie."""
    return lambda x: function(x * 31 + 9)


def resized(function: Function, *size: int) -> Function:
    return clo.fuse(lambda x: clo.resize(function(x), size, layout="NHWC", dtype=np.float32) / 64)


DECODED = converted("nv12", "rgb")

STOPS = [
    *both("NV12 to RGB", "vectors", "u1", (2, 6, 40), spread(DECODED)),
    *both("RGB to I420", None, "u1", (6, 36, 3), spread(converted("bgr", "i420", dtype="f4"))),
    *both("YUYV to NV21", None, "u2", (4, 36, 2), converted("yuyv", "nv21"), wide=True),
    *both("Lab of any view", "general", "f4", (3, 19), lambda x: converted("rgb", "lab")(x.T / 8) / 16),
    cpu("Lab to YUYV", None, "u1", (2, 18, 3), spread(converted("lab", "yuyv", dtype="f2"))),
    gpu("HSV to planes", None, "f4", (3, 19), lambda x: converted("hsv", "rgba", layout="CW")(x / 8)),
    *both("HSV in a chain", None, "f4", (5, 19, 3), clo.fuse(lambda x: converted("rgb", "hsv")(x + 1) / 64)),
    gpu("a resized frame", "tiles", "u1", (2, 12, 44), spread(resized(DECODED, 4, 11))),
    cpu("a resized frame", "lines", "u1", (2, 12, 44), spread(resized(DECODED, 4, 11))),
    *both("enlarged I420", None, "f4", (1, 6, 24), resized(converted("i420", "bgra"), 8, 48)),
]
