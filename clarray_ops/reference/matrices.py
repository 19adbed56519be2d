"""A factorisation by LAPACK, laid out as the kernels give it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.matrices import NO_FAILURE, STATUS, Factorization
from clarray_ops.reference import linalg


def results(request: Factorization, *operands: NDArray[Any]) -> Any:
    """What the function returns. As with the kernels, there are no floating-point warnings."""
    name, upper = request.name, request.upper
    keywords = {} if not upper else {"upper": True} if name == "cholesky" else {"UPLO": "U"}
    with np.errstate(all="ignore"):
        return getattr(linalg, name)(*operands, **keywords)


def compute(request: Factorization, *operands: NDArray[Any]) -> NDArray[Any]:
    """A failure is raised at once."""
    found = results(request, *operands)
    if not request.sections[1:]:
        return np.asarray(found)
    if request.name == "eigh":
        found = found.eigenvectors, found.eigenvalues
    elif request.name != "slogdet":
        found = found, STATUS.type(NO_FAILURE)
    line, start = np.zeros(request.shape, request.dtype), 0
    for values, section in zip(found, request.sections, strict=True):
        np.ndarray(*section, line, start)[...] = values
        start += section.nbytes
    return line
