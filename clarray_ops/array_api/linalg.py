"""The standard's `linalg` extension: `clarray_ops.linalg`, but that eigenvalues are always complex."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.linalg import *  # noqa: F403
from clarray_ops.linalg import __all__ as __all__
from clarray_ops.ops import lapack


def eig(x: Any, /) -> Any:  # type: ignore[no-redef]
    result = lapack.eig(x)
    return result._make(map(_as_complex, result))


def eigvals(x: Any, /) -> Any:  # type: ignore[no-redef]
    return _as_complex(lapack.eigvals(x))


def _as_complex(x: Any) -> Any:
    return x.astype(np.result_type(x.dtype, 1j), copy=False)
