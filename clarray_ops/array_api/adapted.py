"""The functions whose parameters differ between the standard and NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.reductions import NO_VALUE
from clarray_ops.dispatch.operands import operand
from clarray_ops.dispatch.staging import WEAK
from clarray_ops.errors import naming_errors
from clarray_ops.ops import copies, elementwise, scans, sets, sorting


def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None, **keywords: Any) -> Any:
    """`keywords` are those of `ndarray.astype`, which xarray passes on."""
    if keywords:
        x, copy = x.astype(dtype, copy=copy, **keywords), False
    return copies.astype(x, dtype, copy=copy, device=device)


def clip(x: Any, /, min: Any = None, max: Any = None) -> Any:
    return elementwise.clip(x, min, max)


def diff(x: Any, /, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    return scans.diff(x, n, axis, *(NO_VALUE if end is None else end for end in (prepend, append)))


def searchsorted(x1: Any, x2: Any, /, side: str = "left", sorter: Any = None) -> Any:
    return sorting.searchsorted(x1, _weakly("searchsorted", x2, x1), side, sorter)


def isin(x1: Any, x2: Any, /, *, invert: bool = False) -> Any:
    return sets.isin(_weakly("isin", x1, x2), _weakly("isin", x2, x1), invert=invert)


def _weakly(name: str, x: Any, other: Any) -> Any:
    """A Python number takes the precision of a floating array, as it does in a comparison."""
    if type(x) not in WEAK or (dtype := operand(name, other).dtype).kind not in "fc":
        return x
    with naming_errors(name), np.errstate(over="ignore"):
        return np.asarray(x, np.result_type(dtype, x))
