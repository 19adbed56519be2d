"""Handing a computed array to the caller."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, drops_imaginary
from clarray_ops.arguments.host import host_out


def optional_out(name: str, out: Any) -> NDArray[Any] | None:
    return None if out is None else host_out(name, out)


def cast(x: NDArray[Any], dtype: DType) -> NDArray[Any]:
    """NumPy's unsafe cast, without the warnings: the argument checks give those that apply."""
    if drops_imaginary(x.dtype, dtype):
        x = x.real
    with np.errstate(all="ignore"):
        return x.astype(dtype, copy=False)


def deliver(result: NDArray[Any], out: NDArray[Any] | None) -> Any:
    """`out` filled with the result, or else the result, which is a scalar if it has no axes."""
    if out is None:
        return result if result.ndim else result[()]
    out[...] = cast(result, out.dtype)
    return out
