"""Reductions to truth values and counts."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import Ints
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import checked_value
from clarray_ops.dispatch.operands import Data, Out, operand
from clarray_ops.dispatch.reductions import total, truth
from clarray_ops.errors import named
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.elementwise import isclose
from clarray_ops.ops.universal import Steps


@operation
def any(
    a: Data, axis: Ints | None = None, out: Out = None, keepdims: bool = False, *, where: Data = True
) -> Result:
    """`numpy.any`.

    >>> clo.any(clo.asarray([[0, 3], [0, 0]]), axis=1)
    Array([ True, False])
    """
    return total("any", "any", a, axis, bool, out, keepdims, where=where)


@operation
def all(
    a: Data, axis: Ints | None = None, out: Out = None, keepdims: bool = False, *, where: Data = True
) -> Result:
    """`numpy.all`.

    >>> bool(clo.all(clo.asarray([1, 2, 0])))
    False
    """
    return total("all", "all", a, axis, bool, out, keepdims, where=where)


@operation
def count_nonzero(a: Data, axis: Ints | None = None, *, keepdims: bool = False) -> Result:
    """`numpy.count_nonzero`.

    >>> int(clo.count_nonzero(clo.asarray([0.5, 0, np.nan])))
    2
    """
    data = operand("count_nonzero", a)
    return total("count_nonzero", "sum", data, axis, np.intp, None, keepdims, before=truth(data))


@named
def allclose(a: Data, b: Data, rtol: Data = 1e-05, atol: Data = 1e-08, equal_nan: bool = False) -> bool:
    """`numpy.allclose`. It waits, and gives a Python bool.

    >>> clo.allclose(clo.asarray([1.0, 2.0]), [1.0, 2.000001])
    True
    """
    return _all_hold("allclose", isclose(a, b, rtol, atol, equal_nan))


@named
def array_equal(a1: Data, a2: Data, equal_nan: bool = False) -> bool:
    """`numpy.array_equal`. It waits, and gives a Python bool.

    >>> clo.array_equal(clo.arange(3), [0, 1, 2])
    True
    """
    if isinstance(a1, str | None) or isinstance(a2, str | None):
        return type(a1) is type(a2) and bool(a1 == a2)
    steps = Steps("array_equal")
    x, y = steps.term(a1), steps.term(a2)
    if steps.operands[0].shape != steps.operands[1].shape:
        return False
    term = steps(u.equal, x, y)
    if equal_nan:
        term = steps(u.bitwise_or, term, steps(u.bitwise_and, steps(u.isnan, x), steps(u.isnan, y)))
    return _all_hold("array_equal", steps.run(term))


def _all_hold(name: str, conditions: Any) -> Any:
    result = total(name, "all", conditions, dtype=bool)
    value = checked_value(name, result)
    return result if value is None else bool(value)
