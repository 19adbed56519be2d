"""The functions for which the standard and NumPy disagree where an operand is infinite, NaN or zero."""

from __future__ import annotations

from typing import Any

from clarray_ops.arguments.complex_parts import joined, parts
from clarray_ops.dispatch.operands import Data
from clarray_ops.errors import named
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.universal import Steps


@named
def floor_divide(x1: Data, x2: Data, /) -> Any:
    """With an infinite operand it is the quotient itself. NumPy, and so `//`, follows Python there."""
    steps = Steps("floor_divide")
    a, b = steps.value(x1), steps.value(x2)
    term = steps(u.floor_divide, a, b)
    if term.dtype.kind == "f":
        a, b = term.args
        term = chosen(steps(u.bitwise_or, steps(u.isinf, a), steps(u.isinf, b)), steps(u.divide, a, b), term)
    return steps.run(term)


@named
def expm1(x: Data, /) -> Any:
    """Of a complex number that is zero or not finite it is exp(x) - 1."""
    steps = Steps("expm1")
    z = steps.term(x)
    term = steps(u.expm1, z)
    if z.dtype.kind == "c":
        is_usual = steps(u.logical_and, steps(u.isfinite, z), z)
        term = chosen(is_usual, term, steps(u.subtract, steps(u.exp, z), 1))
    return steps.run(term)


@named
def tanh(x: Data, /) -> Any:
    """Where the real part is infinite, the result's imaginary zero has the sign of the operand's."""
    steps = Steps("tanh")
    z = steps.term(x)
    term = steps(u.tanh, z)
    if z.dtype.kind == "c":
        (x_part, y_part), (real, imag) = parts(z), parts(term)
        term = joined(real, chosen(steps(u.isinf, x_part), steps(u.copysign, imag, y_part), imag))
    return steps.run(term)
