"""The reductions: NumPy's own, with floats accumulated in float64."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clarray_ops.arguments.common import DType, Ints
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.reductions import (
    EXTREMES,
    NO_VALUE,
    Missing,
    Reduction,
    center_argument,
    check_average,
    check_position,
    check_softmax,
    check_total,
    mask_argument,
)
from clarray_ops.reference.formulas import evaluate
from clarray_ops.reference.results import cast, deliver, optional_out

_UFUNCS: dict[str, np.ufunc] = {
    "prod": np.multiply, "min": np.minimum, "max": np.maximum, "fmin": np.fmin, "fmax": np.fmax,
    "all": np.logical_and, "any": np.logical_or,
}  # fmt: skip

_SHRINKING = 2.0**-64  # no array has enough elements to overflow after this
_LEAST_SQUARES = 2.0**-900  # in a smaller sum, squares that have vanished may count


def argmax(
    a: ArrayLike, axis: int | None = None, out: NDArray[Any] | None = None, *, keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.argmax`."""
    return _position("argmax", a, axis, out, keepdims, dtype)


def argmin(
    a: ArrayLike, axis: int | None = None, out: NDArray[Any] | None = None, *, keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.argmin`."""
    return _position("argmin", a, axis, out, keepdims, dtype)


def reduce_sum(
    a: ArrayLike, axis: Ints | None = None, dtype: DTypeLike | None = None, out: NDArray[Any] | None = None,
    keepdims: bool = False, initial: complex | Missing | None = NO_VALUE, where: ArrayLike = True,
) -> Any:  # fmt: skip
    """See `clarray_ops.reduce_sum`."""
    return _total("sum", a, axis, dtype, out, keepdims, initial, where)


def reduce_sum_square(
    a: ArrayLike, axis: Ints | None = None, dtype: DTypeLike | None = None, out: NDArray[Any] | None = None,
    keepdims: bool = False, initial: complex | Missing | None = NO_VALUE, where: ArrayLike = True,
) -> Any:  # fmt: skip
    """See `clarray_ops.reduce_sum_square`."""
    return _total("sum_square", a, axis, dtype, out, keepdims, initial, where)


def reduce_prod(
    a: ArrayLike, axis: Ints | None = None, dtype: DTypeLike | None = None, out: NDArray[Any] | None = None,
    keepdims: bool = False, initial: complex | Missing | None = NO_VALUE, where: ArrayLike = True,
) -> Any:  # fmt: skip
    """See `clarray_ops.reduce_prod`."""
    return _total("prod", a, axis, dtype, out, keepdims, initial, where)


def reduce_min(
    a: ArrayLike, axis: Ints | None = None, out: NDArray[Any] | None = None, keepdims: bool = False,
    initial: complex | Missing | None = NO_VALUE, where: ArrayLike = True,
) -> Any:  # fmt: skip
    """See `clarray_ops.reduce_min`."""
    return _total("min", a, axis, None, out, keepdims, initial, where)


def reduce_max(
    a: ArrayLike, axis: Ints | None = None, out: NDArray[Any] | None = None, keepdims: bool = False,
    initial: complex | Missing | None = NO_VALUE, where: ArrayLike = True,
) -> Any:  # fmt: skip
    """See `clarray_ops.reduce_max`."""
    return _total("max", a, axis, None, out, keepdims, initial, where)


def reduce_mean(
    a: ArrayLike, axis: Ints | None = None, dtype: DTypeLike | None = None, out: NDArray[Any] | None = None,
    keepdims: bool = False, *, where: ArrayLike = True,
) -> Any:  # fmt: skip
    """See `clarray_ops.reduce_mean`."""
    return _average("mean", a, axis, dtype, out, 0, keepdims, where, NO_VALUE, NO_VALUE)


def var(
    a: ArrayLike, axis: Ints | None = None, dtype: DTypeLike | None = None, out: NDArray[Any] | None = None,
    ddof: float = 0, keepdims: bool = False, *, where: ArrayLike = True, mean: ArrayLike | Missing = NO_VALUE,
    correction: float | Missing = NO_VALUE,
) -> Any:  # fmt: skip
    """See `clarray_ops.var`."""
    return _average("var", a, axis, dtype, out, ddof, keepdims, where, mean, correction)


def std(
    a: ArrayLike, axis: Ints | None = None, dtype: DTypeLike | None = None, out: NDArray[Any] | None = None,
    ddof: float = 0, keepdims: bool = False, *, where: ArrayLike = True, mean: ArrayLike | Missing = NO_VALUE,
    correction: float | Missing = NO_VALUE,
) -> Any:  # fmt: skip
    """See `clarray_ops.std`."""
    return _average("std", a, axis, dtype, out, ddof, keepdims, where, mean, correction)


def softmax(a: ArrayLike, axis: Ints | None = -1, *, out: NDArray[Any] | None = None) -> Any:
    """See `clarray_ops.softmax`."""
    data, out = host_array("softmax", a), optional_out("softmax", out)
    dtype, x = check_softmax(data, axis, out), data.astype(np.float64)
    axes: Any = tuple(axis) if isinstance(axis, list | np.ndarray) else axis
    with np.errstate(all="ignore"):
        powers = np.exp(x - x.max(axes, keepdims=True, initial=-np.inf))
        return deliver(cast(np.asarray(powers / powers.sum(axes, keepdims=True)), dtype), out)


def _optional(name: str, x: Any) -> NDArray[Any] | None:
    return None if x is None else host_array(name, x)


def _position(name: str, a: Any, axis: Any, out: Any, keepdims: Any, dtype: Any) -> Any:
    a, out = host_array(name, a), optional_out(name, out)
    return deliver(compute(check_position(name, a, axis, out, keepdims, dtype), a), out)


def _total(op: str, a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any, where: Any) -> Any:
    name = f"reduce_{op}"
    a, out, mask = host_array(name, a), optional_out(name, out), _optional(name, mask_argument(where))
    request = check_total(op, a, axis, dtype, out, keepdims, initial, mask)
    return deliver(compute(request, *(x for x in (a, mask) if x is not None)), out)


def _average(
    op: str,
    a: Any,
    axis: Any,
    dtype: Any,
    out: Any,
    ddof: Any,
    keepdims: Any,
    where: Any,
    mean: Any,
    correction: Any,
) -> Any:
    name = "reduce_mean" if op == "mean" else op
    a, out, mask = host_array(name, a), optional_out(name, out), _optional(name, mask_argument(where))
    center = _optional(name, center_argument(mean, a.dtype))
    request = check_average(op, a, axis, dtype, out, keepdims, mask, ddof, center, correction)
    return deliver(compute(request, *(x for x in (a, mask, center) if x is not None)), out)


def compute(request: Reduction, a: NDArray[Any], *others: NDArray[Any]) -> NDArray[Any]:
    a, where = _prepared(request, a), others[0] if request.masked else True
    with np.errstate(all="ignore"):
        if request.skips_nan:
            result = _of_numbers(request, a)
        elif request.op in ("argmax", "argmin"):
            result = getattr(a, request.op)(request.axes[0] if len(request.axes) == 1 else None)
        elif request.op in ("var", "std", "norm"):
            result = _spread(request, a, where, others[-1] if request.centered else None)
        elif request.op == "mean":
            result = _mean(request, cast(a, request.dtype) if _narrows(a, request) else a, where)
        else:
            result = _totals(request, a, where)
    return np.array(cast(np.asarray(result), request.dtype).reshape(request.shape), order="C")


def _of_numbers(request: Reduction, a: NDArray[Any]) -> Any:
    plain, nans = request._replace(skips_nan=False, before=None), np.isnan(a)
    if request.op in ("argmax", "argmin"):
        found = compute(plain, np.where(nans, -np.inf if request.op == "argmax" else np.inf, a))
        return np.where(nans.all(request.axes).reshape(request.shape), -1, found)
    enough = _count(request, a, ~nans).reshape(request.shape) > request.ddof
    nothing = complex(np.nan, np.nan) if request.dtype.kind == "c" else np.nan
    return np.where(enough, compute(plain._replace(masked=True), a, np.asarray(~nans)), nothing)


def scan(request: Reduction, a: NDArray[Any]) -> NDArray[Any]:
    a = cast(_prepared(request, a), request.dtype)
    with np.errstate(all="ignore"):
        return cast(_ufunc(request).accumulate(a, request.axes[0], _wide(request.dtype)), request.dtype)


def _prepared(request: Reduction, a: NDArray[Any]) -> NDArray[Any]:
    return a if request.before is None else evaluate(request.before, [a], a.shape)


def _ufunc(request: Reduction) -> Any:
    return _UFUNCS.get(request.op, np.add) if request.rule is None else request.rule.function


def _wide(dtype: DType) -> DType:
    return np.promote_types(dtype, np.float64) if dtype.kind in "fc" else dtype


def _narrows(a: NDArray[Any], request: Reduction) -> bool:
    """Whether the elements change when they are cast to the result's dtype, as NumPy casts them first."""
    return not np.can_cast(a.dtype, request.dtype)


def _fold(ufunc: np.ufunc, request: Reduction, a: NDArray[Any], where: Any) -> Any:
    start = {} if request.initial is None else {"initial": np.frombuffer(request.initial, request.dtype)[0]}
    dtype = request.dtype if request.op in EXTREMES else _wide(request.dtype)
    return ufunc.reduce(a, request.axes, dtype, keepdims=True, where=where, **start)


def _totals(request: Reduction, a: NDArray[Any], where: Any) -> Any:
    if request.op == "sum_square" and a.dtype.kind == "c":
        a = _squares(a.astype(np.complex128))
    else:
        a = cast(a, request.dtype) if _narrows(a, request) else a
        if request.op == "sum_square":
            a = np.multiply(a, a, dtype=_wide(request.dtype))
    return _fold(_ufunc(request), request, a, where)


def _squares(x: NDArray[Any]) -> Any:
    return x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x


def _count(request: Reduction, a: NDArray[Any], where: Any) -> Any:
    if where is True:
        return np.prod([a.shape[axis] for axis in request.axes], dtype=np.float64)
    return np.broadcast_to(where, a.shape).sum(request.axes, np.float64, keepdims=True)


def _divide(total: Any, count: Any) -> Any:
    """Complex numbers part by part, or an infinite part would make the other NaN."""
    if total.dtype.kind != "c":
        return total / count
    quotient = np.empty_like(total)
    quotient.real, quotient.imag = total.real / count, total.imag / count
    return quotient


def _mean(request: Reduction, a: NDArray[Any], where: Any) -> Any:
    count = _count(request, a, where)
    mean = np.asarray(_divide(_fold(np.add, request, a, where), count))
    if a.dtype.kind in "fc" and not np.isfinite(mean).all():
        for own, x in zip(_parts(mean), _parts(a.astype(mean.dtype)), strict=True):
            shrunken = np.sum(x * _SHRINKING, request.axes, keepdims=True, where=where) / count
            np.copyto(own, _unscaled(shrunken, 64), where=~np.isfinite(own))
    return mean


def _spread(request: Reduction, a: NDArray[Any], where: Any, center: NDArray[Any] | None) -> Any:
    """For var and std, and for the norm, which is about 0 and divides by nothing."""
    a, count = a.astype(np.promote_types(a.dtype, np.float64)), _count(request, a, where)
    is_about_mean = center is None and request.op != "norm"
    divisor = 1 if request.op == "norm" else np.maximum(count - request.ddof, 0)
    parts = _parts(np.asarray(a if center is None else a - center))

    def squares_of(x: Any) -> Any:
        if is_about_mean:
            mean = np.sum(x, request.axes, keepdims=True, where=where) / count
            # A second step takes out the rounding of the first, so that equal values have no spread.
            x = x - (mean + np.sum(x - mean, request.axes, keepdims=True, where=where) / count)
        return np.sum(x * x, request.axes, keepdims=True, where=where)

    def scaled(x: Any) -> Any:
        """By the power of two that takes the largest magnitude below 1."""
        power = np.frexp(np.max(abs(x), request.axes, keepdims=True, initial=0, where=where))[1]
        variance = squares_of(np.ldexp(x, -power)) / divisor
        return np.ldexp(variance, 2 * power) if request.op == "var" else _unscaled(np.sqrt(variance), power)

    squares = sum(map(squares_of, parts))
    is_in_range = np.isfinite(squares) & (squares >= _LEAST_SQUARES)
    plain = squares / divisor if request.op == "var" else np.sqrt(squares / divisor)
    if is_in_range.all():
        return plain
    each = list(map(scaled, parts))
    both = sum(each)
    if request.op != "var" and len(each) == 2:
        both = np.where(np.isnan(both), both, np.hypot(*each))
    return np.where(is_in_range, plain, both)


def _parts(x: NDArray[Any]) -> list[NDArray[Any]]:
    return [x.real, x.imag] if x.dtype.kind == "c" else [x]


def _unscaled(x: Any, power: Any) -> Any:
    """What only its roundings take past the largest float is that float."""
    limits, whole = np.finfo(np.float64), np.ldexp(x, power)
    is_near = np.isinf(whole) & np.isfinite(np.ldexp(x * (1 - 32 * limits.eps), power))
    return np.where(is_near, np.copysign(limits.max, x), whole)
