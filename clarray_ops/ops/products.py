"""Products of matrices and vectors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import (
    DType,
    Shape,
    axis_of,
    check_cast,
    check_casting,
    check_out,
    drops_imaginary,
    memory_order,
    shape_of,
    supported_dtype,
    warn_of_discard,
)
from clarray_ops.arguments.products import Product, check_axes, stacked, stretched, summed_axes
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.formulas import loop_dtypes
from clarray_ops.dispatch.operands import Data, Out, operand, output
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs
from clarray_ops.ops.shapes import flattened, with_axes_joined
from clarray_ops.ops.universal import only_out
from clarray_ops.primitives.product import Contract


@operation
def matmul(
    x1: Data, x2: Data, /, out: Out = None, *, casting: Any = "same_kind", order: str | None = "K",
    dtype: DTypeLike | None = None, subok: bool = True, **keywords: Any,
) -> Result:  # fmt: skip
    """`numpy.matmul`, and the operator `@`, for every dtype. float16 is summed in float32.

    >>> clo.asarray([[1, 2], [3, 4]]) @ clo.asarray([10, 1])
    Array([12, 34])
    """

    def product(a: Shape, b: Shape, loop: DType) -> Product:
        check_axes("matmul", a, b)
        return stacked("matmul", a, b, loop, (len(a) - 1, max(len(b) - 2, 0)), (len(a) > 1, len(b) > 1))

    return _as_ufunc(np.matmul, product, x1, x2, out, casting, order, dtype, keywords)


@operation
def vecdot(
    x1: Data, x2: Data, /, out: Out = None, *, axis: int = -1, casting: Any = "same_kind",
    order: str | None = "K", dtype: DTypeLike | None = None, subok: bool = True, **keywords: Any,
) -> Result:  # fmt: skip
    """`numpy.vecdot`: the sum of conj(x1) * x2 along an axis, without an array of the products.

    >>> clo.vecdot(clo.asarray([[1, 2], [3, 4]]), [10, 1], axis=0)
    Array([13, 24])
    """

    def product(a: Shape, b: Shape, loop: DType) -> Product:
        check_axes("vecdot", a, b)
        summed = axis_of("vecdot", axis, len(a)), axis_of("vecdot", axis, len(b))
        return stacked("vecdot", a, b, loop, summed, (0, 0), conjugate=True)

    if keywords and "axes" not in keywords:
        keywords["axis"] = axis
    return _as_ufunc(np.vecdot, product, x1, x2, out, casting, order, dtype, keywords)


def _as_ufunc(
    function: Any, product: Callable[[Shape, Shape, DType], Product], x1: Data, x2: Data, out: Any,
    casting: Any, order: Any, dtype: Any, keywords: dict[str, Any],
) -> Any:  # fmt: skip
    """`keywords` are those of a ufunc that have no kernel."""
    name, scalar = function.__name__, out is not ...
    a, b, target = operand(name, x1), operand(name, x2), output(name, only_out(out) if scalar else None)
    if unknown := keywords.keys() - {"axes", "axis", "keepdims", "signature"}:
        raise TypeError(f"{name}: unexpected keyword argument {min(unknown)!r}")
    check_casting(name, casting)
    if keywords:
        given = {"out": target, "casting": casting, "order": order, **keywords}
        given |= {} if dtype is None else {"dtype": dtype}
        return by_numpy(name, function, (a, b), given, f"{name} with {' and '.join(sorted(keywords))}")
    signature = None if dtype is None else (None, None, supported_dtype(name, dtype))
    loop = loop_dtypes(name, function, (a.dtype, b.dtype, None), signature, casting)[-1]
    request, order = product(shape_of(a), shape_of(b), loop), memory_order(name, order)
    if target is not None:
        check_cast(name, loop, target.dtype, casting)
        request = stretched(
            request, shape_of(target), (a.ndim > 1) + (b.ndim > 1) if function is np.matmul else 0
        )
        check_out(name, target, request.shape, None)
    kinds = [(a.dtype, loop), (b.dtype, loop), (loop, loop if target is None else target.dtype)]
    if any(drops_imaginary(*cast) for cast in kinds):
        warn_of_discard(name)
    return bind(Contract(request, order if order in "AF" else "C"), a, b, out=target, scalar=scalar)


@operation
def dot(a: Data, b: Data, out: Out = None) -> Result:
    """`numpy.dot`.

    >>> int(clo.dot(clo.asarray([1, 2, 3]), [4, 5, 6]))
    32
    """
    return _all_pairs("dot", a, b, -2, out)


@operation
def inner(a: Data, b: Data, /) -> Result:
    """`numpy.inner`."""
    return _all_pairs("inner", a, b, -1, None)


def _all_pairs(name: str, x1: Data, x2: Data, axis: int, out: Out) -> Any:
    """The sum along the last axis of one and that axis of the other, for all their other elements."""
    a, b, target = operand(name, x1), operand(name, x2), output(name, out)
    dtype = np.result_type(a.dtype, b.dtype)
    if not (a.ndim and b.ndim):
        check_out(name, target, shape_of(a) or shape_of(b), dtype)
        return ufuncs.multiply(a, b, out=target)
    summed = a.ndim - 1, max(b.ndim + axis, 0)
    request = stacked(name, shape_of(a), shape_of(b), dtype, summed, (a.ndim - 1, b.ndim - 1))
    check_out(name, target, request.shape, dtype)
    return bind(Contract(request), a, b, out=target)


@operation
def vdot(a: Data, b: Data, /) -> Result:
    """`numpy.vdot`."""
    left, right = (flattened("vdot", operand("vdot", x)) for x in (a, b))
    return vecdot(left, right)


@operation
def tensordot(a: Data, b: Data, axes: Any = 2) -> Result:
    """`numpy.tensordot`. An operand is copied only if its summed axes cannot be seen as one.

    >>> clo.tensordot(clo.ones((2, 3, 4)), clo.ones((4, 3)), axes=([1, 2], [1, 0]))
    Array([12., 12.])
    """
    name = "tensordot"
    left, right = operand(name, a), operand(name, b)
    pairs = summed_axes(name, shape_of(left), shape_of(right), axes)
    x, y = (with_axes_joined(one, summed) for one, summed in zip((left, right), pairs, strict=True))
    dtype, own = np.result_type(x.dtype, y.dtype), (x.ndim - 1, y.ndim - 1)
    return bind(Contract(stacked(name, shape_of(x), shape_of(y), dtype, own, own)), x, y, scalar=False)
