"""Whether a NaN is sure to have the sign and payload that it has in the formula's own kernel.

A processor treats NaNs by fixed rules, but a compiler may change their bits: it swaps the operands of a sum,
of whose two NaNs the first wins, drops a factor of 1, and moves a negation across a product.
"""

from __future__ import annotations

import enum


class Origin(enum.Flag):
    """Of a float. With no flag it is no NaN: it was an integer, or a scalar, which `Provisional` looks at."""

    NONE = 0
    LOADED = enum.auto()  # it may be a NaN from an array
    COMPUTED = enum.auto()  # it may be a NaN that arithmetic has made or passed on
    MOVABLE = enum.auto()  # a compiler may fold it into arithmetic, as a constant or a change of sign
    UNSURE = enum.auto()


_NAN = Origin.LOADED | Origin.COMPUTED


def of_arithmetic(a: Origin, b: Origin = Origin.NONE, *, swaps: bool = False) -> Origin:
    """The NaNs that arithmetic makes of numbers are all alike, so their order does not matter."""
    is_race = swaps and a & _NAN and b & _NAN and Origin.LOADED in a | b
    return _unsure_if(is_race or Origin.MOVABLE in a | b, a | b | Origin.COMPUTED)


def of_rounding(x: Origin) -> Origin:
    """To a whole number or to another precision, which makes no NaN of a number."""
    return of_arithmetic(x) if x & _NAN else x


def of_narrowing(x: Origin) -> Origin:
    """A compiler may do the steps before it in float32."""
    return _unsure_if(Origin.COMPUTED in x, of_rounding(x))


def of_new_sign(x: Origin, gpu: bool) -> Origin:
    """A GPU may change a sign by arithmetic."""
    return _unsure_if(x & (_NAN if gpu else Origin.COMPUTED), x | Origin.MOVABLE)


def of_choice(a: Origin, b: Origin) -> Origin:
    """`c ? x + y : x` may become `x + (c ? y : -0.0)`."""
    return _unsure_if(a & _NAN and b & _NAN and Origin.COMPUTED in a | b, a | b)


def _unsure_if(condition: object, x: Origin) -> Origin:
    return x | Origin.UNSURE if condition else x
