"""The types of a remapping, and how it reads its values and points and rounds its results."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.vision.warps import Remapping
from clarray_ops.core.elements import (
    FLOAT16,
    FLOAT32,
    FLOAT64,
    bits_of,
    held_as,
    load,
    memory_type,
    parameter,
    real_work,
    store,
    value_type,
)
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Macros
from clarray_ops.primitives.resample.conversions import assembly_macros
from clarray_ops.reference.vision.remapping import fills_of, rounded


class Conversions(NamedTuple):
    macros: Macros
    cvals: NDArray[Any]  # the bytes of each channel's constant, as a term of a sum, ...
    fills: NDArray[Any]  # ... and as a result


def conversions(profile: DeviceProfile, request: Remapping, data: DType, map: DType) -> Conversions:
    result, picks, real = request.dtype, request.method == "nearest", request.real_dtype(data)
    if not profile.float64:
        real = FLOAT32 if picks and request.rows else real if picks else real_work(profile, data, result)
    if picks and data == result and (data == FLOAT16 or (data == FLOAT64 and not profile.float64)):
        data = result = bits_of(data)
    work = held_as(data) if picks else real
    is_small = data.kind in "iu" and data.itemsize < 4 and work == FLOAT32
    assembly = assembly_macros(profile)  # which rounds and saturates a byte in one instruction
    fits = request.method == "linear" and np.can_cast(data, result) and not (assembly and result == np.uint8)
    macros: dict[str, str | int] = {
        "IN": memory_type(data), "WORK": value_type(work), "REAL": value_type(real),
        "OUT": memory_type(result), "OUT_MASK": value_type(np.dtype(f"i{result.itemsize}")),
        "FINITE": int(data.kind != "f"),
        "LOAD(x, n)": load("x", data, work), "LOAD_BITS(x, n)": _from_bits(data, work),
        "STORE(x, n)": _stored(work, result, finite=False),
        "STORE_INSIDE(x, n)": _stored(work, result, finite=data.kind != "f", fits=fits),
        "SUBNORMAL": int(profile.gpu and profile.subnormal_loads and is_small and data.kind == "u"),
        **assembly,
    }  # fmt: skip
    macros["MAP"], loaded = parameter(map, held_as(map) if request.rows else real)
    macros["LOAD_MAP(x)"] = loaded
    if request.rows:
        macros["LOAD_MAP(x)"] = "PRECISE_BITS(x)" if map == FLOAT64 else f"PRECISE({loaded})"
        macros["DOUBLES"] = int(profile.float64)
        macros["SNAPS"] = int(not (is_small and result.kind in "iu"))
    if not picks and data == result and data.kind in "iu" and data.itemsize == 8:
        macros["EXACT"] = 1
    return Conversions(macros, rounded(request.cvals, work).view(np.uint8), fills_of(request).view(np.uint8))


def _from_bits(data: DType, work: DType) -> str:
    """An element in the low bits of a uint."""
    if data.kind == "u" and data.itemsize < 4:
        return f"TO({value_type(work)}, n, AS(int, n, x))"
    return load(f"AS({memory_type(data)}, n, TO({value_type(bits_of(data))}, n, x))", data, work)


def _stored(work: DType, result: DType, *, finite: bool, fits: bool = False) -> str:
    """Rounded half to even, and saturated unless it `fits`."""
    kind = value_type(result)
    if result.kind not in "iu" or work == result:
        return store("x", work, result)
    if work.kind != "f":
        return f"TO_SATURATED({kind}, n, x)"
    x = "x" if finite else f"(x == x ? x : ({value_type(work)})0)"
    if work != FLOAT32 or result.itemsize > 2:
        return f"TO_SATURATED({kind}, n, rint({x}))"
    if fits:
        return f"TO({kind}, n, AS(int, n, x + 0x1.8p23f))"
    limits = np.iinfo(result)
    return f"SMALL_INTEGER({kind}, n, {x}, {limits.min}.0f, {limits.max}.0f)"
