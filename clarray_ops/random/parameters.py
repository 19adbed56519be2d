"""The parameters of distributions, with NumPy's conversions and limits. One on a device is waited for."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, check_real
from clarray_ops.dispatch.device import values_of
from clarray_ops.dispatch.operands import operand
from clarray_ops.ops.copies import converted
from clarray_ops.random.draws import is_explained

LARGEST_LAM = 2**63 - 10 * math.sqrt(2**63)  # NumPy's: ten deviations below what int64 cannot hold


class Limit(NamedTuple):
    demand: str
    is_broken: Callable[[Any], Any]  # for a host or a device array


NOT_NEGATIVE = Limit("must not be negative", lambda x: np.signbit(x) & (x == x))
POSITIVE = Limit("must be positive", lambda x: x <= 0)
A_COUNT = Limit("must not be negative", lambda x: x < 0)
A_CHANCE = Limit("must be from 0 to 1", lambda x: np.logical_not((x >= 0) & (x <= 1)))
A_MEAN = Limit(f"must be from 0 to {LARGEST_LAM}", lambda x: np.logical_not((x >= 0) & (x <= LARGEST_LAM)))


def parameter(name: str, what: str, value: Any, dtype: DType, limit: Limit | None = None) -> Any:
    """A NumPy scalar, or an array on the host or a device, of that dtype."""
    if type(value) in (int, float) or (dtype.kind == "i" and isinstance(value, np.generic)):
        found = dtype.type(int(value) if dtype.kind == "i" else value)
    else:
        data = operand(name, value, dtype if dtype.kind == "i" else None)
        check_real(name, what, data)
        if dtype.kind == "i" and not np.can_cast(data.dtype, dtype):
            raise TypeError(f"{name}: {what} must be integers that {dtype} holds, not {data.dtype}")
        found = cast(name, data, dtype)
    if limit is not None:
        check(name, what, found, limit)
    return found


def cast(name: str, data: Any, dtype: DType) -> Any:
    """Host data stays there, and without axes becomes a scalar."""
    if isinstance(data, np.ndarray | np.generic):
        return data.astype(dtype, copy=False)[()]
    return converted(name, data, dtype, "K", copy=False)


def has_values(*arrays: Any) -> bool:
    return not is_explained() or all(isinstance(x, np.ndarray | np.generic) for x in arrays)


def check(name: str, what: str, values: Any, limit: Limit, error: type[Exception] = ValueError) -> None:
    if not has_values(values):
        return
    is_broken = limit.is_broken(values)
    if is_broken.any() if values.ndim else is_broken:
        wrong = values.ravel()[int(is_broken.argmax())]
        verb = "has" if values.ndim else "is"
        raise error(f"{name}: {what} {limit.demand}, but {verb} {values_of(name, wrong)}")
