"""Linear algebra."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arrays.topics.naming import named
from clarray_ops.ops import matrices
from clarray_ops.reference import linalg

FUNCTIONS = named(matrices, "solve inv det slogdet cholesky eigh eigvalsh", np.linalg)
# The references that are not NumPy's own function.
TWINS: dict[Any, Any] = named(linalg, "eigh eigvalsh", np.linalg)
