"""`numpy.linalg`, for host data. The functions are NumPy's own, but for those of Hermitian eigenvalues.

For a matrix that is not finite, LAPACK gives NaNs, an error for the whole stack, or plausible numbers.
Here that matrix gives NaNs.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.linalg import (
    LinAlgError,
    cholesky,
    cond,
    cross,
    det,
    diagonal,
    eig,
    eigvals,
    inv,
    lstsq,
    matmul,
    matrix_norm,
    matrix_power,
    matrix_rank,
    matrix_transpose,
    multi_dot,
    norm,
    outer,
    pinv,
    qr,
    slogdet,
    solve,
    svd,
    svdvals,
    tensordot,
    tensorinv,
    tensorsolve,
    trace,
    vecdot,
    vector_norm,
)
from numpy.typing import ArrayLike, NDArray

from clarray_ops.arguments.matrices import factorization, is_upper

__all__ = [
    "LinAlgError", "cholesky", "cond", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh",
    "inv", "lstsq", "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose", "multi_dot",
    "norm", "outer", "pinv", "qr", "slogdet", "solve", "svd", "svdvals", "tensordot", "tensorinv",
    "tensorsolve", "trace", "vecdot", "vector_norm",
]  # fmt: skip


def eigh(a: ArrayLike, UPLO: Any = "L") -> Any:
    matrices, missing = _finite("eigh", a, UPLO)
    result = np.linalg.eigh(matrices, UPLO)
    result.eigenvalues[missing] = result.eigenvectors[missing] = np.nan
    return result


def eigvalsh(a: ArrayLike, UPLO: Any = "L") -> NDArray[Any]:
    matrices, missing = _finite("eigvalsh", a, UPLO)
    values = np.linalg.eigvalsh(matrices, UPLO)
    values[missing] = np.nan
    return values


def _finite(name: str, a: ArrayLike, uplo: Any) -> tuple[NDArray[Any], Any]:
    """With zeros for the matrices of which an entry that is read is not finite, and which those are."""
    matrices = np.asarray(a)
    request = factorization(name, matrices, is_upper(name, uplo))
    wrong = ~np.isfinite(matrices)
    if not wrong.any():
        return matrices, False
    below = np.tri(request.order, k=-1, dtype=bool)
    missing = (wrong & (below.T if request.upper else below)).any((-2, -1))
    missing |= ~np.isfinite(matrices.diagonal(0, -2, -1).real).all(-1)
    return np.where(missing[..., None, None], 0, matrices), missing
