"""Steps of a formula that test an index against a length, or bring it within one."""

from __future__ import annotations

from clarray_ops.arguments.formulas import Term
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.rules import is_negative
from clarray_ops.ops.universal import Steps


def is_outside(steps: Steps, index: Term, length: int) -> Term:
    return steps(u.bitwise_or, is_negative(index), steps(u.greater_equal, index, length))


def brought_within(steps: Steps, index: Term, length: int, mode: str) -> Term:
    """`mode` is "wrap" or "clip"."""
    if mode == "wrap":
        return steps(u.remainder, index, length)
    return steps(u.minimum, steps(u.maximum, index, 0), length - 1)
