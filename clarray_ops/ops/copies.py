"""Copies and casts."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import (
    check_cast,
    drops_imaginary,
    memory_order,
    supported_dtype,
    warn_of_discard,
)
from clarray_ops.dispatch.allocation import placed
from clarray_ops.dispatch.bind import as_scalar
from clarray_ops.dispatch.calls import Operation, call, operation
from clarray_ops.dispatch.formulas import Builder
from clarray_ops.dispatch.lazy import Lazy
from clarray_ops.dispatch.operands import Data, Operand, exact_layout, is_scalar, operand
from clarray_ops.dispatch.views import as_ours, sliced
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed


@narrowed
@named
def copy(a: Data, order: str | None = "K", subok: bool = False) -> Result:
    """`numpy.copy`.

    >>> clo.copy(clo.asarray([1, 2, 3])[::-1])
    Array([3, 2, 1])
    """
    return converted("copy", operand("copy", a), None, order, keep_scalar=False)


@operation
def ascontiguousarray(a: Data, dtype: DTypeLike | None = None) -> Result:
    """`numpy.ascontiguousarray`: `a` itself if it is in C order already. A cast is part of the same pass.

    >>> clo.ascontiguousarray(clo.zeros((8, 32, 32, 3)).transpose(0, 3, 1, 2), "float16").strides
    (6144, 2048, 64, 2)
    """
    name = "ascontiguousarray"
    data: Any = operand(name, a, None if dtype is None else supported_dtype(name, dtype))
    if not data.ndim:
        data = data.derived(np.atleast_1d) if isinstance(data, Lazy) else sliced(name, data, 0, None)
    return converted(name, data, dtype, "C", copy=False)


@operation
def astype(x: Data, dtype: DTypeLike, /, *, copy: bool = True, device: Any = None) -> Result:
    """`numpy.astype`. A float becomes an integer by truncation.

    >>> clo.astype(clo.asarray([1.7, -2.7]), "int8")
    Array([ 1, -2], dtype=int8)
    """
    data: Any = operand("astype", x)
    result = converted("astype", data, supported_dtype("astype", dtype), "K", copy=copy)
    if device is not None:
        result = placed("astype", result, device)
    return as_scalar(result) if isinstance(x, np.generic) else result


def converted(
    name: str, data: Operand, dtype: DTypeLike | None, order: Any, casting: Any = "unsafe", *,
    copy: bool = True, keep_scalar: bool = True,
) -> Any:  # fmt: skip
    """Without `copy`, it is `data` itself if that has the dtype and the order."""
    return call(_CONVERTED, (name, data, dtype, order, casting, copy, keep_scalar))


def _converted(
    name: str, data: Operand, dtype: DTypeLike | None, order: Any, casting: Any, copy: bool, keep_scalar: bool
) -> Any:
    wanted, order = data.dtype if dtype is None else supported_dtype(name, dtype), memory_order(name, order)
    check_cast(name, data.dtype, wanted, casting)
    if not copy and wanted == data.dtype:
        layout = exact_layout(name, data)
        has = {"K": True, "A": layout.packed, "C": layout.c_contiguous, "F": layout.transposed.c_contiguous}
        if has[order]:
            return as_ours(data)
    if drops_imaginary(data.dtype, wanted):
        warn_of_discard(name)
    formula, scalar = Builder(name), keep_scalar and is_scalar(data)
    return formula.run(formula.term(data, wanted), order="like" if order == "K" else order, scalar=scalar)


_CONVERTED = Operation("copy", _converted)
