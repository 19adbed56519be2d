"""The tour's stops for resampling."""

from __future__ import annotations

from clarray_ops.selftest.calls import (
    blurred,
    resized,
)
from clarray_ops.selftest.keywords import BORDER, CUBIC, FLOATS, OPENCV, PILLOW, WIDE
from clarray_ops.selftest.stops import both, cpu, gpu

RESAMPLINGS = [
    *both("bands", "bands", "u1", (35, 101, 3), resized((35, 43), **PILLOW)),
    *both("aligned bands", "bands", "u1", (35, 96, 1), resized((35, 43), **PILLOW), wide=True),
    gpu("tiles", "tiles", "u1", (45, 101, 3), resized((13, 31), **WIDE)),
    gpu("tiles of packs", "tiles", "f4", (13, 31, 4), resized((21, 43), **BORDER), wide=True),
    gpu("tiles along x", "tiles", "f4", (9, 101, 1), resized((9, 43), mode="wrap", **CUBIC)),
    gpu("tiles of wide elements", "tiles", "f8", (13, 31, 1), resized((9, 43)), doubles=True),
    gpu("tiles in fixed point", "tiles", "u1", (13, 31, 3), resized((9, 43), **OPENCV)),
    gpu("sweeps", "sweeps", "u1", (45, 101, 3), resized((10, 31), antialias=True, **FLOATS)),
    gpu("aligned sweeps", "sweeps", "u1", (45, 104, 1), resized((5, 31), **WIDE, **FLOATS), wide=True),
    gpu("sweeps of blocks", "sweeps", "i2", (45, 100, 2), resized((15, 25), method="area", **FLOATS)),
    gpu("columns", "columns", "u1", (13, 101, 3), resized((37, 151))),
    gpu("columns of vectors", "columns", "f4", (9, 21, 8), resized((13, 43), **BORDER), wide=True),
    gpu("columns along x", "columns", "f4", (13, 101, 1), resized((13, 151), **CUBIC)),
    gpu("columns along y", "columns", "f4", (13, 301, 1), resized((21, 301))),
    gpu("transposed columns", "columns", "f2", (37, 45, 1), resized((51, 67), stored="WHC")),
    *both("direct", "direct", "f4", (7, 9, 35), resized((9, 5), **BORDER)),
    gpu("direct on bytes", "direct", "u1", (5, 21, 19), resized((3, 5), **WIDE), wide=True),
    gpu("aligned direct", "direct", "f4", (13, 1, 32), resized((9, 1), mode="wrap", **CUBIC)),
    *both("general resampling", "general", "c8", (7, 9, 2), resized((9, 5))),
    *(
        cpu(f"long blur, {mode}", "general", "f4", (25, 2), blurred(9, mode), small=True)
        for mode in ("mirror", "symmetric", "edge", "constant", "renormalize")
    ),
    *(
        cpu(f"dots of a blur, {mode}", "dots", "f4", (45, n), blurred(9, mode), small=True)
        for n, mode in [(1, "symmetric"), (2, "edge"), (3, "constant"), (5, "renormalize")]
    ),
    *both("dots", "dots", "f4", (2, 1301, 3), resized((2, 3), **WIDE), wide=True),
    gpu("dots of bytes", "dots", "u1", (2, 1301, 1), resized((2, 3), **WIDE, **FLOATS)),
    cpu("shared weights", None, "f4", (80, 120, 1), resized((120, 180), **CUBIC), small=True),
    cpu("lines by a window", "lines", "f4", (21, 101, 1), resized((17, 151))),
    cpu("lines by windows", "lines", "u1", (21, 101, 1), resized((17, 67), **BORDER), wide=True),
    *(
        cpu(f"lines by quads of {n}", "lines", "f4", (21, 141, n), resized((9, 19), stored=stored, **WIDE))
        for n, stored in [(1, "WHC"), (2, "WHC"), (3, "WHC"), (4, "CHW")]
    ),
    cpu("lines to planes", "lines", "u1", (9, 31, 19), resized((7, 21), stored="CHW", mode="wrap", **CUBIC)),
    cpu("reversed lines", "lines", "u1", (9, 31, 3), resized((7, 21), lambda x: x[..., ::-1], "HWC")),
    *(
        cpu(
            f"joined {name}", name, "u1", (3, 9, 31), resized((13, 21), lambda x: x.transpose(1, 2, 0), "HWC")
        )
        for name in ("lines", "rings")
    ),
    *(cpu(f"{name} along y", name, "f4", (9, 301, 1), resized((13, 301))) for name in ("lines", "rings")),
    cpu("sliding lines", "lines", "f4", (5, 201), blurred(1, "edge", axes=1)),
    cpu("rings by a window", "rings", "f4", (9, 101, 1), resized((21, 151), mode="wrap"), wide=True),
    cpu("rings by quads", "rings", "f4", (5, 141, 3), resized((21, 19), stored="WHC", **WIDE)),
]
