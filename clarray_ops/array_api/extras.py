"""NumPy's names that xarray expects of any namespace, though the standard lacks them."""

from __future__ import annotations

from typing import Any

import numpy as np

NAMES = frozenset([
    "angle", "cross", "cumprod", "cumsum", "einsum", "fix", "gradient", "iscomplex", "isreal", "lib",
    "median", "pad", "quantile", "transpose",
])  # fmt: skip


def numpys(name: str) -> Any:
    """NumPy's own, which hands a call on a device array back to the library."""
    if name in NAMES or isinstance(vars(np).get(name), np.ufunc):
        return getattr(np, name)
    raise AttributeError(f"module 'clarray_ops.array_api' has no attribute {name!r}")
