"""NumPy's other names for a comparison or a rounding."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.common import broadcast_shape, check_real, shape_of
from clarray_ops.arguments.complex_parts import parts
from clarray_ops.arguments.formulas import constant
from clarray_ops.core.elements import BOOL
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.operands import Data, Out, operand
from clarray_ops.errors import named
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.logic import array_equal
from clarray_ops.ops.shapes import broadcast_arrays
from clarray_ops.ops.universal import Steps, Ufunc


@operation
def isposinf(x: Data, out: Out = None) -> Result:
    """`numpy.isposinf`.

    >>> np.isposinf(clo.asarray([np.inf, -np.inf, 1]))
    Array([ True, False, False])
    """
    return _is_infinity("isposinf", x, np.inf, out)


@operation
def isneginf(x: Data, out: Out = None) -> Result:
    """`numpy.isneginf`."""
    return _is_infinity("isneginf", x, -np.inf, out)


def _is_infinity(name: str, x: Data, infinity: float, out: Out) -> Any:
    data = operand(name, x)
    check_real(name, "x", data)
    return u.equal(data, infinity, out=out) if data.dtype.kind == "f" else u.isinf(data, out=out)


@operation
def isreal(x: Data) -> Result:
    """`numpy.isreal`.

    >>> np.isreal(clo.asarray([1, 1j]))
    Array([ True, False])
    """
    return _imaginary_is("isreal", u.equal, x)


@operation
def iscomplex(x: Data) -> Result:
    """`numpy.iscomplex`."""
    return _imaginary_is("iscomplex", u.not_equal, x)


def _imaginary_is(name: str, compared: Ufunc, x: Data) -> Any:
    steps = Steps(name)
    term = steps.term(x)
    if term.dtype.kind != "c":
        return steps.run(constant(compared is u.equal, BOOL))
    return steps.run(steps(compared, parts(term)[1], 0))


@operation
def fix(x: Data, out: Out = None) -> Result:
    """`numpy.fix`, which is `trunc`."""
    return u.trunc(x, out=out)


@named
def array_equiv(a1: Data, a2: Data) -> bool:
    """`numpy.array_equiv`. It waits, and gives a Python bool.

    >>> np.array_equiv(clo.ones((2, 3)), [1, 1, 1])
    True
    """
    name = "array_equiv"
    numeric = [x for x in (a1, a2) if not isinstance(x, str | None)]
    if len(numeric) < 2:  # no number equals those, but an empty array has none that differs
        return not operand(name, numeric[0]).size if numeric else array_equal(a1, a2)
    a, b = operand(name, a1), operand(name, a2)
    try:
        broadcast_shape(name, (shape_of(a), shape_of(b)))
    except ValueError:
        return False
    return array_equal(*broadcast_arrays(a, b))
