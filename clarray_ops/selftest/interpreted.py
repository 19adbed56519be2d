"""The tour's stops for the interpreter. They share two builds."""

from __future__ import annotations

import numpy as np

import clarray_ops as clo
from clarray_ops.selftest.stops import both

INTERPRETED = [
    *both(
        "interpreted floats", "interpreted", "f4", (9, 35), lambda x: clo.floor(clo.sqrt(x.T / 4) - x[:, 0])
    ),
    *both("interpreted integers", "interpreted", "i2", (301,), lambda x: (x - 4) // 3 << x[::-1], wide=True),
    *both("interpreted casts", "interpreted", "u1", (301,), lambda x: (x * np.float32(-2.5)).astype("i8")),
    *both("interpreted gather", "interpreted", "f2", (7, 35), lambda x: x[np.arange(9) * 5 % 7]),
    *both("interpreted reduction", "interpreted", "i4", (3, 301), lambda x: x.sum(1)),
]
