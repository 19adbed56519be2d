"""The functions whose parameters differ between the standard and NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.reductions import NO_VALUE
from clarray_ops.dispatch.formulas import WEAK
from clarray_ops.dispatch.operands import operand
from clarray_ops.errors import blaming
from clarray_ops.ops import copies, elementwise, scans, sorting


def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None, **keywords: Any) -> Any:
    """Other keywords are those of `ndarray.astype`, which xarray passes on."""
    data = x.astype(dtype, copy=False, **keywords) if keywords else x
    return copies.astype(data, dtype, copy=copy and data is x, device=device)


def clip(x: Any, /, min: Any = None, max: Any = None, **keywords: Any) -> Any:
    return elementwise.clip(x, min, max, **keywords)


def diff(x: Any, /, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    return scans.diff(x, n, axis, *(NO_VALUE if end is None else end for end in (prepend, append)))


def searchsorted(x1: Any, x2: Any, /, side: str = "left", sorter: Any = None) -> Any:
    """A Python float takes the precision of the array, as it does in a comparison."""
    if type(x2) in WEAK and (dtype := operand("searchsorted", x1).dtype).kind in "fc":
        with blaming("searchsorted"), np.errstate(over="ignore"):
            x2 = np.asarray(x2, np.result_type(dtype, x2))
    return sorting.searchsorted(x1, x2, side, sorter)
