"""A fixed list of small calls that together take every path of paths.py, and need no float64 if they can.

The properties in tests/kernels take the same paths with more shapes, but only by chance.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops import quantized
from tests.kernels.machines import forced


class Stop(NamedTuple):
    name: str
    kind: str  # "gpu" or "cpu"
    variant: str | None
    dtype: str
    shape: tuple[int, ...]
    function: Callable  # of an array, on the device or on the host
    small: bool = False  # whether only small tuning numbers let so small an array take the path
    wide: bool = False
    doubles: bool = False  # whether it needs float64

    def __str__(self):
        return f"{self.kind} {self.name}" + ", 64-bit" * self.wide

    def data(self):
        """Small whole numbers, whose sums are exact in any order."""
        return np.random.default_rng(0).integers(0, 8, self.shape).astype(self.dtype)

    def planned(self, **limits):
        return forced(self.kind, self.variant, small=self.small, wide_indices=self.wide, **limits)

    def run(self, **limits):
        x = clo.asarray(self.data())
        with self.planned(**limits):
            return self.function(x).get()

    def check(self, **limits):
        """Integers are exact. A float has suffered at most a few dozen roundings, of values below 10."""
        with clo.config_context(backend="numpy"):
            expected = np.asarray(self.function(self.data()))
        found = self.run(**limits)
        if expected.dtype.kind in "fc":
            error = 32 * np.finfo(np.promote_types(expected.dtype, np.float32)).eps * 10
            assert_allclose(found, expected, rtol=np.finfo(expected.dtype).eps, atol=error, strict=True)
        else:
            assert_array_equal(found, expected, strict=True)


def resized(size, view=lambda x: x, stored=None, **keywords):
    """`stored` is the order in memory of the result's axes, which are H, W and C."""

    def function(x):
        x, out = view(x), None
        if stored:
            lengths = dict(zip("HWC", (*size, x.shape[2]), strict=True))
            out = np.empty_like(x, shape=[lengths[letter] for letter in stored], order="C")
            out = out.transpose([*map(stored.index, "HWC")])
        return clo.resize(x, size, **{"axes": (0, 1), **keywords}, out=out)

    return function


def to_batch(*paddings):
    return lambda x: clo.space_to_batch_nd(x, (2, 2), paddings, constant_values=9)


def to_space(*crops):
    return lambda x: clo.batch_to_space_nd(x, (2, 2), crops)


def turned(*axes):
    return lambda x: clo.ascontiguousarray(x.transpose(*axes))


def blurred(sigma, mode, axes=0):
    return lambda x: clo.gaussian_filter(x, sigma, axes=axes, mode=mode)


def by_forty_indices(x):
    """With the lengths of their axes, they are more inputs than one formula can take."""
    spread = x.reshape(7, *[1] * 38, 7)
    return spread[(x[0] % 7, *[x[1] * 0] * 38, x[2] % 7)]


def scattered(x):
    y = x.copy()
    y[np.arange(150) * 7 % 31] = x[:150]
    return y


def put_in_place(x):
    y = x.copy()
    y[x > 3] = x.ravel()[: int((x > 3).sum())]
    return y


def into_a_crop(x):
    return clo.negative(x[:, 1:], out=np.zeros_like(x)[:, 1:])


def into_every_other(x):
    return clo.negative(x[::2], out=np.zeros_like(x)[::2])


def quantized_product(x):
    return quantized.reduce_prod(x, 0, q=quantized.Params(0.5, -1, "i1"), out_q=quantized.Params(1.0, 0))


def fused(first, then):
    """`then` takes the result of `first`, and the array."""
    return lambda x: clo.fuse(lambda x: then(first(x), x))(x)


def planar(y, x):
    return clo.ascontiguousarray((y * x[0, 0]).transpose(2, 0, 1))


def sums(axis, formula):
    return fused(formula, lambda y, x: clo.sum(y, axis))


def with_odd_planes(x):
    """Its rows are whole words, and its planes are one element more."""
    return x[:, :-1].reshape(len(x), -1, 64)


def largest(axis):
    return lambda y, x: clo.max(y * 2, axis)


def both(name, *rest, **keywords):
    return [Stop(name, kind, *rest, **keywords) for kind in ("gpu", "cpu")]


def gpu(name, *rest, **keywords):
    return Stop(name, "gpu", *rest, **keywords)


def cpu(name, *rest, **keywords):
    return Stop(name, "cpu", *rest, **keywords)


NEAREST, CUBIC = {"method": "nearest"}, {"method": "cubic"}
WIDE, BORDER = {"method": "cubic", "antialias": True}, {"mode": "constant", "cval": 9}
PILLOW, OPENCV = {"compat": "pillow", "method": "lanczos"}, {"compat": "opencv", "method": "linear"}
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
    *both("complex formula", None, "c8", (301,), lambda x: x * x),
    gpu("shifted formula", None, "u1", (3001,), lambda x: ~x[1:]),
    gpu("skewed formula", None, "f4", (5, 301), into_a_crop),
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
    gpu("weighted bins", "own", "u1", (3001,), lambda x: clo.bincount(x, x.astype("f4")), doubles=True),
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
        for mode in ("reflect", "symmetric", "edge", "constant", "renormalize")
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

PLANES, FLOATS = {"axes": (1, 2)}, {"dtype": "f4"}
FUSED = [
    gpu("fused row", "row", "f4", (3, 4096), sums(1, lambda x: x * x[:, :1])),
    gpu("fused column", "column", "u1", (101, 67), sums(0, lambda x: clo.gcd(x, 6) + x[0])),
    gpu("fused short row", "short row", "f4", (301, 5), sums(1, lambda x: x * x[::-1, ::-1])),
    cpu("fused strips", "column", "f4", (101, 35), sums(0, lambda x: x * x[0])),
    *both("fused bands", "bands", "u1", (35, 101, 3), fused(resized((35, 43), **PILLOW), planar)),
    gpu("fused tiles", "tiles", "u1", (45, 101, 3), fused(resized((13, 31), **WIDE, **FLOATS), planar)),
    gpu("fused columns", "columns", "f4", (13, 101, 3), fused(resized((37, 151)), planar)),
    gpu("fused direct", "direct", "f4", (7, 9, 35), fused(resized((9, 5)), planar)),
    cpu("fused lines", "lines", "f4", (21, 141, 3), fused(resized((9, 19), **WIDE), planar)),
    cpu("folded lines", "lines", "f4", (21, 41, 3), fused(resized((9, 19)), largest(2))),
    cpu("folded rings", "rings", "f4", (5, 9, 31), fused(resized((21, 67), **PLANES), largest(0))),
    gpu("folds of rows", "columns", "f4", (5, 9, 101), fused(resized((37, 151), **PLANES), largest(0))),
    gpu("folds along x", "folds", "f4", (9, 31, 5), fused(resized((9, 67)), largest((0, 2)))),
    cpu("folds", "folds", "f4", (61, 141, 3), fused(resized((9, 19), **WIDE), largest(2)), wide=True),
    cpu("x-first folds", "folds", "f4", (3, 5, 141), fused(resized((41, 19), **PLANES, **WIDE), largest(0))),
    gpu("folded tiles", "tiles", "f4", (45, 101, 3), fused(resized((13, 31), **WIDE), largest(2)), wide=True),
    gpu(
        "folded tiles of unaligned planes", "tiles", "f4", (3, 25 * 64 + 1),
        fused(resized((9, 13), with_odd_planes, **PLANES, **WIDE), largest(0)),
    ),
]  # fmt: skip

SORTS = [
    *both("sort", None, "f4", (301,), clo.sort, small=True),
    *both("argsort", None, "i2", (201, 2), lambda x: clo.argsort(x, 0), small=True, wide=True),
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

TOUR = [*COPIES, *FORMULAS, *REDUCTIONS, *RESAMPLINGS, *FUSED, *SORTS, *PRODUCTS]
STOPS = {str(stop): stop for stop in TOUR}
