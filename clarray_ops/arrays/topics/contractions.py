"""Einsum and its kin."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arrays.topics.naming import named
from clarray_ops.ops import covariance, diagonals, einsum, linalg_products, vectors

FUNCTIONS: dict[Any, Any] = {
    **named(einsum, "einsum einsum_path"),
    **named(linalg_products, "matrix_power multi_dot outer cross diagonal trace", np.linalg),
    **named(vectors, "outer kron cross"),
    **named(diagonals, "diag diagflat"),
    **named(covariance, "cov corrcoef"),
}
TWINS: dict[Any, Any] = {}  # the references that are not NumPy's own function
