"""The types in which a stencil combines its inputs, and how it reads and casts them."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.stencils import Stencil, is_narrow
from clarray_ops.core.elements import (
    BOOL,
    BYTE,
    FLOAT32,
    FLOAT64,
    cast,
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

INT32, INT64, UINT64 = map(np.dtype, ("i4", "i8", "u8"))
PAIR = np.dtype("V16")  # of words or of doubles, which has no vectors


class Cells(NamedTuple):
    dtype: DType
    macros: Macros
    params: Params


def weighted_cells(profile: DeviceProfile, request: Stencil, data: DType, weights: DType) -> Cells:
    real = _real(profile, request, data)
    kind, loaded = parameter(weights, real)
    own = {"WEIGHT": kind, "LOAD_WEIGHT(x)": loaded, "REAL": value_type(real), "COMPENSATED": "0"}
    slack = _slack(real, 0 if request.exact else math.prod(request.sizes))
    if not _is_long(data) or real == FLOAT32:
        stored = _sum_as("x", real, request.dtype, "VALUE(CELL, p.factor)")
        return _cells(request, data, real, load("x", data, real), stored, own, factor=slack)
    stored = store("((x).s0 + (x).s1)", real, request.dtype)
    if request.dtype.kind != "f":
        stored = store_as_c("whole_of(x, VALUE(double, p.factor))", UINT64, request.dtype)
    rest = request.cval - int(float(request.cval)) if _is_whole(request.cval) else 0
    own |= {"CELL": "doubles", "COMPENSATED": "1"}
    cval = _bytes([request.cval, rest], real)
    return _cells(request, data, PAIR, "DOUBLES_OF(x)", stored, own, factor=slack, cval=cval)


def mean_cells(profile: DeviceProfile, request: Stencil, data: DType) -> Cells:
    """Integers are summed exactly. Floats are scaled down by a power of two, so that no sum overflows."""
    size, result = math.prod(request.sizes), request.dtype
    sums, real = {"COMBINE": "SUM", "NEUTRAL": "0"}, _real(profile, request, data)
    if _is_long(data) and (real == FLOAT64 or _is_whole(request.cval)):
        return _long_mean_cells(request, data, sums)
    if data.kind == "f" or not _holds(data, request.cval):
        scale = 0.5 ** (size - 1).bit_length()
        stored = _sum_as("((x) / VALUE(CELL, p.divisor))", real, result, _literal(_slack(real, 16), real))
        numbers = {"factor": scale, "divisor": size * scale, "cval": request.cval * scale}
        loaded = f"({load('x', data, real)} * VALUE(CELL, p.factor))"
        return _cells(
            request, data, real, loaded, stored, sums, **{k: _bytes(x, real) for k, x in numbers.items()}
        )
    cell = INT32 if data.itemsize <= 2 and size < 2**15 else INT64
    mean = (
        "((x) / (long)p.size)"
        if cell == INT64
        else f"MEAN_OF_{'SIGNED' if data.kind == 'i' else 'POSITIVE'}(n, x)"
    )
    stored = store_as_c(mean, cell, result)
    if result.kind == "f":
        stored = store(f"({cast('x', cell, real)} / ({value_type(real)})p.size)", real, result)
    return _cells(request, data, cell, load("x", data, cell), stored, sums, divisor=_bytes(1 / size, FLOAT32))


def _long_mean_cells(request: Stencil, data: DType, macros: Macros) -> Cells:
    """High and low words are summed apart: as doubles, if the constant or the result has a fraction."""
    if _is_whole(request.cval) and abs(request.cval) < 2**64 and request.dtype.kind != "f":
        cell, loaded, mean = "words", "WORDS_OF(x)", "mean_of_words(x, p.size, false)"
        cval = np.array(divmod(int(request.cval), 2**32), INT64)
    else:
        cell, loaded, mean = "doubles", "DOUBLES_OF(x)", "mean_of_doubles(x, p.size)"
        cval, macros = np.array([0, request.cval], FLOAT64), {**macros, "REAL": "double"}
    stored = store_as_c(mean, UINT64, request.dtype)
    if request.dtype.kind == "f":
        stored = store("(((x).s0 + (x).s1) / p.size)", FLOAT64, request.dtype)
    return _cells(request, data, PAIR, loaded, stored, {**macros, "CELL": cell}, cval=cval.tobytes())


def ordered_cells(request: Stencil, data: DType) -> Cells:
    """Integers in the order of the data. A NaN wins every minimum and maximum, and has the last rank."""
    cell = np.dtype(f"i{data.itemsize}") if data.kind == "f" else held_as(data)
    macros = _extreme(request, cell)
    if data.kind != "f":
        loaded = load("x", data, cell)
        return _cells(request, data, cell, loaded, store_as_c("x", cell, request.dtype), macros)
    kind, limits = value_type(cell), np.iinfo(cell)
    infinity, bits = (int(np.array(x, data).view(cell)) for x in (np.inf, request.cval))
    nan = limits.min if request.kind == "minimum" else limits.max
    loaded = f"KEY({kind}, n, AS({kind}, n, x), {limits.max}L, {infinity}L, {_whole(nan)})"
    element = f"AS({memory_type(data)}, n, REORDERED({kind}, n, x, {limits.max}L))"
    stored = (
        element
        if data == request.dtype
        else store_as_c(load(element, data, data), held_as(data), request.dtype)
    )
    key = nan if math.isnan(request.cval) else bits ^ limits.max if bits < 0 else bits
    return _cells(request, data, cell, loaded, stored, macros, cval=_bytes(key, cell))


def raised_cells(request: Stencil, data: DType, structure: DType) -> Cells:
    """As in SciPy, a structure is added to integers in their own dtype, but for its first element."""
    own, sign = held_as(data), "-" * (request.kind == "minimum")
    is_whole = _is_long(data) and request.dtype.kind != "f"
    cell = data if is_whole else FLOAT32 if is_narrow(data) else FLOAT64
    kind, height = parameter(structure, INT64 if is_whole else cell, "(height)")
    first = raised = f"((x) + ({value_type(cell)})({sign}{height}))"
    if is_whole and structure.kind == "f":
        _, real = parameter(structure, FLOAT64 if structure == FLOAT64 else FLOAT32, "(height)")
        first = f"TOWARD_ZERO(n, {raised}, {sign}({real} - trunc({real})))"
    elif own.kind != "f" and not is_whole:
        whole = INT32 if cell == FLOAT32 else INT64
        raised = cast(cast(cast(f"((x) + trunc({sign}{height}))", cell, whole), whole, own), own, cell)
    macros = {**_extreme(request, cell), "WEIGHT": kind}
    macros["RAISED(x, height, is_first, n)"] = (
        raised if first is raised else f"((is_first) ? {first} : {raised})"
    )
    return _cells(request, data, cell, load("x", data, cell), store_as_c("x", cell, request.dtype), macros)


def truth_cells(data: DType, result: DType) -> Cells:
    types = {"IN": memory_type(data), "OUT": memory_type(result), "CELL": "uchar"}
    return Cells(
        BYTE, {**types, "LOAD(x, n)": load("x", data, BOOL), "STORE(x, n)": store("x", BOOL, result)}, {}
    )


def _real(profile: DeviceProfile, request: Stencil, data: DType) -> DType:
    return real_work(profile, FLOAT32 if request.single and not profile.float64 else data, request.dtype)


def _cells(
    request: Stencil, data: DType, cell: DType, loaded: str, stored: str, macros: Macros, **params: bytes
) -> Cells:
    types = {"IN": memory_type(data), "OUT": memory_type(request.dtype)}
    if cell != PAIR:
        types["CELL"] = value_type(cell)
    if "cval" not in params:
        params["cval"] = _bytes(request.cval, cell)
    return Cells(cell, {**types, "LOAD(x, n)": loaded, "STORE(x, n)": stored, **macros}, params)


def _extreme(request: Stencil, cell: DType) -> dict[str, str]:
    least = request.kind == "minimum"
    combine = "LEAST" if least else "GREATEST"
    if cell.kind == "f":
        return {"COMBINE": f"{combine}_REAL", "NEUTRAL": "INFINITY" if least else "-INFINITY"}
    return {
        "COMBINE": combine,
        "NEUTRAL": f"(CELL){_whole(np.iinfo(cell).max if least else np.iinfo(cell).min)}",
    }


def _sum_as(x: str, real: DType, target: DType, slack: str) -> str:
    return store_as_c(x if target.kind == "f" else f"NUDGED(VEC(CELL, n), {x}, {slack})", real, target)


def _slack(real: DType, terms: int) -> bytes:
    """The relative error that a sum of so many positive terms stays below, in all but rare cases."""
    return _bytes(terms and (2 + math.sqrt(terms)) * np.finfo(real).epsneg, real)


def _literal(number: bytes, real: DType) -> str:
    return f"{float(np.frombuffer(number, real)[0]).hex()}f"


def _whole(number: int) -> str:
    return f"(long){number % 2**64}UL"


def _bytes(number: Any, dtype: DType) -> bytes:
    with np.errstate(over="ignore"):
        return np.array(number, dtype).tobytes()


def _is_long(dtype: DType) -> bool:
    return dtype.kind in "iu" and dtype.itemsize == 8


def _is_whole(number: float) -> bool:
    return math.isfinite(number) and number == int(number)


def _holds(dtype: DType, number: float) -> bool:
    limits = np.iinfo(held_as(dtype))
    return _is_whole(number) and limits.min <= number <= limits.max
