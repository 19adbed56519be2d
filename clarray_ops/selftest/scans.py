"""The tour's stops for scans and histograms."""

from __future__ import annotations

import numpy as np

import clarray_ops as clo
from clarray_ops.selftest.stops import both, cpu, gpu

SCANS = [
    *both("scan", "lines", "f4", (3, 1001), lambda x: clo.cumsum(x, 1)),
    gpu("scan in tiles", "tiles", "f4", (5001,), clo.cumsum),
    gpu("scan of the widest totals", "tiles", "c16", (301,), lambda x: clo.cumprod(x * 0 + 1j), doubles=True),
    *both("positions", None, "?", (3001,), np.flatnonzero, wide=True),
    *(gpu(f"{name} bins", name, "u1", (3001,), clo.bincount) for name in ("local", "global")),
    cpu("histogram", "own", "f4", (3001,), lambda x: clo.histogram(x, 5, (0, 10))[0], wide=True),
]
