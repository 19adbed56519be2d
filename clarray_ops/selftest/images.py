"""The tour's stops in filters, morphology and warps."""

from __future__ import annotations

from typing import Any

import numpy as np

import clarray_ops as clo
from clarray_ops import ndimage
from clarray_ops.selftest.calls import Function
from clarray_ops.selftest.stops import both, cpu, gpu

WEIGHTS = np.arange(27).reshape(3, 3, 3) % 5 - 1
DIAMOND = np.add.outer(abs(np.arange(-5, 6)), abs(np.arange(-5, 6))) <= 5
SHEAR = np.array([[1, 0.25], [-0.125, 0.75]])
POINTS = np.random.default_rng(0).integers(-9, 150, (2, 11, 37)).astype(np.float32) / 4


def call(function: Any, *args: Any, **keywords: Any) -> Function:
    return lambda x: function(x, *args, **keywords)


def chained(function: Function) -> Function:
    """Between two formulas that it takes in."""
    return clo.fuse(lambda x: function(x + x) * 3)


SUMS = call(ndimage.correlate, WEIGHTS[0], mode="constant", cval=5)
BLUR = call(ndimage.gaussian_filter, (1, 4, 0))
VOLUME = call(ndimage.correlate, WEIGHTS + 2, mode="wrap")
CHORDS = call(ndimage.minimum_filter, footprint=DIAMOND, mode="mirror")
SWEEP = call(ndimage.maximum_filter1d, 19)
SLIDE = call(ndimage.uniform_filter1d, 19, 0, mode="nearest")
MEDIAN = call(ndimage.median_filter, 3)
BITS = call(ndimage.binary_erosion, DIAMOND[2:-2], 2, border_value=1)
AFFINE = call(ndimage.affine_transform, SHEAR, (1.5, -2), order=1)

STENCILS = [
    *both("weighted sums", "weighted", "f4", (19, 68), SUMS),
    *both("a Gaussian in pieces", "weighted", "f4", (9, 41, 3), BLUR, small=True),
    *both("sums of 64 bits", "weighted", "i8", (5, 37), SUMS, wide=True, doubles=True),
    gpu("a march", "march", "u1", (5, 9, 37), VOLUME),
    *both("chords", "chords", "u1", (19, 67), CHORDS),
    *both("long chords", None, "u1", (9, 37), CHORDS, small=True),
    *both("a structure", "chords", "i2", (9, 37), call(ndimage.grey_dilation, structure=WEIGHTS[0])),
    *both("a sweep", "sweep", "f2", (9, 131), SWEEP),
    cpu("a sweep of one row", "sweep", "u2", (701,), call(ndimage.uniform_filter1d, 19)),
    *both("a slide", "slide", "f4", (41, 37), SLIDE),
    *both("a network of bytes", "network", "u1", (19, 67), MEDIAN),
    gpu("a network of planes", "network", "i2", (3, 9, 37), call(ndimage.median_filter, (2, 2, 3))),
    *both("a walk", "walk", "f4", (19, 23), call(ndimage.rank_filter, 7, (3, 5))),
    *both("packed bits", "bits", "u1", (19, 131), lambda x: ndimage.binary_dilation(BITS(x), mask=x)),
    *both("sums in a chain", "weighted", "u1", (9, 37), chained(SUMS)),
    gpu("a march in a chain", "march", "f4", (3, 5, 37), chained(VOLUME)),
    gpu("a march", "march", "f4", (3, 5, 37), VOLUME, wide=True),
    *(
        stop
        for variant, function in [
            ("chords", CHORDS), ("sweep", SWEEP), ("slide", SLIDE), ("network", MEDIAN), ("walk", MEDIAN),
            ("bits", BITS),
        ]
        for stop in [
            *both(f"{variant} in a chain", variant, "i2", (21, 37), chained(function)),
            gpu(variant, variant, "i2", (21, 37), function, wide=True),
        ]
    ),
]  # fmt: skip

WARPS = [
    *both("an affine map", None, "f4", (19, 37), AFFINE),
    *both("a turn of bytes", None, "u1", (13, 19, 3), call(ndimage.rotate, 90, order=0, mode="nearest")),
    *both("listed points", None, "f4", (19, 37), call(ndimage.map_coordinates, POINTS, mode="grid-constant")),
    *both("a warp in a chain", None, "f4", (19, 37), chained(AFFINE)),
    gpu("an affine map", None, "f4", (19, 37), AFFINE, wide=True),
    cpu("a warp of 64 bits", None, "i8", (37,), call(ndimage.shift, 0.25, order=1), doubles=True),
]
