"""What counts as host data."""

from __future__ import annotations

import functools
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DTYPES, DType, Shape, supported_dtype
from clarray_ops.errors import OutOfRangeError, refuse_lazy


def host_array(name: str, x: Any, python_dtype: DType | None = None) -> NDArray[Any]:
    """`x` as a plain ndarray of one of our dtypes, without a copy where it already is one.

    Python numbers, and lists of them, become `python_dtype` if that is given, and must fit it.
    """
    if type(x) is not np.ndarray:
        _refuse_lossy(name, x)
        try:
            x = np.asarray(x, python_dtype if type(x) in (list, tuple, int, float, complex) else None)
        except OverflowError as error:
            raise OutOfRangeError(f"{name}: {error}") from None
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}: {error}") from None
    array: NDArray[Any] = x
    return array if array.dtype in DTYPES else array.astype(supported_dtype(name, array.dtype))


def host_out(name: str, out: Any, what: str = "out") -> NDArray[Any]:
    """`out` itself, if it is an ndarray that can be written."""
    _refuse_lossy(name, out)
    if not isinstance(out, np.ndarray):
        raise TypeError(f"{name}: {what} must be a NumPy or pyopencl array, not {type(out).__name__}")
    supported_dtype(name, out.dtype)
    if not out.flags.writeable:
        raise ValueError(f"{name}: {what} is read-only")
    check_distinct(name, what, out.shape, out.strides, out.itemsize)
    return out


def check_distinct(name: str, what: str, shape: Shape, strides: Shape, itemsize: int) -> None:
    if may_repeat(shape, strides, itemsize):
        raise ValueError(
            f"{name}: {what} is read-only because its elements overlap, as in a broadcast view "
            f"(shape {shape}, strides {strides})"
        )


@functools.lru_cache(maxsize=1024)
def may_repeat(shape: Shape, strides: Shape, itemsize: int) -> bool:
    """Whether a step along one axis can land inside what the faster axes cover."""
    covered = itemsize
    for stride, length in sorted((abs(s), n) for n, s in zip(shape, strides, strict=True) if n > 1):
        if stride < covered:
            return 0 not in shape
        covered += stride * (length - 1)
    return False


def _refuse_lossy(name: str, x: Any) -> None:
    """Refuse containers that np.asarray would accept while dropping what they mean."""
    if isinstance(x, list | tuple):
        if not set(map(type, x)) <= {bool, int, float, complex, np.ndarray}:
            for item in x:
                _refuse_lossy(name, item)
        return
    masked = sys.modules.get("numpy.ma")
    if masked is not None and isinstance(x, masked.MaskedArray):
        raise TypeError(f"{name}: a masked array would lose its mask; use .filled(value) or where=")
    refuse_lazy(name, [x])  # first, since a Delayed has every attribute
    if hasattr(x, "nnz") and hasattr(x, "todense"):
        raise TypeError(f"{name}: a sparse {type(x).__name__} is not supported; make it dense first")
