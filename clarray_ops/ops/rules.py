"""Elementwise steps that are not ufuncs."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.formulas import Rule, Term
from clarray_ops.core.elements import BOOL, value_type

_CHOICE = Rule(np.where, {"b": "convert_M(a) != (M)0 ? b : c"})
_NEGATIVE = Rule(functools.partial(np.greater, 0), {"i": "a < (T)0"})


def chosen(condition: Term, yes: Term, no: Term) -> Term:
    """`yes` and `no` have one dtype."""
    return Term(_CHOICE, yes.dtype, (condition.cast(BOOL), yes, no))


def is_negative(x: Term) -> Term:
    return Term(_NEGATIVE, BOOL, (x,))


def saturated(x: Term, dtype: DType) -> Term:
    """A float as an integer: toward zero, and within the dtype's limits. NaN gives 0."""
    return Term(_saturation(dtype), dtype, (x,))


@functools.cache
def _saturation(dtype: DType) -> Rule:
    def by_numpy(x: NDArray[Any]) -> NDArray[Any]:
        limits, wide = np.iinfo(dtype), np.nan_to_num(x.astype(np.float64))
        whole = np.maximum(wide, limits.min).astype(dtype)
        return np.where(wide >= float(limits.max), dtype.type(limits.max), whole)

    # Intel's CPU runtime does not always convert NaN to 0.
    return Rule(by_numpy, {"f": f"TO_SATURATED({value_type(dtype)}, n, (isnan(a) ? (T)0 : a))"})
