"""The functions of `numpy.linalg` that have no kernel.

For device operands each is a visible fallback, whose results return to the device. Host operands alone go
straight to NumPy.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.reductions import NO_VALUE
from clarray_ops.dispatch.explaining import explanation
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.operands import Data, holds_device_array
from clarray_ops.errors import named


def by_lapack(
    name: str, function: Callable[..., Any], *args: Any, what: str | None = None, **keywords: Any
) -> Any:
    """`what` is the use of the function that has no kernel, if others have."""
    if explanation() or holds_device_array([*args, *keywords.values()]):
        return by_numpy(name, function, args, keywords, what, stacklevel=4)
    for x in args:
        if isinstance(x, np.ndarray) and type(x) is not np.ndarray:
            host_array(name, x)  # refuses a masked array
    return function(*args, **keywords)


@named
def eig(a: Data) -> Any:
    """`numpy.linalg.eig`, on the host."""
    return by_lapack("eig", np.linalg.eig, a)


@named
def eigvals(a: Data) -> Any:
    """`numpy.linalg.eigvals`, on the host."""
    return by_lapack("eigvals", np.linalg.eigvals, a)


@named
def svd(a: Data, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    """`numpy.linalg.svd`, on the host."""
    return by_lapack("svd", np.linalg.svd, a, full_matrices, compute_uv, hermitian)


@named
def svdvals(x: Data, /) -> Any:
    """`numpy.linalg.svdvals`, on the host."""
    return by_lapack("svdvals", np.linalg.svdvals, x)


@named
def qr(a: Data, mode: str = "reduced") -> Any:
    """`numpy.linalg.qr`, on the host."""
    return by_lapack("qr", np.linalg.qr, a, mode)


@named
def lstsq(a: Data, b: Data, rcond: float | None = None) -> Any:
    """`numpy.linalg.lstsq`, on the host."""
    return by_lapack("lstsq", np.linalg.lstsq, a, b, rcond)


@named
def pinv(a: Data, rcond: Data | None = None, hermitian: bool = False, *, rtol: Any = NO_VALUE) -> Any:
    """`numpy.linalg.pinv`, on the host."""
    given: dict[str, Any] = {} if rtol is NO_VALUE else {"rtol": rtol}
    return by_lapack("pinv", np.linalg.pinv, a, rcond, hermitian, **given)


@named
def matrix_rank(
    A: Data, tol: Data | None = None, hermitian: bool = False, *, rtol: Data | None = None
) -> Any:
    """`numpy.linalg.matrix_rank`, on the host."""
    return by_lapack("matrix_rank", np.linalg.matrix_rank, A, tol, hermitian, rtol=rtol)


@named
def cond(x: Data, p: Any = None) -> Any:
    """`numpy.linalg.cond`, on the host."""
    return by_lapack("cond", np.linalg.cond, x, p)


@named
def tensorsolve(a: Data, b: Data, axes: Any = None) -> Any:
    """`numpy.linalg.tensorsolve`, on the host."""
    return by_lapack("tensorsolve", np.linalg.tensorsolve, a, b, axes)


@named
def tensorinv(a: Data, ind: int = 2) -> Any:
    """`numpy.linalg.tensorinv`, on the host."""
    return by_lapack("tensorinv", np.linalg.tensorinv, a, ind)
