"""The tour's stops for scans, masks and histograms."""

from __future__ import annotations

from typing import Any

import numpy as np

import clarray_ops as clo
from clarray_ops.selftest.stops import both, cpu, gpu


def _reversed_where_picked(x: Any) -> Any:
    result, mask = x.copy(), x > 3
    result[mask] = x[mask][::-1]
    return result


def _columns_replaced(x: Any) -> Any:
    """Which takes positions, and no claims."""
    result, mask = x.copy(), x[0] > 3
    result[:, mask] = x[::-1, mask]
    return result


def _rows_of_a_crop(x: Any) -> Any:
    return x[:, 1:][x[:, 1:, 0] > 3]


def _histogram(x: Any) -> Any:
    """Whole numbers lie on some of the edges."""
    return clo.histogram(x, 5, (0, 10))[0]


def _uneven_histogram(x: Any) -> Any:
    return clo.histogram(x[::2], np.array([1, 2, 2, 3, 7], np.float32))[0]


def _weighted(x: Any) -> Any:
    return clo.bincount(x * 99, (x[::-1] - 4).astype("f8"))


_fused_histogram = clo.fuse(lambda x: _histogram(x + 1))

SCANS = [
    gpu("scan", "lines", "f4", (301, 3), lambda x: clo.cumsum(x, 0)),
    cpu("scan in order", "lines", "i4", (3, 101), lambda x: clo.lcm.accumulate(x + 1, 1), wide=True),
    gpu("scan in tiles", "tiles", "f4", (9001,), clo.cumsum, small=True),
    gpu("scan of several lines", "tiles", "f4", (31, 11), lambda x: clo.cumprod(x % 2 + 1, 1), wide=True),
    gpu("scan of the widest totals", "tiles", "c16", (301,), lambda x: clo.cumprod(x * 0 + 1j), doubles=True),
    cpu("scan", "runs", "f4", (2, 3001), lambda x: clo.cumsum(x, 1), small=True),
    cpu("scan of integers", "runs", "i2", (2001,), clo.cumsum),
    cpu("scan of products", "runs", "f4", (301,), lambda x: clo.cumprod(x % 2 * 2 - 1)),
    cpu("scan of maxima", "runs", "f4", (301,), clo.maximum.accumulate),
    cpu("scan with gaps", "runs", "u1", (1001,), lambda x: clo.cumsum(x[::-2]), wide=True),
    cpu("scan of columns", "strips", "f4", (41, 37), lambda x: clo.cumsum(x, 0)),
    cpu("scan of columns", "strips", "u1", (131, 37), lambda x: clo.cumsum(x, 0), wide=True),
    *both("mask", None, "f4", (5001,), _reversed_where_picked),
    *both("masked rows", None, "u1", (31, 12, 3), _rows_of_a_crop, wide=True),
    *both("masked columns", None, "i2", (3, 100), _columns_replaced),
    *both("positions", None, "f4", (3001,), lambda x: np.flatnonzero(x[1:]), wide=True),
    *both("coordinates", None, "?", (31, 14), lambda x: np.argwhere(x[:, ::2])),
    *both("each coordinate", None, "?", (5, 7, 14), lambda x: np.stack(np.nonzero(x))),
    *(gpu(f"{name} bins", name, "u1", (5001,), clo.bincount) for name in ("local", "global")),
    cpu("bins", "own", "u1", (3001,), clo.bincount, small=True),
    gpu("weighted bins in words", None, "i2", (3001,), _weighted, small=True, doubles=True),
    *both("histogram", None, "f4", (5001,), _fused_histogram),
    *both("uneven histogram", None, "f4", (3001,), _uneven_histogram, wide=True),
]
