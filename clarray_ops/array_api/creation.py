"""New arrays, in the standard's default dtypes: NumPy's, except on a device without float64."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import Ints
from clarray_ops.array_api.inspection import has_float64
from clarray_ops.arrays import conversion
from clarray_ops.dispatch.config import DeviceLike
from clarray_ops.dispatch.operands import operand
from clarray_ops.dispatch.staging import WEAK
from clarray_ops.ops import creation, ranges

_NARROWER = {"f": np.dtype(np.float32), "c": np.dtype(np.complex64)}


def _dtype(name: str, dtype: Any, device: DeviceLike | None, values: Any = 0.0) -> Any:
    """For an array that is made of these values. None leaves the choice to NumPy's rules."""
    is_python = type(values) in WEAK or isinstance(values, list | tuple)
    if dtype is not None or not is_python or has_float64(device):
        return dtype
    return _NARROWER.get(operand(name, values).dtype.kind)


def asarray(
    obj: Any, /, dtype: Any = None, order: Any = None, *, device: DeviceLike | None = None,
    copy: bool | None = None,
) -> Any:  # fmt: skip
    return conversion.asarray(obj, _dtype("asarray", dtype, device, obj), order, device=device, copy=copy)


def empty(shape: Ints, dtype: Any = None, order: str = "C", *, device: DeviceLike | None = None) -> Any:
    return creation.empty(shape, _dtype("empty", dtype, device), order, device=device)


def zeros(shape: Ints, dtype: Any = None, order: str = "C", *, device: DeviceLike | None = None) -> Any:
    return creation.zeros(shape, _dtype("zeros", dtype, device), order, device=device)


def ones(shape: Ints, dtype: Any = None, order: str = "C", *, device: DeviceLike | None = None) -> Any:
    return creation.ones(shape, _dtype("ones", dtype, device), order, device=device)


def full(
    shape: Ints, fill_value: Any, dtype: Any = None, order: str = "C", *, device: DeviceLike | None = None
) -> Any:
    return creation.full(shape, fill_value, _dtype("full", dtype, device, fill_value), order, device=device)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: Any = None,
    *,
    device: DeviceLike | None = None,
) -> Any:
    return creation.eye(n_rows, n_cols, k, _dtype("eye", dtype, device), device=device)


def arange(
    start: Any, /, stop: Any = None, step: Any = 1, dtype: Any = None, *, device: DeviceLike | None = None
) -> Any:
    given = [x for x in (start, stop, step) if x is not None]
    return ranges.arange(start, stop, step, _dtype("arange", dtype, device, given), device=device)


def linspace(
    start: Any, stop: Any, /, num: int = 50, *, dtype: Any = None, device: DeviceLike | None = None,
    endpoint: bool = True,
) -> Any:  # fmt: skip
    if not has_float64(device):  # ends of a narrower dtype make the steps narrower too
        start, stop = (
            np.asarray(x, _NARROWER["c" if type(x) is complex else "f"]) if type(x) in WEAK else x
            for x in (start, stop)
        )
    return ranges.linspace(start, stop, num, endpoint, dtype=dtype, device=device)
