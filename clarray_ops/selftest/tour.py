"""Small calls that together take every path through the kernels, and need no float64 if they can."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

import clarray_ops as clo
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.selftest.calls import (
    blurred,
    by_forty_indices,
    fused,
    into_a_crop,
    into_every_other,
    largest,
    largest_of_a_crop,
    looked_up,
    mixed,
    planar,
    put_in_place,
    quantized_product,
    resized,
    scaled,
    scattered,
    stencil,
    sums,
    to_batch,
    to_space,
    turned,
    with_odd_planes,
)
from clarray_ops.selftest.components import COMPONENTS
from clarray_ops.selftest.distances import DISTANCES
from clarray_ops.selftest.floods import FLOODS
from clarray_ops.selftest.images import STENCILS, WARPS
from clarray_ops.selftest.measures import MEASURES
from clarray_ops.selftest.numerics import matrices, ordering, random, signals, updates
from clarray_ops.selftest.sizes import SIZES
from clarray_ops.selftest.stops import Stop, both, cpu, gpu
from clarray_ops.selftest.vision import boxes, colors, crops, warps

Keywords: TypeAlias = dict[str, Any]

NEAREST: Keywords = {"method": "nearest"}
CUBIC: Keywords = {"method": "cubic"}
WIDE: Keywords = {"method": "cubic", "antialias": True}
BORDER: Keywords = {"mode": "constant", "cval": 9}
PILLOW: Keywords = {"compat": "pillow", "method": "lanczos"}
OPENCV: Keywords = {"compat": "opencv", "method": "linear"}
PLANES: Keywords = {"axes": (1, 2)}
FLOATS: Keywords = {"dtype": "f4"}
FEW = np.arange(37) * 5 % 7

COPIES = [
    *(
        Stop(f"{variant}, {name}", kind, variant, dtype, shape, function, wide=wide)
        for kind, variant in [("gpu", "words"), ("gpu", "packs"), ("cpu", "runs"), ("cpu", "lines")]
        for name, dtype, shape, function, wide in [
            ("padded", "u1", (1, 37, 101, 3), to_batch((0, 1), (1, 0)), False),
            ("cropped", "f4", (4, 19, 51), to_space((0, 0), (1, 2)), True),
            ("nearest", "f2", (19, 101, 1), resized((37, 150), **NEAREST), False),
            ("nearest along x", "u1", (35, 101), lambda x: clo.resize(x, (35, 250), **NEAREST), False),
        ]
    ),
    cpu("runs of many bytes", "runs", "u1", (1, 5, 7, 131), to_batch((0, 1), (1, 0))),
    cpu("lines of whole pixels", "lines", "f4", (1, 5, 37, 9), to_batch((0, 1), (1, 0))),
    cpu("words", "words", "u1", (1, 9, 21, 3), to_batch((0, 1), (1, 0))),
    *both("cast", None, "i2", (9, 21, 3), resized((13, 17), **NEAREST, dtype="u1")),
    cpu("turns", "turns", "f4", (33, 47), turned()),
    cpu("turns with gaps", "turns", "u1", (37, 101), lambda x: clo.ascontiguousarray(x.T[::2]), wide=True),
    gpu("transposed", "tiles", "f4", (131, 157), turned()),
    gpu("transposed wide elements", "tiles", "c8", (67, 91), turned(), wide=True),
    gpu("channels first", "tiles", "u1", (4001, 3), turned()),
    gpu("channels last", "tiles", "f2", (3, 2001), turned()),
]

FORMULAS = [
    *both("formula", None, "f4", (3001,), lambda x: x * 2 + x),
    *both("formula by rows and columns", None, "i2", (35, 96), lambda x: x - x[:, :1], wide=True),
    *both("formula with libraries", None, "f4", (301,), lambda x: x // 3 + clo.gcd(x.astype("i2"), 6)),
    cpu("formula with exponents", None, "f4", (301,), lambda x: clo.ldexp(x, x.astype("i8") - 7)),
    *both("reversed formula", None, "i4", (3, 100), lambda x: -x[:, ::-1]),
    *both("complex formula", None, "c8", (301,), lambda x: x * x),
    gpu("shifted formula", None, "u1", (3001,), lambda x: ~x[1:]),
    gpu("realigned formula", None, "f4", (5, 301), into_a_crop),
    gpu("unaligned formula", None, "f4", (35, 41), lambda x: -x[:, 1:]),
    cpu("formula of channels", None, "u1", (1201,), lambda x: x[:600:2] + x[:900:3] + x[:1200:4]),
    cpu("formula of a cycle", None, "u1", (131, 3), lambda x: x * x[0]),
    cpu("formula with gaps", None, "i2", (301,), into_every_other),
    *both("gather", None, "u1", (7, 9, 3), lambda x: x[FEW]),
    *both("gather of two axes", None, "f4", (7, 3, 9), lambda x: x[FEW, :, FEW], wide=True),
    *both("gather of forty axes", None, "u1", (7, 7), by_forty_indices),
    *both("scatter", None, "i2", (300,), scattered),
    gpu("scatter", None, "i2", (300,), scattered, wide=True),
    *both("scatter by a mask", None, "i2", (300,), put_in_place),
]

REDUCTIONS = [
    *both("row", "row", "f4", (1, 40_001), lambda x: clo.sum(x, 1)),
    *both("maxima of rows", "row", "i4", (3, 100), lambda x: clo.max(x.cumsum(1, "i4"), 1)),
    *both("sums of rows", "row", "i4", (3, 100), lambda x: clo.sum(x, 1, dtype="i4")),
    *both("narrow spread", "row", "f2", (3, 4096), lambda x: clo.std(x, 1)),
    gpu("row of bytes", "row", "u1", (5, 1001), lambda x: clo.max(x, 1)),
    gpu("reversed row", "row", "f2", (5, 1001), lambda x: clo.argmax(x[:, ::-1], 1), wide=True),
    gpu("aligned row", "row", "f4", (3, 4096), lambda x: clo.var(x, 1)),
    *both("column", "column", "f4", (1001, 35), lambda x: clo.mean(x, 0), wide=True),
    gpu("column of bytes", "column", "u1", (301, 67), lambda x: clo.max(x, 0)),
    gpu("complex product", None, "c8", (9, 4), lambda x: clo.prod(x * (0.125 + 0.125j), 1)),
    gpu("aligned column", "column", "f4", (9, 64), lambda x: clo.prod(x, 0)),
    *both("narrow column", "narrow column", "f4", (2001, 3), lambda x: clo.argmin(x, 0)),
    *both("short row", "short row", "f4", (701, 21), lambda x: clo.max(x, 1)),
    *both("short row of bytes", "short row", "u1", (3, 701, 3), lambda x: clo.max(x[:, 1:], 2), wide=True),
    gpu("unaligned short row", "short row", "f4", (301, 5), lambda x: clo.sum(x[1:], 1)),
    *both("general", "general", "c8", (7, 301), lambda x: clo.sum(x, 1, where=x != 3)),
    gpu("general about a mean", "general", "f4", (7, 301), lambda x: clo.var(x, 1, mean=x[:, :1])),
    gpu("widest totals", "general", "c16", (9001,), clo.var, doubles=True),
    gpu("widest totals of columns", "column", "c16", (301, 67), lambda x: clo.var(x, 0), doubles=True),
    gpu("quantised", "column", "i1", (4, 67), quantized_product),
    *both("scan", "lines", "f4", (3, 1001), lambda x: clo.cumsum(x, 1)),
    gpu("scan in tiles", "tiles", "f4", (5001,), clo.cumsum),
    gpu("scan of the widest totals", "tiles", "c16", (301,), lambda x: clo.cumprod(x * 0 + 1j), doubles=True),
    *both("positions", None, "?", (3001,), np.flatnonzero, wide=True),
    *(gpu(f"{name} bins", name, "u1", (3001,), clo.bincount) for name in ("local", "global")),
    cpu("histogram", "own", "f4", (3001,), lambda x: clo.histogram(x, 5, (0, 10))[0], wide=True),
]

RESAMPLINGS = [
    *both("bands", "bands", "u1", (35, 101, 3), resized((35, 43), **PILLOW)),
    *both("aligned bands", "bands", "u1", (35, 96, 1), resized((35, 43), **PILLOW), wide=True),
    gpu("tiles", "tiles", "u1", (45, 101, 3), resized((13, 31), **WIDE)),
    gpu("tiles of packs", "tiles", "f4", (13, 31, 4), resized((21, 43), **BORDER), wide=True),
    gpu("tiles along x", "tiles", "f4", (9, 101, 1), resized((9, 43), mode="wrap", **CUBIC)),
    gpu("tiles of wide elements", "tiles", "f8", (13, 31, 1), resized((9, 43)), doubles=True),
    gpu("tiles in fixed point", "tiles", "u1", (13, 31, 3), resized((9, 43), **OPENCV)),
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

FUSED = [
    *both("stencil", "vectors", "u1", (5, 101), clo.fuse(stencil)),
    *both("lookup", "vectors", "u1", (3, 37), looked_up),
    gpu("fused lookup", "row", "u1", (3, 101), sums(1, looked_up)),
    gpu("fused row", "row", "f4", (3, 4096), sums(1, lambda x: x * x[:, :1])),
    gpu("fused column", "column", "u1", (101, 67), sums(0, lambda x: clo.gcd(x, 6) + x[0])),
    gpu("fused short row", "short row", "f4", (301, 5), sums(1, lambda x: x * x[::-1, ::-1])),
    cpu("fused strips", "column", "f4", (101, 35), sums(0, lambda x: x * x[0])),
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

SORTS = [
    *both("sort", None, "f4", (301,), clo.sort, small=True),
    *both("argsort", None, "i2", (201, 2), lambda x: clo.argsort(x, 0), small=True, wide=True),
    cpu("long sort", None, "i2", (70_001,), clo.argsort),
    gpu("whole tiles of a sort", None, "f4", (4001,), clo.argsort),
    *both("short sorts", None, "u1", (5, 41), lambda x: clo.sort(x, 0)),
    *both("sorts of the widest keys", None, "c16", (3, 21), clo.argsort, wide=True),
    *both("selection", None, "f2", (1, 3001), lambda x: clo.top_k(x, 5).indices),
    *both("split selection", None, "c8", (301,), lambda x: clo.top_k(x, 3).indices, small=True, wide=True),
    *both("search", None, "f4", (101,), lambda x: clo.searchsorted(np.arange(9, dtype="f4"), x)),
    cpu("right search", None, "u1", (101,), lambda x: clo.searchsorted(x[:1], x, "right"), wide=True),
    cpu("members", None, "?", (101,), lambda x: clo.isin(x, x[:1])),
]  # fmt: skip

PRODUCTS = [
    gpu("product", "tiles", "f4", (35, 41), lambda x: x @ x.T),
    gpu("complex product in tiles", "tiles", "c8", (41, 13), lambda x: x.T @ x, small=True, wide=True),
    gpu("dot products", "dots", "i2", (3, 1001), lambda x: x @ x[0]),
    gpu("dot products side by side", "dots", "f4", (9, 41), lambda x: x[:, 0] @ x, wide=True),
    cpu("product", "panels", "f4", (21, 41), lambda x: x @ x.T),
    cpu("complex product in panels", "panels", "c8", (41, 13), lambda x: x.T @ x, small=True, wide=True),
    cpu("dot products", "strips", "f2", (3, 21), lambda x: x @ x[0]),
    cpu("dot products side by side", "strips", "i2", (9, 41), lambda x: x[:, 0] @ x, wide=True),
    cpu("small products", "strips", "?", (9, 3, 3), lambda x: x @ x),
]

FAMILIES = {
    "copies": COPIES,
    "formulas": FORMULAS,
    "reductions": REDUCTIONS,
    "resampling": RESAMPLINGS + SIZES,
    "fused calls": FUSED,
    "sorts": SORTS,
    "products": PRODUCTS,
    "stencils": STENCILS,
    "warps": WARPS,
    "crops": crops.STOPS,
    "remappings": warps.STOPS,
    "colours": colors.STOPS,
    "boxes": boxes.STOPS,
    "labels": COMPONENTS,
    "floods": FLOODS,
    "measurements": MEASURES,
    "distances": DISTANCES,
    "random numbers": random.STOPS,
    "small matrices": matrices.STOPS,
    "updates": updates.STOPS,
    "order statistics": ordering.STOPS,
    "signals": signals.STOPS,
}


def tour_for(profile: DeviceProfile) -> list[tuple[str, Stop]]:
    """The stops of the variants that such a device gets, each with its family."""
    kind = "gpu" if profile.gpu else "cpu"
    everything = [(family, stop) for family, stops in FAMILIES.items() for stop in stops]
    return [(family, x) for family, x in everything if x.kind == kind and (profile.float64 or not x.doubles)]
