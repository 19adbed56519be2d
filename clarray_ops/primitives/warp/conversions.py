"""The types of a warp, and how it reads its values and coordinates and rounds its results."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.stencils import is_narrow
from clarray_ops.arguments.warps import NEARLY_ONE, Warp
from clarray_ops.core.elements import (
    BOOL,
    FLOAT32,
    FLOAT64,
    held_as,
    load,
    memory_type,
    parameter,
    real_work,
    store,
    store_as_c,
    value_type,
)
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Macros, Params
from clarray_ops.reference.warps import rounded


def conversions(
    profile: DeviceProfile, request: Warp, data: DType, map: DType, offsets: DType | None
) -> tuple[Macros, Params]:
    result = request.dtype
    real = real_work(profile, data, result) if request.order else FLOAT32
    work = real if request.order else held_as(data)
    macros = {
        "IN": memory_type(data), "WORK": value_type(work), "REAL": value_type(real),
        "OUT": memory_type(result), "OUT_MASK": value_type(np.dtype(f"i{result.itemsize}")),
        "DOUBLES": str(int(profile.float64)), "LOAD(x, n)": load("x", data, work),
        "STORE(x, n)": _stored("(x)", work, result),
    }  # fmt: skip
    for name, dtype in (("MAP", map), ("OFFSET", offsets or FLOAT32)):
        kind, loaded = parameter(dtype, held_as(dtype))
        macros |= {
            name: kind,
            f"LOAD_{name}(x)": "PRECISE_BITS(x)" if dtype == FLOAT64 else f"PRECISE({loaded})",
        }
    if request.order and data.kind in "iu" and data.itemsize == 8 and result.kind in "iu":
        macros["EXACT(x, n)"] = _stored("(x)", data, result)
    elif (quick := real if offsets or is_narrow(map) else FLOAT64) == FLOAT32 or profile.float64:
        listed = "AS(double, n, x)" if map == FLOAT64 else load("x", map, quick)
        macros |= {"QUICK": value_type(quick), "LOAD_QUICK(x, n)": "" if offsets else listed}
    with np.errstate(all="ignore"):
        fill = rounded(np.asarray(request.cval), result)
        return macros, {"cval": np.array(request.cval, real).tobytes(), "fill": fill.tobytes()}


def _stored(x: str, work: DType, result: DType) -> str:
    if result == BOOL:
        return store_as_c(f"({x} * {NEARLY_ONE.hex()}f)" if work.kind == "f" else x, work, BOOL)
    if result.kind == "f" or work == result:
        return store(x, work, result)
    kind, limits = f"VEC({value_type(work)}, n)", np.iinfo(result)
    if work.kind != "f":
        return f"TO_SATURATED({value_type(result)}, n, {x})"
    if result.itemsize > 2:
        return f"TO_SATURATED({value_type(result)}, n, ROUNDED({kind}, {x}))"
    within = f"WITHIN({kind}, ROUNDED({kind}, {x}), {limits.min}, {limits.max})"
    return f"TO({value_type(result)}, n, TO(int, n, {within}))"
