"""The reducers of quantised arrays, which requantise as they finish. They need no float64."""

from __future__ import annotations

import math

import numpy as np

from clarray_ops.arguments.quantized import QuantizedReduction
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.core.elements import FLOAT32, memory_type
from clarray_ops.primitives.reduce.reducers import INT64, Reducer, reducer_for

# Beyond these ratios of scales, every sum or mean of 64 bits vanishes or saturates.
SMALLEST_RATIO, LARGEST_RATIO = 2.0**-70, 2.0**64


def quantized_reducer(request: QuantizedReduction, count: int, wide: bool) -> Reducer:
    """`count` is the number of elements of one output."""
    q, out_q = request.q, request.out_q
    plain = Reduction(request.name, request.shape, INT64, "sum", request.axes)
    if request.op == "prod":
        # Its header needs no more room, and no shorter chunks, than a float product's.
        base = reducer_for(plain._replace(op="prod", dtype=FLOAT32), q.dtype, None, wide)
        fraction, exponent = _power(q.scale, count)
        out_fraction, out_exponent = math.frexp(out_q.scale)
        factor, exponent = fraction / out_fraction, exponent - out_exponent
        conversions = {
            "REDUCER": '"reduce/reducers/byte_product.h"',
            "LOAD(x, n)": "TO(float, n, TO(int, n, x) - (int)p.zero_point)",
            "STEPS(total, n)": "W(scaled)(total, VALUE(float, p.factor), VALUE(long, p.value))",
        }
    else:
        base = reducer_for(plain, q.dtype, None, wide)
        factor, exponent = min(max(q.scale / out_q.scale, SMALLEST_RATIO), LARGEST_RATIO), 0
        steps = "TO(float, n, TO(long, n, W(result)(total)) - (long)total.count * p.zero_point)"
        divided = f"{steps} / (float)max(total.count, (idx)1)" if request.op == "mean" else steps
        conversions = {"STEPS(total, n)": f"({divided} * VALUE(float, p.factor))"}
    limits = np.iinfo(out_q.dtype)
    macros = {
        **base.macros,
        **conversions,
        "OUT": memory_type(out_q.dtype),
        "STORE(x, n)": f"TO(OUT, n, clamp(x, {limits.min}.0f, {limits.max}.0f))",
    }
    params: dict[str, int | bytes] = {
        "zero_point": q.zero_point,
        "out_zero_point": out_q.zero_point,
        "factor": np.float32(factor).tobytes(),
        "value": np.int64(exponent).tobytes(),
    }
    return base._replace(macros=macros, params=params)


def _power(base: float, count: int) -> tuple[float, int]:
    """base ** count as a fraction and a power of two."""
    fraction, exponent = math.frexp(base)
    result, power = 1.0, 0
    for bit in f"{count:b}":
        result, more = math.frexp(result * result * fraction ** int(bit))
        power = 2 * power + more
    return result, power + count * exponent
