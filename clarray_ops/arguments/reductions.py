"""The arguments of the reductions, with NumPy's rules for their dtypes."""

from __future__ import annotations

import enum
import math
from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    axes_of,
    check_broadcast,
    check_out,
    drops_imaginary,
    flag,
    integer,
    integers,
    number,
    real_dtype,
    real_number,
    shape_of,
    supported_dtype,
    warn_of_discard,
)
from clarray_ops.arguments.formulas import Rule, Term
from clarray_ops.errors import OutOfRangeError, shown, warn


class Missing(enum.Enum):
    NO_VALUE = 0

    def __repr__(self) -> str:
        return "<no value>"


NO_VALUE = Missing.NO_VALUE
EXTREMES = ("min", "max", "fmin", "fmax")
INT64, UINT64, FLOAT64 = np.dtype(np.int64), np.dtype(np.uint64), np.dtype(np.float64)


class Reduction(NamedTuple):
    """Its operands are the array, then the mask if `masked`, then the means if `centered`."""

    name: str
    shape: Shape
    dtype: DType
    op: str
    axes: Shape  # sorted
    initial: bytes | None = None  # one element of `dtype`
    ddof: float = 0.0
    masked: bool = False
    centered: bool = False
    before: Term | None = None  # what to make of each element first
    rule: Rule | None = None  # for the op "combine"
    skips_nan: bool = False  # for the averages and positions of floats; nothing but NaNs gives NaN, or -1


def check_total(
    op: str,
    a: Shaped,
    axis: Any,
    dtype: Any,
    out: Shaped | None,
    keepdims: Any,
    initial: Any,
    where: Shaped | None,
    name: str | None = None,
) -> Reduction:
    """For sum, prod, sum_square, norm, min, max, their NaN-skipping fmin and fmax, any, all and combine."""
    name, shape = name or f"reduce_{op}", shape_of(a)
    axes = reduced_axes(name, shape, axis, scalar_has_axis=True)
    result = _total_dtype(name, op, a.dtype, dtype, out)
    has_initial = initial is not NO_VALUE and initial is not None
    if op in EXTREMES and has_initial and out is not None and dtype is None:
        result = np.promote_types(result, out.dtype)  # `out` may hold what the data's dtype cannot
    if not has_initial and (op in EXTREMES or initial is None):
        if where is not None:
            raise ValueError(f"{name}: where= needs initial=, for the outputs that it leaves with no element")
        _refuse_empty(name, shape, axes, "give initial=")
    request = Reduction(
        name, reduced_shape(name, shape, axes, keepdims), result, op, axes,
        _initial(name, initial, result) if has_initial else None, 0.0, where is not None,
    )  # fmt: skip
    _check_operands(request, shape, out, where)
    if drops_imaginary(a.dtype, result) and op not in ("sum_square", "norm"):
        warn_of_discard(name)
    return request


def check_average(
    op: str, a: Shaped, axis: Any, dtype: Any, out: Shaped | None, keepdims: Any, where: Shaped | None,
    ddof: Any = 0, mean: Shaped | None = None, correction: Any = NO_VALUE, name: str | None = None,
) -> Reduction:  # fmt: skip
    """For mean, var and std."""
    name, shape = name or ("reduce_mean" if op == "mean" else op), shape_of(a)
    axes = reduced_axes(name, shape, axis, scalar_has_axis=False)
    ddof = real_number(name, "ddof", ddof)
    if correction is not NO_VALUE:
        if ddof != 0:
            raise ValueError(
                f"{name}: give ddof or correction, not both (got {ddof} and {shown(correction)})"
            )
        ddof = real_number(name, "correction", correction)
    if not math.isfinite(ddof):
        raise ValueError(f"{name}: ddof must be finite, not {ddof}")
    data = a.dtype if mean is None else np.result_type(a.dtype, mean.dtype)
    result = _average_dtype(op, data, out) if dtype is None else supported_dtype(name, dtype)
    request = Reduction(
        name, reduced_shape(name, shape, axes, keepdims), result, op, axes,
        None, ddof, where is not None, mean is not None,
    )  # fmt: skip
    if mean is not None:
        check_broadcast(name, "mean", shape_of(mean), shape)
    _check_operands(request, shape, out, where)
    for root in (result,) if out is None else (result, out.dtype):
        if op == "std" and root.kind not in "fc" and (request.shape or out is not None):
            raise TypeError(f"{name}: a square root needs a floating dtype, not {root}")
    if op == "mean" and drops_imaginary(data, result):
        warn_of_discard(name)
    if math.prod([shape[axis] for axis in axes]) <= ddof:
        warn("Mean of empty slice" if op == "mean" else "Degrees of freedom <= 0 for slice", RuntimeWarning)
    return request


def check_position(
    name: str, a: Shaped, axis: Any, out: Shaped | None, keepdims: Any, dtype: Any
) -> Reduction:
    """For argmax and argmin."""
    shape = shape_of(a)
    axes = reduced_axes(
        name, shape, None if axis is None else integer(name, "axis", axis), scalar_has_axis=True
    )
    _refuse_empty(name, shape, axes, "there is no position to give")
    if dtype is None:
        dtype = np.intp if out is None else out.dtype
    result = supported_dtype(name, dtype)
    last = math.prod([shape[axis] for axis in axes]) - 1
    for index_type in (result,) if out is None else (result, out.dtype):
        if index_type.kind not in "iu":
            raise TypeError(f"{name}: indices need an integer dtype, not {index_type}")
        if last >> (8 * index_type.itemsize - (index_type.kind == "i")):
            raise ValueError(f"{name}: dtype {index_type} is too narrow for indices up to {last}")
    result_shape = reduced_shape(name, shape, axes, keepdims)
    check_out(name, out, result_shape, None)
    return Reduction(name, result_shape, result, name, axes)


def check_scan(name: str, op: str, a: Shaped, axis: int, dtype: Any, out: Shaped | None) -> Reduction:
    """A running total along one axis, which has been checked."""
    request = Reduction(name, shape_of(a), _total_dtype(name, op, a.dtype, dtype, out), op, (axis,))
    _check_operands(request, request.shape, out, None)
    if drops_imaginary(a.dtype, request.dtype):
        warn_of_discard(name)
    return request


def check_softmax(a: Shaped, axis: Any, out: Shaped | None) -> DType:
    """The result's dtype."""
    if a.dtype.kind == "c":
        raise TypeError(f"softmax: the data must be real, not {a.dtype}")
    reduced_axes("softmax", shape_of(a), axis, scalar_has_axis=True)
    dtype = a.dtype if a.dtype.kind == "f" else FLOAT64
    check_out("softmax", out, shape_of(a), dtype)
    return dtype


def mask_argument(where: Any) -> Any:
    """`where` as something to make an operand of, or None if it selects everything."""
    if where is True or where is np.True_:
        return None
    return np.asarray(where, bool) if where is None or isinstance(where, int | list | tuple) else where


def center_argument(mean: Any, dtype: DType) -> Any:
    """`mean` as something to make an operand of, or None. A Python scalar takes the data's precision."""
    if mean is NO_VALUE or mean is None:
        return None
    if type(mean) in (int, float, complex):
        return np.asarray(mean, np.result_type(dtype, mean * 1.0))
    return mean


def reduced_axes(name: str, shape: Shape, axis: Any, *, scalar_has_axis: bool) -> Shape:
    if axis is None:
        return tuple(range(len(shape)))
    if not shape and scalar_has_axis and np.ndim(axis) == 0 and integers(name, "axis", axis) in ((0,), (-1,)):
        return ()
    return tuple(sorted(axes_of(name, "axis", axis, len(shape))))


def collapsed(shape: Shape, axes: Container[int]) -> Shape:
    """With a length of 1 on those axes."""
    return tuple([1 if axis in axes else n for axis, n in enumerate(shape)])


def reduced_shape(name: str, shape: Shape, axes: Shape, keepdims: Any) -> Shape:
    if keepdims is not False and flag(name, "keepdims", keepdims):
        return collapsed(shape, axes)
    return tuple([n for axis, n in enumerate(shape) if axis not in axes])


def _total_dtype(name: str, op: str, data: DType, dtype: Any, out: Shaped | None) -> DType:
    if dtype is not None:
        result = supported_dtype(name, dtype)
        if op == "sum_square" and data.kind == "c" and result.kind not in "fc":
            raise TypeError(f"{name}: {data} data needs a floating dtype, not {result}")
        return result
    if op in EXTREMES:
        return data
    if op == "sum_square":
        data = real_dtype(data)
    if out is not None:
        return np.promote_types(data, out.dtype)
    return data if data.kind in "fc" else UINT64 if data.kind == "u" else INT64


def _average_dtype(op: str, data: DType, out: Shaped | None) -> DType:
    result = data if data.kind in "fc" else FLOAT64
    if out is not None and out.dtype.kind in "fc":
        result = np.promote_types(result, real_dtype(out.dtype))
    return result if op == "mean" else real_dtype(result)


def _initial(name: str, initial: Any, dtype: DType) -> bytes:
    """Converted as NumPy converts it, which truncates a float to an integer dtype."""
    value = number(name, "initial", initial)
    if isinstance(value, complex) and dtype.kind not in "cb":
        raise TypeError(f"{name}: initial={initial!r} is complex, but the result is {dtype}")
    try:
        with np.errstate(over="ignore"):
            return np.array(value, dtype).tobytes()
    except (OverflowError, ValueError):
        raise OutOfRangeError(f"{name}: initial={initial!r} does not fit {dtype}") from None


def _refuse_empty(name: str, shape: Shape, axes: Shape, cure: str) -> None:
    for axis in axes:
        if shape[axis] == 0:
            raise ValueError(f"{name}: zero-size reduction: axis {axis} of shape {shape} is empty; {cure}")


def _check_operands(request: Reduction, shape: Shape, out: Shaped | None, where: Shaped | None) -> None:
    if where is not None:
        if where.dtype.kind != "b":
            raise TypeError(f"{request.name}: where must be of dtype bool, not {where.dtype}")
        check_broadcast(request.name, "where", shape_of(where), shape)
    if out is not None:
        check_out(request.name, out, request.shape, None)  # like NumPy's reductions, with any cast
        if drops_imaginary(request.dtype, out.dtype):
            warn_of_discard(request.name)
