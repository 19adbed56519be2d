"""Each reduction as a reducer of kernels/reduce/reducers, with its types and conversions."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, real_dtype
from clarray_ops.arguments.formulas import Rule, input_term
from clarray_ops.arguments.reductions import EXTREMES, Reduction
from clarray_ops.core import formulas
from clarray_ops.core.arithmetic import round_up
from clarray_ops.core.elements import (
    BOOL,
    FLOAT32,
    FLOAT64,
    cast,
    held_as,
    load,
    memory_type,
    store,
    value_type,
)
from clarray_ops.core.schedule import Macros, Params

INT16, INT32, INT64, UINT32, UINT64, COMPLEX64 = map(np.dtype, ("i2", "i4", "i8", "u4", "u8", "c8"))


class Header(NamedTuple):
    """What the host must know of a reducer's header."""

    file: str
    part_fields: int
    total_fields: int
    longest_chunk: int
    scaled: bool = False  # whether each has one field more, which is not to make a GPU's loads narrower
    turns: int = 1  # Parts that share a chunk on a CPU, each of which may take `longest_chunk` elements


# 128 bytes add up within 16 bits. 32 floats add up to within 2e-6 of the sum of their magnitudes.
COMBINE = Header("combine", 1, 2, 128)
EXTREME = COMBINE._replace(turns=4)
POSITION = Header("position", 2, 3, 128, turns=4)
FLOAT_SUM = Header("float_sum", 1, 3, 32, turns=4)
FLOAT_PRODUCT = Header("float_product", 3, 5, 32)
MOMENTS = Header("moments", 3, 5, 32)
# For elements that fill the range of the floats in which they are added up.
FLOAT_MEAN = Header("float_mean", 1, 3, 32, scaled=True, turns=4)
SQUARES = Header("squares", 1, 3, 32, scaled=True)
SCALED_MOMENTS = Header("scaled_moments", 3, 5, 32, scaled=True)

# A CPU mispredicts a branch at each new complex extreme, and those are frequent early in a Part.
COMPLEX_SEARCH_RUN = 2**13


class Reducer(NamedTuple):
    macros: Macros
    params: Params
    vectors: bool  # whether it works on several lanes
    longest_chunk: int
    lane_bytes: int  # registers for one lane
    total_bytes: int
    longest_run: int  # CPU: replaces longest_chunk along a row
    exact: bool  # whether the order of the elements changes nothing
    settled: int | None  # an extreme that nothing beats, if data is likely to reach it


class _Choice(NamedTuple):
    header: Header
    work: DType
    total: DType
    loaded: str  # the element x, in the work type
    macros: Macros = {}  # noqa: RUF012
    settled: int | None = None


class _Element(NamedTuple):
    """The element x, after the request's `before`."""

    dtype: DType
    text: str

    def to(self, dtype: DType) -> str:
        return cast(self.text, self.dtype, dtype)


def reducer_for(
    request: Reduction, stored: DType, center: DType | None, wide: bool, in_memory: bool = False, *,
    double_products: bool = False,
) -> Reducer:  # fmt: skip
    """`in_memory` says that no formula stands for the elements, so that they may be read as another type.

    `double_products` multiplies floats in float64. In float32, many factors near 1 drift, as
    kernels/scan/product.h explains.
    """
    index, before = INT64 if wide else INT32, request.before or input_term(0, stored)
    data = _Element(before.dtype, f"({formulas.expression(before, 'x')})")
    if in_memory and stored == COMPLEX64 and _asks_for_truth(request, stored):
        # Their bits come in vectors, which complex numbers do not.
        stored, before = INT64, input_term(0, INT64)
        data = _Element(BOOL, "TRUTH(n, ((x) & 0x7fffffff7fffffffL) != 0)")
    elif (
        in_memory and stored == request.dtype == BOOL and request.op in ("all", "any") and not request.before
    ):
        data = _Element(BOOL, "(x)")  # whatever the bytes, their extreme is 0 only if it should be
    if request.op in ("argmax", "argmin"):
        choice = _position(request, data)
    elif request.op in (*EXTREMES, "all", "any"):
        op = {"all": "min", "any": "max"}.get(request.op, request.op)
        choice = _extreme(op, request.dtype, data.to(request.dtype))
    elif request.rule is not None:
        choice = _combined(request.rule, request.dtype, data.to(request.dtype))
    elif request.op in ("var", "std"):
        choice = _spread(request, data, center)
    elif request.op == "norm":
        choice = _norm(request, data)
    else:
        choice = _total(request, data, double_products)
    header, work, total = choice.header, choice.work, choice.total

    field_bytes = max(total.itemsize, index.itemsize)
    macros = {
        "REDUCER": f'"reduce/reducers/{header.file}.h"',
        "IN": memory_type(stored),
        "OUT": memory_type(request.dtype),
        "WORK": value_type(work),
        "TOTAL": value_type(total),
        "PROMOTED": value_type(total if total.itemsize >= 4 else INT32),
        "COMPLEX": int(work.kind == "c"),
        "TOTAL_BYTES": (total_bytes := round_up((header.total_fields + header.scaled) * field_bytes, 8)),
        "LOAD(x, n)": choice.loaded,
        "STORE(x, n)": store("x", index if header is POSITION else total, request.dtype),
        "LIBRARIES": (libraries := formulas.libraries(choice.loaded, *map(str, choice.macros.values()))),
        **choice.macros,
        **({"SKIPS_NAN": "1"} if request.skips_nan else {}),
    }
    params: Params = {}
    if request.op in ("mean", "var", "std", "norm"):
        real, conversions = _averaging(request, header, total)
        macros.update(conversions)
        params = {"value": np.array(request.ddof, real).tobytes()}
    elif request.initial is not None:
        initial = np.frombuffer(request.initial, request.dtype).astype(total)
        params = {"has_initial": 1, "value": initial.tobytes()}
    is_complex = formulas.is_complex(before) or "c" in (work.kind, request.dtype.kind)
    vectors = not (is_complex or libraries or request.masked or request.centered)
    lane_bytes = header.part_fields * work.itemsize + (header.total_fields - 1) * total.itemsize
    chunk, exact = header.longest_chunk, header.file in ("combine", "position")
    run = COMPLEX_SEARCH_RUN if exact and work.kind == "c" else chunk * header.turns
    return Reducer(macros, params, vectors, chunk, lane_bytes, total_bytes, run, exact, choice.settled)


def _asks_for_truth(request: Reduction, stored: DType) -> bool:
    if request.before is None:
        return request.op in ("any", "all") and request.dtype == BOOL
    return request.before == input_term(0, stored).cast(BOOL)


def _order(op: str, dtype: DType) -> dict[str, str]:
    """The macros of order.h, and a START that beats nothing."""
    highest = op.endswith("max")
    if dtype.kind in "fc":
        start = "-INFINITY" if highest else "INFINITY"
    else:
        name = value_type(dtype).upper().replace("SHORT", "SHRT")
        start = f"{name}_MAX" if not highest else "0" if dtype.kind != "i" else f"{name}_MIN"
    return {"NO_FURTHER": "<=" if highest else ">=", "START": "1" if dtype == BOOL and not highest else start}


def _settled(op: str, dtype: DType) -> int | None:
    if dtype.itemsize > 1:
        return None
    lowest, highest = (0, 1) if dtype == BOOL else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return highest if op.endswith("max") else lowest


def _mask_type(dtype: DType) -> str:
    return "long" if dtype.kind != "c" and dtype.itemsize == 8 else "int"


def _position(request: Reduction, data: _Element) -> _Choice:
    work = held_as(data.dtype) if held_as(data.dtype).itemsize >= 4 else INT32
    macros = {
        **_order(request.op, work),
        "WORK_MASK": _mask_type(work),
    }
    if work.kind != "c":
        macros["FURTHER"] = "f" * (work.kind == "f") + request.op.removeprefix("arg")
    if request.skips_nan:
        macros.update({"LOSER": macros["START"], "START": "NAN"})
    return _Choice(POSITION, work, work, data.to(work), macros, _settled(request.op, data.dtype))


def _extreme(op: str, dtype: DType, loaded: str) -> _Choice:
    macros = {**_order(op, dtype), "COMBINE(a, b)": f"{op.removeprefix('f')}(a, b)"}
    if dtype.kind in "fc":
        macros["COMBINE(a, b)"] = "(BEATS(b, a) ? (b) : (a))"
        macros.update({"START": "NAN", "SKIPS_NAN": "1"} if op.startswith("f") else {})
    if dtype.kind == "f":
        beyond, combine = ">" if op.endswith("max") else "<", "W(furthest)(a, b)"
        macros.update({"BEYOND": beyond, "WORK_MASK": _mask_type(dtype), "COMBINE(a, b)": combine})
    return _Choice(EXTREME, held_as(dtype), held_as(dtype), loaded, macros, _settled(op, dtype))


def _combined(rule: Rule, dtype: DType, loaded: str) -> _Choice:
    work = held_as(dtype)
    typed = [f"((VEC({value_type(work)}, n))({x}))" for x in "ab"]
    macros = {
        "START": str(rule.identity),
        "COMBINED(a, b, n)": formulas.applied(rule, typed, dtype, dtype),
        "COMBINE(a, b)": "COMBINED(a, b, N)",
    }
    return _Choice(COMBINE, work, work, loaded, macros)


def _total(request: Reduction, data: _Element, double_products: bool) -> _Choice:
    """For sum, sum_square, mean and prod."""
    op, result = request.op, request.dtype
    if op == "sum_square" and data.dtype.kind == "c":
        work = held_as(result)
        parts = np.promote_types(data.dtype, work)
        squared = cast(_squared(data.to(parts), parts), real_dtype(parts), work)
        return _Choice(FLOAT_SUM, work, work, squared)

    # Like NumPy, cast each element to the result's dtype first, where that can change it.
    element = data.dtype if np.can_cast(data.dtype, result) else result
    x = data.to(element)
    if result == BOOL:
        return _extreme("min" if op == "prod" else "max", BOOL, x)
    exact_mean = op == "mean" and element.kind in "biu" and element.itemsize <= 4
    if result.kind in "fc" and not exact_mean:
        work = np.promote_types(result, np.float64) if op == "prod" and double_products else held_as(result)
        x = cast(x, element, work)
        if op == "prod":
            one = f"({value_type(work)})(1, 0)" if work.kind == "c" else "1"
            return _Choice(FLOAT_PRODUCT, work, work, x, {"START": one, **_scale_macros(work)})
        if op == "sum_square":
            x = cast(_squared(x, work), real_dtype(work), work)
        if op == "mean" and (_fills(element, work) or request.skips_nan):
            return _Choice(FLOAT_MEAN, work, work, x, _scale_macros(work))
        return _Choice(FLOAT_SUM, work, work, x)

    # Integers wrap, so all are accumulated without a sign, after a first stage that cannot overflow.
    total = UINT32 if result.kind in "iu" and result.itemsize <= 4 else UINT64
    if op == "prod":
        return _Choice(
            COMBINE, total, total, cast(x, element, total), {"START": 1, "COMBINE(a, b)": "(a) * (b)"}
        )
    work = {1: INT16, 2: INT32}.get(element.itemsize * (2 if op == "sum_square" else 1), total)
    x = cast(x, element, work)
    x = _squared(x, work) if op == "sum_square" else x
    return _Choice(COMBINE, work, total, x, {"START": 0, "COMBINE(a, b)": "(a) + (b)"})


def _spread(request: Reduction, data: _Element, center: DType | None) -> _Choice:
    precision = real_dtype(request.dtype) if request.dtype.kind in "fc" else FLOAT64
    work = np.result_type(data.dtype, data.dtype if center is None else center, precision, FLOAT32)
    if center is None and _fills(data.dtype, work):
        return _Choice(SCALED_MOMENTS, work, work, data.to(work), _scale_macros(work))
    if center is None:
        return _Choice(MOMENTS, work, work, data.to(work))
    deviation = f"({data.to(work)} - {load('middle', center, work)})"
    macros = {"CENTER": memory_type(center), "LOAD_CENTER(x, middle, n)": deviation, **_scale_macros(work)}
    return _Choice(SQUARES, work, work, data.to(work), macros)


def _norm(request: Reduction, data: _Element) -> _Choice:
    work = np.result_type(data.dtype, request.dtype, FLOAT32)
    if _fills(data.dtype, work):
        return _Choice(SQUARES, work, work, data.to(work), _scale_macros(work))
    return _Choice(FLOAT_SUM, work, work, _squared(data.to(work), work))


def _fills(data: DType, work: DType) -> bool:
    """Whether such elements have the whole range of `work`, which leaves no room for sums and squares."""
    return data.kind in "fc" and real_dtype(data) == real_dtype(work)


def _scale_macros(work: DType) -> Macros:
    """Those of scale.h."""
    real = real_dtype(work)
    word, limits = ("int", "FLT") if real == FLOAT32 else ("long", "DBL")
    return {"SCALE_REAL": value_type(real), "SCALE_WORD": word, "SCALE_LIMIT(name)": f"{limits}_##name"}


def _squared(x: str, dtype: DType) -> str:
    return f"(({x}).s0 * ({x}).s0 + ({x}).s1 * ({x}).s1)" if dtype.kind == "c" else f"(({x}) * ({x}))"


def _averaging(request: Reduction, header: Header, total: DType) -> tuple[DType, Macros]:
    """The dtype of the divisor, and the conversions that divide a Total by it and take its root."""
    x, result = "CAT(result, n)(x)", request.dtype
    quotient = total if request.op == "mean" else real_dtype(total)
    if total.kind == "u":
        whole = result if result.kind in "biu" else INT64
        quotient = FLOAT64 if result.kind in "biu" else real_dtype(held_as(result))
        x = cast(cast(x, total, whole), whole, quotient)
    divided = x if request.op == "norm" else f"({x} / divisor)"
    if header.scaled:
        if total.kind == "c" and request.op in ("var", "std"):
            # With no degree of freedom, a part that does not vary must not add its 0 / 0 to the other's inf.
            divided = f"((divisor == 0 ? {x} + {x}.s10 : {x}) / divisor)"
        function = {"mean": "unscaled", "var": "unscaled_squares"}.get(request.op, "unscaled_root")
        finish = f"CAT({function}, n)({divided}, (x).scale)"
    else:
        if total.kind == "c" and request.op != "mean":
            divided = f"(({x}.s0 + {x}.s1) / divisor)"
        finish = f"sqrt({divided})" if request.op in ("std", "norm") else divided
    return real_dtype(quotient), {
        "DIVISOR": value_type(real_dtype(quotient)),
        "FINISH(x, divisor, n)": finish,
        "STORE(x, n)": store("x", quotient, result),
    }
