"""The types of a resampling pass, and how it reads and rounds its elements."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, real_dtype
from clarray_ops.arguments.resize import Resize
from clarray_ops.plan.elements import FLOAT32, FLOAT64, load, memory_type, store, value_type
from clarray_ops.plan.schedule import Macros

ROUNDINGS = {"half_even": "HALF_EVEN", "half_up": "HALF_UP", "trunc": "TOWARD_ZERO"}


class Hooks(NamedTuple):
    work: DType
    macros: Macros
    border: bytes  # the constant, in the work dtype


def work_dtype(request: Resize, data: DType) -> DType:
    """float32 for 16 bits or fewer; otherwise what holds both dtypes, as far as float64 does."""
    if request.rounding == "trunc" and request.dtype.kind in "iu" and request.sampling.antialias:
        return FLOAT64  # with so many taps, float32's error would blur every step of the truncation
    return np.promote_types(np.promote_types(data, FLOAT32), np.promote_types(request.dtype, FLOAT32))


def hooks_for(request: Resize, data: DType, source: DType, target: DType) -> Hooks:
    """For a pass from `source` to `target`, in a resize that began with `data`."""
    work = work_dtype(request, data)
    cval = np.frombuffer(request.cval, np.complex128)
    with np.errstate(over="ignore"):
        border = (cval if work.kind == "c" else cval.real).astype(work)
    macros: Macros = {
        "IN": memory_type(source),
        "OUT": memory_type(target),
        "WORK": value_type(work),
        "REAL": value_type(real_dtype(work)),
        "FINITE": int(data.kind in "biu" and bool(np.isfinite(border).all())),
        "LOAD(x, n)": load("x", source, work),
        "STORE(x, n)": _rounded(work, target, request.rounding)
        if target.kind in "iu"
        else store("x", work, target),
    }
    return Hooks(work, macros, border.tobytes())


def _rounded(work: DType, target: DType, rounding: str) -> str:
    rounded = f"{ROUNDINGS[rounding]}(ZERO_IF_NAN(x))"
    if work != FLOAT32:
        return f"TO_SATURATED({value_type(target)}, n, {rounded})"
    limits = np.iinfo(target)
    rounded = "ZERO_IF_NAN(x)" if rounding == "half_even" else rounded
    return f"SMALL_INTEGER({value_type(target)}, n, {rounded}, {limits.min}.0f, {limits.max}.0f)"
