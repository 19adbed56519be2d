"""NumPy's functions of two sets and `digitize`, mended where they take 64-bit integers through float64."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.sorting import is_mixed_sign


def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """What `numpy.intersect1d` gives for a device array."""
    one, other, dtype = _comparable(ar1, ar2)
    values, *indices = np.intersect1d(one, other, assume_unique, return_indices=True)
    return (values.astype(dtype), *indices) if return_indices else values.astype(dtype)


def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Any:
    """What `numpy.setdiff1d` gives for a device array."""
    line = np.ravel(ar1) if assume_unique else np.unique(ar1)
    return line[np.isin(*_comparable(line, ar2)[:2], invert=True)]


def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Any:
    """What `numpy.setxor1d` gives for a device array."""
    if assume_unique and {type(ar1), type(ar2)} & {int, float, complex}:  # a Python number is then weak
        return np.setxor1d(ar1, ar2, assume_unique)
    one, other, dtype = _comparable(ar1, ar2)
    return np.setxor1d(one, other, assume_unique).astype(dtype)


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> Any:
    """What `numpy.digitize` gives for a device array. Bins rise or fall in the order of a sort."""
    edges = np.asarray(bins)
    if np.iscomplexobj(x) or edges.dtype.kind not in "biuf" or edges.ndim != 1:
        return np.digitize(np.asarray(x), edges, right)
    data, line, _ = _comparable(x, np.sort(edges))
    passed = np.searchsorted(line, data, "left" if right else "right")
    if np.array_equal(edges, np.sort(edges), equal_nan=True):
        return passed
    if np.array_equal(edges[::-1], np.sort(edges), equal_nan=True):
        return edges.size - passed
    raise ValueError("bins must be monotonically increasing or decreasing")


def _comparable(a: ArrayLike, b: ArrayLike) -> tuple[NDArray[Any], NDArray[Any], DType]:
    """Both in NumPy's common dtype, or as Python's integers; and that dtype."""
    one, other = np.asarray(a), np.asarray(b)
    dtype = np.result_type(one, other)
    work = object if is_mixed_sign(one.dtype, other.dtype) else dtype
    return one.astype(work), other.astype(work), dtype
