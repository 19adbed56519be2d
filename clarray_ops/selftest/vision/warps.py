"""The tour's stops in warps, grids and `roi_align`."""

from __future__ import annotations

import numpy as np

import clarray_ops as clo
from clarray_ops.selftest.calls import Function
from clarray_ops.selftest.images import call, chained
from clarray_ops.selftest.stops import both, gpu

# Their points are multiples of 1/8, so that every sum is exact.
SHEARS = np.array([[[1, 0.25, -2], [-0.125, 0.75, 3.5]], [[0, -1, 30], [1, 0, 0.5]]])
STEEP = np.array([[1, 0, 0.5], [200, 1, -600]])
TILT = np.array([[1, 0.1, -2], [0, 0.9, 1], [0.004, -0.01, 1]])
GRID = np.random.default_rng(0).integers(-10, 11, (1, 2, 17, 19, 3)).astype(np.float32) / 8
BOXES = np.array([[0, 1, 2, 14, 9], [1, -4, -3, 300, 12], [1, 3, 3, 3.5, 4]])

PIXELS = call(clo.vision.warp_affine, SHEARS, layout="NHWC", cval=(1, 2, 3), inverse=True)
WIDE = call(clo.vision.warp_affine, STEEP, layout="HW", mode="wrap", inverse=True)
TILTED = call(clo.vision.warp_perspective, TILT, layout="CHW", method="cubic", mode="renormalize")
FLAT = call(clo.vision.grid_sample, GRID[0, ..., :2].copy(), "nearest", "reflection")
VOLUME = call(clo.vision.grid_sample, GRID[:, :, :3], padding_mode="border", layout="NDHWC")
BINS = call(clo.vision.roi_align, BOXES, (3, 4))


def finished(function: Function) -> Function:
    return clo.fuse(lambda x: clo.ascontiguousarray(function(x).transpose(0, 3, 1, 2) * 3))


STOPS = [
    *both("warped pixels", None, "u1", (2, 35, 43, 3), PIXELS),
    *both("reversed pixels in a chain", None, "i2", (2, 19, 42, 3), finished(lambda x: PIXELS(x[..., ::-1]))),
    *both("a steep warp of 64 bits", None, "i8", (9, 21), lambda x: WIDE(x + 2**60), wide=True, doubles=True),
    *both("a homography", None, "f4", (2, 19, 43), TILTED),
    *both("a grid in a chain", None, "f4", (2, 2, 8, 16), chained(FLAT)),
    gpu("a grid in a volume", None, "f2", (1, 4, 8, 8, 6), VOLUME),
    *both("bins of vectors", None, "f4", (2, 18, 8, 9), BINS, small=True),
    gpu("bins in runs", None, "f4", (2, 18, 8, 9), BINS),
    *both("bins of planes in a chain", None, "f2", (2, 3, 16, 20), finished(BINS), wide=True),
]
