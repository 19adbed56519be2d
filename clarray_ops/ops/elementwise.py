"""Elementwise functions that are not ufuncs. Each is one launch."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import (
    check_cast,
    check_out,
    integer,
    is_one_of,
    memory_order,
    real_dtype,
    shape_of,
    supported_dtype,
)
from clarray_ops.arguments.complex_parts import joined, parts
from clarray_ops.arguments.formulas import Term
from clarray_ops.arguments.reductions import NO_VALUE, Missing
from clarray_ops.core.elements import BOOL, FLOAT64
from clarray_ops.dispatch.calls import operation, operation_of_numbers
from clarray_ops.dispatch.formulas import kind_of
from clarray_ops.dispatch.operands import Data, Out, operand, output, writable
from clarray_ops.dispatch.staging import WEAK
from clarray_ops.dispatch.views import as_ours
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import mask_operand, masked
from clarray_ops.ops.loops import cast_unsafely
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.selection import nonzero
from clarray_ops.ops.universal import Steps, only_out


@operation_of_numbers
def where(condition: Data, x: Data | Missing = NO_VALUE, y: Data | Missing = NO_VALUE, /) -> Result:
    """`numpy.where`. With the condition alone it is `nonzero`.

    >>> x = clo.asarray([1.5, -2.0, 3.0])
    >>> clo.where(x > 0, x, 0)
    Array([1.5, 0. , 3. ])
    """
    if x is NO_VALUE and y is NO_VALUE:
        return nonzero(condition)  # type: ignore[return-value]
    if x is NO_VALUE or y is NO_VALUE:
        raise ValueError("where: give both x and y, or neither")
    steps = Steps("where")
    test = steps.term(condition, BOOL)
    return steps.run(chosen(test, *steps.promoted(steps.value(x), steps.value(y))), scalar=False)


@operation_of_numbers
def clip(
    a: Data, a_min: Data | Missing | None = NO_VALUE, a_max: Data | Missing | None = NO_VALUE,
    out: Out = None, *, min: Data | Missing | None = NO_VALUE, max: Data | Missing | None = NO_VALUE,
    dtype: Any = None, casting: Any = "same_kind", where: Data = True, order: str | None = "K",
    subok: bool = True,
) -> Result:  # fmt: skip
    """`numpy.clip`.

    >>> clo.clip(clo.asarray([-3, 4, 12]), 0, 9)
    Array([0, 4, 9])
    """
    if (a_min is NO_VALUE) != (a_max is NO_VALUE):
        raise TypeError("clip: give both a_min and a_max; either may be None")
    if a_min is not NO_VALUE and (min is not NO_VALUE or max is not NO_VALUE):
        raise ValueError("clip: give a_min and a_max, or min and max, not both")
    low, high = (None if x is NO_VALUE else x for x in ((min, max) if a_min is NO_VALUE else (a_min, a_max)))
    data = operand("clip", a)
    if data.dtype.kind in "iu":  # a Python integer beyond the dtype clips nothing
        low = None if type(low) is int and low <= np.iinfo(data.dtype).min else low
        high = None if type(high) is int and high >= np.iinfo(data.dtype).max else high
    if low is None or high is None:
        ufunc = u.maximum if low is not None else u.minimum if high is not None else u.positive
        bounds = [x for x in (low, high) if x is not None]
        return ufunc(data, *bounds, out=out, dtype=dtype, casting=casting, where=where, order=order)

    steps, target, mask = Steps("clip"), output("clip", only_out(out)), mask_operand("clip", where)
    values = [steps.value(x) for x in (data, low, high)]
    kinds = [x.dtype if type(x) is Term else x for x in values]
    loop = supported_dtype("clip", np.result_type(*kinds) if dtype is None else dtype)
    for kind in kinds:
        check_cast("clip", np.result_type(loop, kind) if type(kind) in WEAK else kind, loop, casting)
    if target is not None:
        check_cast("clip", loop, target.dtype, casting)
    if is_one_of(casting, "unsafe"):
        values = cast_unsafely(steps, values, [target], [loop] * 4)
    x, lowest, highest = (steps.term(value, loop) for value in values)
    term = steps(u.minimum, highest, steps(u.maximum, lowest, x))
    if mask is not None and target is not None:
        term = masked(steps, term, mask, operand("clip", target))
    elif mask is not None:
        steps.term(mask)  # it has a say in the shape
    return steps.run(term, target, order=memory_order("clip", order))


@operation
def round(a: Data, decimals: int = 0, out: Out = None) -> Result:
    """`numpy.round`: halves go to the even neighbour. A float too large to have such decimals stays as it is.

    >>> clo.round(clo.asarray([0.5, 1.5, 2.567]), 1)
    Array([0.5, 1.5, 2.6])
    """
    steps, target, digits = Steps("round"), output("round", out), integer("round", "decimals", decimals)
    x, scale = steps.term(a), _power_of_ten(abs(digits))

    def rounded(x: Term) -> Term:
        if digits == 0:
            return steps(u.rint, x)
        there, back = (u.multiply, u.divide) if digits > 0 else (u.divide, u.multiply)
        shifted = steps(there, x, scale)
        result = steps(back, steps(u.rint, shifted), scale)
        return chosen(steps(u.isfinite, shifted), result, x) if digits > 0 else result

    if x.dtype.kind == "b" and digits:
        raise TypeError(f"round: bool data cannot be rounded to decimals={digits}")
    if x.dtype.kind in "iu":
        term = x if digits >= 0 else rounded(x.cast(FLOAT64))
        term = term.cast(x.dtype) if target is None else term
    else:
        term = joined(*map(rounded, parts(x))) if x.dtype.kind == "c" else rounded(x)
    check_out("round", target, steps.shape(), term.dtype)
    # The memory orders that NumPy's ways of rounding leave.
    in_steps = digits < 0 or (digits > 0 and x.dtype.kind == "f")
    return steps.run(term, target, order="A" if in_steps else "K")


def _power_of_ten(n: int) -> float:
    """By repeated multiplication, as in NumPy."""
    result = 1.0
    for _ in range(min(n, np.finfo(float).maxexp)):
        result *= 10
    return result


@operation
def isclose(a: Data, b: Data, rtol: Data = 1e-05, atol: Data = 1e-08, equal_nan: bool = False) -> Result:
    """`numpy.isclose`.

    >>> clo.isclose(clo.asarray([1.0, 1.1]), 1.000001)
    Array([ True, False])
    """
    steps = Steps("isclose")
    x, y, relative, absolute = map(steps.value, (a, b, rtol, atol))
    if type(x) in WEAK and type(y) in WEAK:
        x = steps.term(x)
    if type(y) is Term:
        y = y.cast(np.result_type(y.dtype, 1.0))
    elif type(y) is int:
        y = float(y)

    def both(ufunc: Any, python: Any, *values: Any) -> Any:
        """Python numbers among themselves stay weak."""
        return steps(ufunc, *values) if Term in map(type, values) else python(*values)

    scaled = both(u.multiply, lambda p, q: p * q, relative, both(u.absolute, abs, y))
    limit = both(u.add, lambda p, q: p + q, absolute, scaled)
    near = steps(u.less_equal, steps(u.absolute, steps(u.subtract, x, y)), limit)
    term = steps(u.bitwise_and, near, steps.term(both(u.isfinite, np.isfinite, y)))
    term = steps(u.bitwise_or, term, steps(u.equal, x, y))
    if equal_nan:
        nans = [steps.term(both(u.isnan, np.isnan, value)) for value in (x, y)]
        term = steps(u.bitwise_or, term, steps(u.bitwise_and, *nans))
    return steps.run(term)


@operation
def nan_to_num(
    x: Data, copy: bool | None = True, nan: Data = 0.0, posinf: Data | None = None, neginf: Data | None = None
) -> Result:
    """`numpy.nan_to_num`. With `copy=False` it changes `x`.

    >>> clo.nan_to_num(clo.asarray([np.nan, np.inf, 2]), posinf=9)
    Array([0., 9., 2.])
    """
    steps = Steps("nan_to_num")
    term = steps.term(x)
    data = steps.operands[0]
    if data.dtype.kind not in "fc":
        return steps.run(term, order="like") if copy else _as_result(data)
    real = real_dtype(data.dtype)
    given = (
        nan,
        np.finfo(real).max if posinf is None else posinf,
        np.finfo(real).min if neginf is None else neginf,
    )
    values = [steps.value(value) for value in given]
    for value in values:
        check_cast("nan_to_num", np.dtype(kind_of(value)), real, "same_kind")
    for_nan, for_high, for_low = (steps.term(value, real) for value in values)
    if steps.shape() != data.shape:
        raise ValueError(f"nan_to_num: the replacements do not broadcast to {shape_of(data)}")

    def finite(part: Term) -> Term:
        for_inf = chosen(steps(u.signbit, part), for_low, for_high)
        return chosen(steps(u.isnan, part), for_nan, chosen(steps(u.isinf, part), for_inf, part))

    term = joined(*map(finite, parts(term))) if data.dtype.kind == "c" else finite(term)
    if copy:
        return steps.run(term, order="like")
    # `data` is a copy of a big-endian ndarray.
    return _as_result(steps.run(term, writable("nan_to_num", x if isinstance(x, np.ndarray) else data)))


def _as_result(x: Any) -> Any:
    """An operand that is handed back."""
    return x[()] if isinstance(x, np.ndarray) and not x.shape else as_ours(x)
