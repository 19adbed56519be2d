"""Reductions that skip NaNs. Those that do not wait give no warning about a slice that has only NaNs."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import Ints, real_dtype, real_number, supported_dtype
from clarray_ops.arguments.formulas import Term, constant
from clarray_ops.arguments.reductions import NO_VALUE, Missing
from clarray_ops.dispatch.bind import as_scalar
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import checked_value, on_host
from clarray_ops.dispatch.lazy import Lazy
from clarray_ops.dispatch.operands import Data, Operand, Out, operand, output
from clarray_ops.dispatch.reductions import average, position, total
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import mask_operand
from clarray_ops.ops.copies import converted
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.scans import running
from clarray_ops.ops.universal import Steps


@operation
def nansum(
    a: Data, axis: Ints | None = None, dtype: DTypeLike | None = None, out: Out = None,
    keepdims: bool = False, initial: complex | Missing | None = NO_VALUE, where: Data = True,
) -> Result:  # fmt: skip
    """`numpy.nansum`.

    >>> float(clo.nansum(clo.asarray([1, np.nan, 2])))
    3.0
    """
    data = operand("nansum", a)
    return total("nansum", "sum", data, axis, dtype, out, keepdims, initial, where, before=_nan_as(data, 0))


@operation
def nanprod(
    a: Data, axis: Ints | None = None, dtype: DTypeLike | None = None, out: Out = None,
    keepdims: bool = False, initial: complex | Missing | None = NO_VALUE, where: Data = True,
) -> Result:  # fmt: skip
    """`numpy.nanprod`.

    >>> float(clo.nanprod(clo.asarray([3, np.nan, 2])))
    6.0
    """
    data = operand("nanprod", a)
    return total("nanprod", "prod", data, axis, dtype, out, keepdims, initial, where, before=_nan_as(data, 1))


@operation
def nanmin(
    a: Data, axis: Ints | None = None, out: Out = None, keepdims: bool = False,
    initial: complex | Missing | None = NO_VALUE, where: Data = True,
) -> Result:  # fmt: skip
    """`numpy.nanmin`.

    >>> float(clo.nanmin(clo.asarray([3, np.nan, 2])))
    2.0
    """
    return total("nanmin", "fmin", a, axis, None, out, keepdims, initial, where)


@operation
def nanmax(
    a: Data, axis: Ints | None = None, out: Out = None, keepdims: bool = False,
    initial: complex | Missing | None = NO_VALUE, where: Data = True,
) -> Result:  # fmt: skip
    """`numpy.nanmax`.

    >>> float(clo.nanmax(clo.asarray([3, np.nan, 2])))
    3.0
    """
    return total("nanmax", "fmax", a, axis, None, out, keepdims, initial, where)


@narrowed
@named
def nanargmin(a: Data, axis: int | None = None, out: Out = None, *, keepdims: bool = False) -> Result:
    """`numpy.nanargmin`. It waits, to refuse a slice that has only NaNs.

    >>> int(clo.nanargmin(clo.asarray([np.nan, 3, 2])))
    2
    """
    return _position("argmin", np.inf, a, axis, out, keepdims)


@narrowed
@named
def nanargmax(a: Data, axis: int | None = None, out: Out = None, *, keepdims: bool = False) -> Result:
    """`numpy.nanargmax`. It waits, to refuse a slice that has only NaNs.

    >>> int(clo.nanargmax(clo.asarray([np.nan, 3, 2])))
    1
    """
    return _position("argmax", -np.inf, a, axis, out, keepdims)


@operation
def nanmean(
    a: Data, axis: Ints | None = None, dtype: DTypeLike | None = None, out: Out = None,
    keepdims: bool = False, *, where: Data = True,
) -> Result:  # fmt: skip
    """`numpy.nanmean`.

    >>> float(clo.nanmean(clo.asarray([3, np.nan, 2])))
    2.5
    """
    data = operand("nanmean", a)
    if _skips_unaided("nanmean", data, where, dtype, out):
        return average("nanmean", "mean", data, axis, dtype, out, 0, keepdims, True, skips_nan=True)
    numbers = _numbers("nanmean", data, where, dtype, out)
    return average("nanmean", "mean", data, axis, dtype, out, 0, keepdims, numbers)


@operation
def nanvar(
    a: Data, axis: Ints | None = None, dtype: DTypeLike | None = None, out: Out = None, ddof: float = 0,
    keepdims: bool = False, *, where: Data = True, mean: Data | Missing = NO_VALUE,
    correction: float | Missing = NO_VALUE,
) -> Result:  # fmt: skip
    """`numpy.nanvar`.

    >>> float(clo.nanvar(clo.asarray([1, np.nan, 5])))
    4.0
    """
    return _spread("var", a, axis, dtype, out, ddof, keepdims, where, mean, correction)


@operation
def nanstd(
    a: Data, axis: Ints | None = None, dtype: DTypeLike | None = None, out: Out = None, ddof: float = 0,
    keepdims: bool = False, *, where: Data = True, mean: Data | Missing = NO_VALUE,
    correction: float | Missing = NO_VALUE,
) -> Result:  # fmt: skip
    """`numpy.nanstd`.

    >>> float(clo.nanstd(clo.asarray([1, np.nan, 5])))
    2.0
    """
    return _spread("std", a, axis, dtype, out, ddof, keepdims, where, mean, correction)


@operation
def nancumsum(a: Data, axis: int | None = None, dtype: DTypeLike | None = None, out: Out = None) -> Result:
    """`numpy.nancumsum`.

    >>> clo.nancumsum(clo.asarray([1, np.nan, 2]))
    Array([1., 1., 3.])
    """
    data = operand("nancumsum", a)
    return running("nancumsum", "sum", data, axis, dtype, out, _nan_as(data, 0))


@operation
def nancumprod(a: Data, axis: int | None = None, dtype: DTypeLike | None = None, out: Out = None) -> Result:
    """`numpy.nancumprod`.

    >>> clo.nancumprod(clo.asarray([3, np.nan, 2]))
    Array([3., 3., 6.])
    """
    data = operand("nancumprod", a)
    return running("nancumprod", "prod", data, axis, dtype, out, _nan_as(data, 1))


def _nan_as(data: Operand, value: float) -> Term | None:
    if data.dtype.kind not in "fc":
        return None
    steps = Steps("isnan")
    x = steps.term(data)
    return chosen(steps(u.isnan, x), constant(value, data.dtype), x)


def _position(op: str, loser: float, a: Data, axis: Any, out: Out, keepdims: Any) -> Any:
    name = f"nan{op}"
    steps = Steps(name)
    nans, (data,) = steps(u.isnan, steps.term(a)), steps.operands
    if data.dtype.kind == "f" and data.size and out is None and not isinstance(data, Lazy):
        found = position(name, op, data, axis, None, keepdims, None, skips_nan=True)
        if checked_value(name, found if found.size == 1 else total(name, "min", found)) == -1:
            raise ValueError(f"{name}: All-NaN slice encountered")
        return found
    if data.dtype.kind in "fc" and data.size:
        hopeless = total(name, "any", total(name, "all", data, axis, bool, before=nans), dtype=bool)
        if checked_value(name, hopeless):
            raise ValueError(f"{name}: All-NaN slice encountered")
    return position(name, op, data, axis, out, keepdims, None, _nan_as(data, loser))


def _skips_unaided(name: str, data: Operand, where: Any, dtype: Any, out: Out) -> bool:
    """Whether an average can leave the NaNs out by itself, in one reading and with no mask."""
    if data.dtype.kind not in "fc" or where is not True or isinstance(data, Lazy):
        return False
    _check_floating(name, data, dtype, out)
    return dtype is None or supported_dtype(name, dtype).kind == data.dtype.kind


def _check_floating(name: str, data: Operand, dtype: Any, out: Out) -> None:
    target = output(name, out)
    for asked in (dtype, None if target is None else target.dtype):
        if asked is not None and supported_dtype(name, asked).kind not in "fc":
            raise TypeError(f"{name}: {data.dtype} data needs a floating dtype, not {np.dtype(asked)}")


def _numbers(name: str, data: Operand, where: Any, dtype: Any, out: Out) -> Any:
    """`where`, less the NaNs."""
    if data.dtype.kind not in "fc":
        return where
    mask = mask_operand(name, where)
    _check_floating(name, data, dtype, out)
    steps = Steps(name)
    term = steps(u.invert, steps(u.isnan, steps.term(data)))
    return steps.run(term if mask is None else steps(u.bitwise_and, term, steps.term(mask)), scalar=False)


def _spread(
    op: str, a: Data, axis: Any, dtype: Any, out: Out, ddof: Any, keepdims: Any, where: Any, mean: Any,
    correction: Any,
) -> Any:  # fmt: skip
    name = f"nan{op}"
    data = operand(name, a)
    ddof, correction = on_host(name, (ddof, correction))
    if mean is NO_VALUE and _skips_unaided(name, data, where, dtype, out):
        return average(
            name, op, data, axis, dtype, out, ddof, keepdims, True, mean, correction, skips_nan=True
        )
    numbers = _numbers(name, data, where, dtype, out)
    result = average(name, op, data, axis, dtype, out, ddof, keepdims, numbers, mean, correction)
    if data.dtype.kind in "fc" and dtype is None and out is None:  # unlike var, whatever the dtype of `mean`
        own = real_dtype(data.dtype)
        result = result if result.dtype == own else as_scalar(converted(name, result, own, "K"))
    lost = real_number(name, "ddof", ddof if correction is NO_VALUE else correction)
    if data.dtype.kind not in "fc" or lost <= 0:
        return result
    steps = Steps(name)  # too few numbers give NaN, where var gives infinity
    enough = steps(u.greater, steps.term(total(name, "sum", numbers, axis, keepdims=keepdims)), int(lost))
    return steps.run(chosen(enough, steps.term(result), constant(np.nan, result.dtype)), output(name, out))
