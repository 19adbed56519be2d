"""The tour's stops for reductions."""

from __future__ import annotations

from typing import Any

import clarray_ops as clo
from clarray_ops.selftest.calls import (
    fused,
    quantized_product,
)
from clarray_ops.selftest.stops import both, cpu, gpu


def _with_nans(x: Any) -> Any:
    return clo.where(x == 3, float("nan"), x)


_summed = fused(lambda x: x * x[0], lambda y, x: clo.sum(y, 0) * 2)
_pooled = fused(lambda x: x + 1, lambda y, x: clo.max(y, (1, 3)) * 2)

REDUCTIONS = [
    gpu("row", "row", "f4", (1, 66_001), lambda x: clo.sum(x, 1)),
    gpu("long sum", "row", "f4", (1, 40_001), lambda x: clo.sum(x, 1)),
    cpu("row", "row", "f4", (1, 40_001), lambda x: clo.sum(x, 1), small=True),
    *both("maxima of rows", "row", "i4", (3, 100), lambda x: clo.max(x.cumsum(1, "i4"), 1)),
    *both("sums of rows", "row", "f2", (3, 101), lambda x: clo.sum(x, 1)),
    *both("whole sums", "row", "i4", (3, 100), lambda x: clo.sum(x, 1, dtype="i4")),
    *both("narrow spread", "row", "f2", (3, 4096), lambda x: clo.std(x, 1)),
    gpu("row of bytes", "row", "u1", (5, 1001), lambda x: clo.max(x, 1)),
    gpu("reversed row", "row", "f2", (5, 1001), lambda x: clo.argmax(x[:, ::-1], 1), wide=True),
    gpu("unaligned halves", "row", "f2", (5, 1001), lambda x: clo.mean(x, 1), wide=True),
    *both("pixels", "pixels", "u1", (2, 1001, 3), lambda x: clo.sum(x, 1)),
    *both("pixels of floats", "pixels", "f4", (4001, 2), lambda x: clo.var(x[1:], 0), wide=True),
    gpu("fused general", "general", "u1", (1001, 3), _summed),
    *both("fused pixels", "pixels", "u1", (1001, 3), _summed),
    gpu("windows", "window", "f4", (129, 2, 128, 2), lambda x: clo.mean(x, (1, 3)), wide=True),
    gpu("fused windows", "window", "u1", (129, 2, 128, 2), _pooled),
    gpu("aligned row", "row", "f4", (3, 4096), lambda x: clo.var(x, 1)),
    *both("column", "column", "f4", (1001, 35), lambda x: clo.mean(x, 0), wide=True),
    gpu("column of bytes", "column", "u1", (301, 67), lambda x: clo.max(x, 0)),
    gpu("complex product", None, "c8", (9, 4), lambda x: clo.prod(x * (0.125 + 0.125j), 1)),
    gpu("aligned column", "column", "f4", (9, 64), lambda x: clo.prod(x, 0)),
    *both("narrow column", "narrow column", "f4", (2001, 3), lambda x: clo.argmin(x, 0)),
    *both("short row", "short row", "f4", (701, 21), lambda x: clo.max(x, 1)),
    *both("short row of bytes", "short row", "u1", (3, 701, 3), lambda x: clo.max(x[:, 1:], 2), wide=True),
    gpu("unaligned short row", "short row", "f4", (301, 5), lambda x: clo.sum(x[1:], 1)),
    cpu("first true", "row", "u1", (3, 2001), lambda x: clo.argmax(x.cumsum(1) > 900, 1)),
    cpu("spaced row", "spaced row", "f4", (701, 4), lambda x: clo.nanargmax(_with_nans(x)[:, :3]), wide=True),
    cpu("spaced column", "spaced column", "f4", (41, 301, 3), lambda x: clo.nanvar(_with_nans(x)[..., 1], 0)),
    cpu("complex column", "spaced column", "c8", (9, 40), lambda x: clo.max(x, 0), wide=True),
    gpu("mean of numbers", "column", "f4", (21, 64), lambda x: clo.nanmean(_with_nans(x), 0), wide=True),
    *both("general", "general", "c8", (7, 301), lambda x: clo.sum(x, 1, where=x != 3)),
    gpu("general about a mean", "general", "f4", (7, 301), lambda x: clo.var(x, 1, mean=x[:, :1])),
    gpu("widest totals", "general", "c16", (9001,), clo.var, doubles=True),
    gpu("widest totals of columns", "column", "c16", (301, 67), lambda x: clo.var(x, 0), doubles=True),
    gpu("quantised", "column", "i1", (4, 67), quantized_product),
]
