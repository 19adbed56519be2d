"""The types of a resampling pass, and how it reads and rounds its elements."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, real_dtype
from clarray_ops.arguments.resampling import FixedPoint, Resampling, Sampling, Stage
from clarray_ops.core.elements import FLOAT32, FLOAT64, load, memory_type, store, value_type
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Macros, Params

ROUNDINGS = {"half_even": "HALF_EVEN", "half_up": "HALF_UP", "trunc": "TOWARD_ZERO"}

# Rescaling magnifies the error of a float32 sum. Up to here that stays below a hundredth of a step.
LARGEST_FLOAT32_FACTOR = 16
LARGEST_FLOAT32 = float(np.finfo(np.float32).max)

OLDEST_ASSEMBLY = 80  # the compute capability from which copies to local memory need no registers


class Conversions(NamedTuple):
    work: DType
    macros: Macros
    params: Params


def is_lookup(request: Resampling, data: DType) -> bool:
    needs_no_rounding = data == request.dtype or (data.kind in "iu" and request.dtype.kind in "iu")
    return needs_no_rounding and not request.rescale and all(s.method == "nearest" for s in request.samplings)


def assembly_macros(profile: DeviceProfile) -> Macros:
    """Of kernels/resample/assembly.h."""
    return {"ASSEMBLY": profile.ptx} if profile.gpu and profile.ptx >= OLDEST_ASSEMBLY else {}


def subnormal_macros(profile: DeviceProfile, data: DType, work: DType) -> Macros:
    """Those that read small unsigned integers as subnormal floats, where the device gains by that."""
    if not (profile.subnormal_loads and data.kind == "u" and data.itemsize <= 2 and work == FLOAT32):
        return {}
    bits = "WIDENED(n, x)" if data.itemsize == 1 else "TO(uint, n, x)"
    return {"SUBNORMAL": 1, "LOAD(x, n)": f"AS(float, n, {bits})"}


def work_dtype(request: Resampling, stage: Stage, data: DType) -> DType:
    """float32 for 16 bits or fewer; otherwise what holds both dtypes, as far as float64 does."""
    if stage.fixed:
        return np.dtype(np.int32)
    if request.rounding == "trunc" and stage.dtype.kind in "iu" and not _truncates_well(stage):
        return FLOAT64
    if request.rescale and request.rescale[0] > LARGEST_FLOAT32_FACTOR:
        return FLOAT64
    least = FLOAT32 if _fits_float32(request.cval) else FLOAT64
    return np.promote_types(np.promote_types(data, least), np.promote_types(stage.dtype, least))


def _fits_float32(cval: bytes) -> bool:
    """A weight may bring a larger border value back into the result's range."""
    return not any(LARGEST_FLOAT32 < abs(part) < math.inf for part in memoryview(cval).cast("d"))


def _truncates_well(stage: Stage) -> bool:
    """Whether float32's error leaves the steps of a truncation sharp, which takes few and positive taps."""

    def has_few_taps(sampling: Sampling) -> bool:
        if sampling.method == "binomial":
            return stage.dtype.itemsize == 1 and len(stage.samplings) <= 2
        return sampling.method == "nearest" or (sampling.method == "linear" and not sampling.antialias)

    return all(map(has_few_taps, stage.samplings))


def conversions_for(
    request: Resampling, stage: Stage, data: DType, source: DType, target: DType, *, last: bool
) -> Conversions:
    """For a pass from `source` to `target`, in a call that began with `data`."""
    work, value = work_dtype(request, stage, data), "x"
    cval = np.frombuffer(request.cval, np.complex128)
    with np.errstate(over="ignore"):
        border = (cval if work.kind == "c" else cval.real).astype(work)
    params = {"value": border.tobytes()}
    if last and request.rescale:
        value = "RESCALED(x)"
        params["factor"], params["term"] = (work.type(number).tobytes() for number in request.rescale)
    if stage.fixed:
        stored = _shifted(stage.fixed, target)
    elif target.kind in "iu":
        stored = _rounded(value, work, target, request.rounding)
    else:
        stored = store(value, work, target)
    macros: Macros = {
        "IN": memory_type(source),
        "OUT": memory_type(target),
        "WORK": value_type(work),
        "REAL": value_type(real_dtype(work)),
        "FINITE": int(data.kind in "biu" and bool(np.isfinite(border).all())),
        "TERM_SHIFT": stage.fixed.term_shift if stage.fixed else 0,
        "LOAD(x, n)": load("x", source, work),
        "STORE(x, n)": stored,
    }
    return Conversions(work, macros, params)


def _rounded(x: str, work: DType, target: DType, rounding: str) -> str:
    rounded = f"{ROUNDINGS[rounding]}(ZERO_IF_NAN({x}))"
    if work != FLOAT32:
        return f"TO_SATURATED({value_type(target)}, n, {rounded})"
    limits = np.iinfo(target)
    rounded = f"ZERO_IF_NAN({x})" if rounding == "half_even" else rounded
    return f"SMALL_INTEGER({value_type(target)}, n, {rounded}, {limits.min}.0f, {limits.max}.0f)"


def _shifted(fixed: FixedPoint, target: DType) -> str:
    biased = f"(x) + {fixed.bias}" + (" + ((x) >> 31)" if fixed.away else "")
    limits = np.iinfo(target)
    bounds = f"(VEC(int, n))({limits.min}), (VEC(int, n))({limits.max})"  # Oclgrind misreads scalar ones
    return f"TO({value_type(target)}, n, clamp(({biased}) >> {fixed.shift}, {bounds}))"
