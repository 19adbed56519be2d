"""The tour's stops for matrix products."""

from __future__ import annotations

import clarray_ops as clo
from clarray_ops.selftest.stops import cpu, gpu

PRODUCTS = [
    gpu("product", "tiles", "f4", (35, 41), lambda x: x @ x.T),
    gpu("complex product in tiles", "tiles", "c8", (41, 13), lambda x: x.T @ x, small=True, wide=True),
    gpu("dot products", "dots", "i2", (3, 1001), lambda x: x @ x[0]),
    gpu("dot products side by side", "dots", "f4", (9, 41), lambda x: x[:, 0] @ x, wide=True),
    gpu("dot products of several rows", "dots", "f4", (7, 40), lambda x: x @ x[0], small=True),
    gpu("vector times matrix", "columns", "f4", (83, 36), lambda x: x[:, 0] @ x, small=True),
    gpu("vector times odd matrix", "columns", "i2", (83, 5), lambda x: x[:, 0] @ x, small=True, wide=True),
    gpu(
        "columns of a product into a chain", "columns", "f4", (19, 3), clo.fuse(lambda x: x[:, 0] @ x * 2 + 1)
    ),
    cpu("product", "panels", "f4", (21, 41), lambda x: x @ x.T),
    cpu("complex product in panels", "panels", "c8", (41, 13), lambda x: x.T @ x, small=True, wide=True),
    cpu("dot products", "strips", "f2", (3, 21), lambda x: x @ x[0]),
    cpu("dot products side by side", "strips", "i2", (9, 41), lambda x: x[:, 0] @ x, wide=True),
    cpu("small products", "strips", "?", (9, 3, 3), lambda x: x @ x, small=True),
]
