"""Which ufuncs may take many values in any order, and as which reduction."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, Shaped, supported_dtype
from clarray_ops.arguments.formulas import Rule, Term, constant
from clarray_ops.arguments.reductions import Reduction

LOGICAL = (np.logical_and, np.logical_or, np.logical_xor)
EXTREMES = (np.minimum, np.maximum, np.fmin, np.fmax)
WRAPPING = (np.add, np.subtract, np.multiply, np.bitwise_and, np.bitwise_or, np.bitwise_xor)

# The ufuncs that are one of Reduce's own operations, and those that are on bools.
_OPS: dict[np.ufunc, str] = {
    np.add: "sum", np.multiply: "prod", np.minimum: "min", np.maximum: "max", np.fmin: "fmin",
    np.fmax: "fmax", np.logical_and: "all", np.logical_or: "any",
}  # fmt: skip
_BOOL_OPS: dict[np.ufunc, str] = {np.bitwise_and: "all", np.bitwise_or: "any"}


def op_of(function: np.ufunc, loop: DType | None = None) -> str | None:
    """Reduce's name for the ufunc, if it has one."""
    is_bool = loop is not None and loop.kind == "b"
    return _BOOL_OPS[function] if is_bool and function in _BOOL_OPS else _OPS.get(function)


def reducing_dtypes(
    name: str, function: np.ufunc, data: Shaped, dtype: Any, out: Shaped | None
) -> tuple[DType, ...]:
    """Those of the loop that NumPy chooses for a reduction."""
    kinds = (None if out is None else out.dtype, data.dtype, None)
    asked = (None if dtype is None else supported_dtype(name, dtype), None, None)
    return function.resolve_dtypes(kinds, signature=asked, casting="unsafe", reduction=True)


def total_in_any_order(name: str, rule: Rule, loop: DType, value: Term) -> Reduction | None:
    """What stands for a long fold in that dtype, if anything does. `value` is a term of input 0."""
    function, value = rule.function, value.cast(loop)
    assert isinstance(function, np.ufunc)
    if function is np.subtract:  # from a negative zero, which changes the sign of every number
        negated = Term(rule, loop, (constant((-np.zeros((), loop)).item(), loop), value))
        return Reduction(name, (), loop, "sum", (), before=negated)
    if op := op_of(function, loop):
        return Reduction(name, (), loop, op, (), before=value)
    if rule.identity is None or function is np.lcm:  # its overflow depends on the order
        return None
    return Reduction(name, (), loop, "combine", (), before=value, rule=rule)
