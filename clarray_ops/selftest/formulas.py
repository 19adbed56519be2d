"""The tour's stops for formulas and indexing."""

from __future__ import annotations

import numpy as np

import clarray_ops as clo
from clarray_ops.selftest.calls import (
    by_forty_indices,
    into_a_crop,
    into_every_other,
    put_in_place,
    scattered,
)
from clarray_ops.selftest.stops import both, cpu, gpu

FEW = np.arange(37) * 5 % 7

FORMULAS = [
    *both("formula", None, "f4", (3001,), lambda x: x * 2 + x),
    *both("formula by rows and columns", None, "i2", (35, 96), lambda x: x - x[:, :1], wide=True),
    *both("formula with libraries", None, "f4", (301,), lambda x: x // 3 + clo.gcd(x.astype("i2"), 6)),
    cpu("formula with exponents", None, "f4", (301,), lambda x: clo.ldexp(x, x.astype("i8") - 7)),
    *both("reversed formula", None, "i4", (3, 100), lambda x: -x[:, ::-1]),
    *both("complex formula", None, "c8", (301,), lambda x: x * x),
    gpu("shifted formula", None, "u1", (3001,), lambda x: ~x[1:]),
    gpu("realigned formula", None, "f4", (5, 301), into_a_crop),
    gpu("formula with ragged rows", None, "u1", (9, 101), lambda x: x[:, 3:] + x[:, :-3]),
    gpu("formula that reads past ragged rows", None, "u1", (41, 1001), lambda x: x[:, 3:] + x[:, :-3]),
    gpu("formula with a ragged broadcast row", None, "u1", (9, 101), lambda x: x - x[0]),
    gpu("unaligned formula", None, "f4", (35, 41), lambda x: -x[:, 1:]),
    cpu("formula of channels", None, "u1", (2401,), lambda x: x[:1200:2] + x[:1800:3] + x[:2400:4]),
    cpu("formula of a cycle", None, "f4", (131, 3), lambda x: x * x[0]),
    *both("formula of pixels", None, "u1", (3, 301, 3), lambda x: x[:, ::-1] * x[..., :1]),
    *both("formula of reversed channels", None, "i2", (401, 3), lambda x: x[:, ::-1] - x[0], wide=True),
    *both("formula of two short axes", None, "u1", (201, 3), lambda x: x[:, None] + x[:, :2, None]),
    *both("division by one number", None, "i2", (301,), lambda x: x // -7 + x.astype("i8") % 9),
    cpu("formula with gaps", None, "i2", (301,), into_every_other),
    *both("gather", None, "u1", (7, 9, 3), lambda x: x[FEW]),
    *both("gather of two axes", None, "f4", (7, 3, 9), lambda x: x[FEW, :, FEW], wide=True),
    *both("gather of forty axes", None, "u1", (7, 7), by_forty_indices),
    *both("scatter", None, "i2", (300,), scattered),
    gpu("scatter", None, "i2", (300,), scattered, wide=True),
    *both("scatter by a mask", None, "i2", (300,), put_in_place),
]
