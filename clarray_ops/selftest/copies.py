"""The tour's stops for copies."""

from __future__ import annotations

import clarray_ops as clo
from clarray_ops.selftest.calls import (
    resized,
    to_batch,
    to_space,
    turned,
)
from clarray_ops.selftest.keywords import NEAREST
from clarray_ops.selftest.stops import Stop, both, cpu, gpu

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
    gpu("pixels, padded", "pixels", "u1", (1, 7, 101, 3), to_batch((0, 1), (1, 0))),
    gpu("pixels, padded along x", "pixels", "f2", (1, 6, 101, 1), to_batch((0, 0), (3, 2)), wide=True),
    gpu("pixels, mirrored", "pixels", "u1", (7, 101, 3), lambda x: x[:, ::-1].copy()),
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
