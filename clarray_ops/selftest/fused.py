"""The tour's stops for fused calls."""

from __future__ import annotations

import numpy as np

import clarray_ops as clo
from clarray_ops.selftest.calls import (
    fused,
    largest,
    largest_of_a_crop,
    looked_up,
    mixed,
    planar,
    resized,
    rolled,
    scaled,
    standardised,
    stencil,
    sums,
    with_odd_planes,
)
from clarray_ops.selftest.keywords import FLOATS, NEAREST, PILLOW, PLANES, WIDE
from clarray_ops.selftest.stops import Stop, both, cpu, gpu

FUSED = [
    *both("stencil", "vectors", "u1", (5, 101), clo.fuse(stencil)),
    gpu("shifts", "shifts", "u1", (5, 101), clo.fuse(stencil)),
    gpu("shifted words", "shifts", "u1", (5, 96), clo.fuse(rolled), wide=True),
    *both("lookup", "vectors", "u1", (3, 37), looked_up),
    gpu("fused lookup", "row", "u1", (3, 101), sums(1, looked_up)),
    gpu("fused row", "row", "f4", (3, 4096), sums(1, lambda x: x * x[:, :1])),
    gpu("fused column", "column", "u1", (101, 67), sums(0, lambda x: clo.gcd(x, 6) + x[0])),
    gpu("fused short row", "short row", "f4", (301, 5), sums(1, lambda x: x * x[::-1, ::-1])),
    cpu("fused strips", "column", "f4", (101, 35), sums(0, lambda x: x * x[0])),
    *both("rounds along rows", "along", "f4", (12, 101), standardised(1)),
    gpu("rounds across rows", "across", "f4", (37, 20), standardised(0), wide=True),
    cpu("rounds across rows", "across", "f4", (5, 37), standardised(0), wide=True),
    gpu("rows into a chain", "row", "f4", (3, 41), scaled(lambda x: x.sum(1))),
    gpu("short rows into a chain", "short row", "f4", (41, 3), scaled(lambda x: x.max(1))),
    *both("columns into a chain", "column", "f4", (3, 41), scaled(lambda x: x.mean(0))),
    *both("merge into a chain", "row", "f4", (1, 40_001), scaled(lambda x: x.max(1))),
    *(
        Stop(f"{variant} into a chain", kind, variant, "f4", (19, 3), scaled(lambda x: x @ x.T))
        for kind, variant in [("gpu", "tiles"), ("gpu", "dots"), ("cpu", "panels"), ("cpu", "strips")]
    ),
    *both("fused bands", "bands", "u1", (35, 101, 3), fused(resized((35, 43), mixed, **PILLOW), planar)),
    gpu("fused tiles", "tiles", "u1", (45, 67, 3), fused(resized((13, 31), mixed, **WIDE, **FLOATS), planar)),
    gpu("fused sweeps", "sweeps", "u1", (45, 67, 3), fused(resized((13, 31), **WIDE, **FLOATS), planar)),
    cpu("fused dots", "dots", "f4", (2, 1301, 3), fused(resized((2, 3), mixed, **WIDE), planar)),
    gpu("fused columns", "columns", "f4", (13, 101, 3), fused(resized((37, 151), mixed), planar)),
    gpu("fused direct", "direct", "f4", (7, 9, 35), fused(resized((9, 5), mixed), planar)),
    cpu("fused lines", "lines", "f4", (21, 141, 3), fused(resized((9, 19), mixed, **WIDE), planar)),
    cpu("fused lanes", "lines", "u1", (5, 9), fused(resized((3, 7), **NEAREST), lambda y, x: np.gcd(y, 6))),
    cpu("folded lines", "lines", "f4", (21, 41, 3), fused(resized((9, 19)), largest(2))),
    cpu("folded rings", "rings", "f4", (5, 9, 31), fused(resized((21, 67), mixed, **PLANES), largest(0))),
    gpu("folds of rows", "columns", "f4", (5, 9, 101), fused(resized((37, 151), **PLANES), largest(0))),
    gpu("folds along x", "folds", "f4", (9, 31, 5), fused(resized((9, 67), mixed), largest((0, 2)))),
    cpu("folds", "folds", "f4", (61, 141, 3), fused(resized((9, 19), **WIDE), largest(2)), wide=True),
    cpu("x-first folds", "folds", "f4", (3, 5, 141), fused(resized((41, 19), **PLANES, **WIDE), largest(0))),
    gpu("folded tiles", "tiles", "f4", (45, 101, 3), fused(resized((13, 31), **WIDE), largest(2)), wide=True),
    gpu("folded crop", "tiles", "f4", (25, 41, 3), fused(resized((9, 21), mixed, **WIDE), largest_of_a_crop)),
    gpu(
        "folded tiles of unaligned planes", "tiles", "f4", (3, 25 * 64 + 1),
        fused(resized((9, 13), with_odd_planes, **PLANES, **WIDE), largest(0)),
    ),
]  # fmt: skip
