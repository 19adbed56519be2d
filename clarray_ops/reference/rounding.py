"""Rounding to decimals."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def round(a: ArrayLike, decimals: int = 0, out: NDArray[Any] | None = None) -> Any:
    """NumPy's, but a float that overflows when it is multiplied by 10**decimals stays as it is."""
    data = np.array(a)  # a copy, since `out` may overlap it
    with np.errstate(all="ignore"):
        found = np.round(data, decimals, out)
    if data.dtype.kind not in "fc" or decimals <= 0:
        return found
    result = np.asarray(found)
    for own, given in [(result.real, data.real), (result.imag, data.imag)][: 1 + (data.dtype.kind == "c")]:
        np.copyto(own, given, "unsafe", ~np.isfinite(own))
    return result[()] if out is None else out
