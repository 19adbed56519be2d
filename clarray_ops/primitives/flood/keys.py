"""Values as unsigned integers in the same order, and back. NaN is last in either direction."""

from __future__ import annotations

import functools
from typing import Any, NoReturn

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.formulas import Rule, Term, input_term
from clarray_ops.core.elements import BOOL, bits_of
from clarray_ops.core.schedule import View
from clarray_ops.primitives.flood.workspace import key_dtype


def _only_planned(*_: Any) -> NoReturn:
    raise NotImplementedError("this step belongs to a plan, and has no form in NumPy")


@functools.cache
def _rule(spelling: str) -> Rule:
    return Rule(_only_planned, {"biu": spelling})


def spelled(spelling: str, dtype: DType, *args: Term) -> Term:
    """As core/formulas.py reads it."""
    return Term(_rule(spelling), dtype, args)


def as_bits(view: View) -> View:
    """So that float64 needs no extension."""
    dtype = view.layout.dtype
    return view if dtype == BOOL else View(view.slot, view.layout._replace(dtype=bits_of(dtype)))


def _constants(dtype: DType, descending: bool) -> tuple[str, str]:
    """The sign bit, and the bits to flip."""
    sign = 1 << 8 * dtype.itemsize - 1
    flip = (sign if dtype.kind == "i" else 0) ^ (2 * sign - 1 if descending else 0)
    return f"(T){sign}UL", f"(T){flip}UL"


def key_of(number: int, dtype: DType, descending: bool = False) -> Term:
    """Of that input, which is read `as_bits`."""
    (sign, flip), key = _constants(dtype, descending), key_dtype(dtype)
    bits = input_term(number, dtype if dtype == BOOL else bits_of(dtype)).cast(key)
    if dtype.kind != "f":
        return spelled(f"a ^ {flip}", key, bits)
    infinite = np.array(np.inf, dtype).view(bits_of(dtype))
    ordered = f"(a >= {sign} ? {sign} + {sign} - a : a + {sign}) ^ {flip}"
    return spelled(f"(a & ~{sign}) > (T){infinite}UL ? ~(T)0 : {ordered}", key, bits)


def value_of(key: Term, dtype: DType, descending: bool) -> Term:
    """To be written `as_bits`."""
    sign, flip = _constants(dtype, descending)
    bits = spelled(f"a ^ {flip}", key.dtype, key)
    if dtype.kind == "f":
        nan = np.array(np.nan, dtype).view(bits_of(dtype))
        number = f"b >= {sign} ? b - {sign} : {sign} + {sign} - b"
        bits = spelled(f"a == ~(T)0 ? (T){nan}UL : {number}", key.dtype, key, bits)
    return bits.cast(dtype if dtype == BOOL else bits_of(dtype))
