"""The functions of `clarray_ops.quantized`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.common import DType, Ints
from clarray_ops.arguments.formulas import Rule, Term
from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.quantized import (
    Params,
    check_dequantize,
    check_quantize,
    check_quantized_blocks,
    check_quantized_reduction,
    check_quantized_resize,
)
from clarray_ops.core.elements import FLOAT32, FLOAT64
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.formulas import Builder
from clarray_ops.dispatch.operands import Data, operand, output
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops.resizing import run_resize
from clarray_ops.primitives.copy import MoveBlocks
from clarray_ops.primitives.reduce import ReduceQuantized


def _storing(dtype: DType) -> Rule:
    """From a number of steps and the zero point to a stored value."""
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return Rule(
        lambda steps, zero: np.clip(np.rint(np.nan_to_num(steps)) + zero, low, high),
        {"f": f"clamp(rint(a == a ? a : (T)0) + b, (T)({low}), (T)({high}))"},
    )


_STORED = {dtype: _storing(dtype) for dtype in map(np.dtype, ("u1", "i1"))}
_STEPS = Rule(lambda x, unit, scale: x * unit / scale, {"f": "a * b / c"})
_MINUS = Rule(np.subtract, {"f": "a - b"})
_TIMES = Rule(np.multiply, {"f": "a * b"})
_TIMES_SUM = Rule(lambda steps, head, tail: steps * head + steps * tail, {"f": "a * b + a * c"})


@narrowed
@named
def quantize(x: Data, q: Params) -> Result:
    """round(x / scale) + zero_point, with ties to even, saturated. NaN gives the zero point.

    >>> clo.quantized.quantize(clo.asarray([-1, 0.25, 0.75, np.inf, np.nan]), clo.quantized.Params(0.5, 10))
    Array([  8,  10,  12, 255,  10], dtype=uint8)
    """
    build = Builder("quantized.quantize")
    data = build.term(x)
    check_quantize(build.name, build.operands[0], q)
    work = FLOAT64 if data.dtype == FLOAT64 else FLOAT32
    scale, unit = _balanced(q.scale, work)
    steps = Term(_STEPS, work, (data.cast(work), build.term(unit, work), build.term(scale, work)))
    return build.run(Term(_STORED[q.dtype], q.dtype, (steps, build.term(q.zero_point, work))))


@narrowed
@named
def dequantize(a: Data, q: Params, dtype: DTypeLike = np.float32) -> Result:
    """(a - zero_point) * scale, in a floating `dtype`.

    >>> clo.quantized.dequantize(clo.asarray(np.array([8, 13], np.uint8)), clo.quantized.Params(0.5, 10))
    Array([-1. ,  1.5], dtype=float32)
    """
    build = Builder("quantized.dequantize")
    data = build.term(a)
    result = check_dequantize(build.name, build.operands[0], q, dtype)
    work = FLOAT64 if result == FLOAT64 else FLOAT32
    scale, unit = _balanced(q.scale, work)
    # A head of 16 bits times a byte is exact in float32, so the scale counts with more digits than that has.
    head = scale if work == FLOAT64 else scale - math.fmod(scale, math.ulp(scale) * 2 ** (53 - 16))
    steps = Term(_MINUS, work, (data.cast(work), build.term(q.zero_point, work)))
    real = Term(_TIMES_SUM, work, (steps, build.term(head, work), build.term(scale - head, work)))
    return build.run(Term(_TIMES, work, (real, build.term(1 / unit, work))).cast(result))


@narrowed
@named
def resize(
    a: Data, new_shape: Ints | None = None, *, q: Params, out_q: Params | None = None, **resize_keywords: Any
) -> Result:
    """`clarray_ops.resize` from `q` to `out_q`, which is `q` by default, with one rounding.

    `cval` is in the stored units of `q`, and by default its zero point. The result and `out` have the dtype
    of `out_q`, so there is no `dtype`. `compat` needs equal parameters, except for nearest.

    >>> q, finer = clo.quantized.Params(1, 10), clo.quantized.Params(0.25, 0, np.int8)
    >>> clo.quantized.resize(clo.asarray(np.array([9, 11], np.uint8)), 4, q=q, out_q=finer)
    Array([-4, -2,  2,  4], dtype=int8)
    """
    name = "quantized.resize"
    data, target = operand(name, a), output(name, resize_keywords.pop("out", None))
    resize_keywords["cval"] = on_host(name, resize_keywords.get("cval"))
    request = check_quantized_resize(name, data, new_shape, q, out_q, target, resize_keywords, pixels_of(a))
    return run_resize(request, data, target)


@narrowed
@named
def space_to_batch_nd(
    a: Data, block_shape: Data, paddings: Data | None = None, *, q: Params, **keywords: Any
) -> Result:
    """`clarray_ops.space_to_batch_nd`, padded with the zero point. It takes `axes`, `layout` and `out`.

    >>> a = clo.asarray(np.array([[1, 2, 3]], np.uint8))
    >>> clo.quantized.space_to_batch_nd(a, [2], [(0, 1)], q=clo.quantized.Params(0.5, 9))
    Array([[1, 3],
           [2, 9]], dtype=uint8)
    """
    name = "quantized.space_to_batch_nd"
    data, target = operand(name, a), output(name, keywords.pop("out", None))
    block, margins = on_host(name, block_shape), on_host(name, paddings)
    return bind(
        MoveBlocks(check_quantized_blocks(name, data, block, margins, q, target, keywords)), data, out=target
    )


@narrowed
@named
def reduce_sum(
    a: Data, axis: Ints | None = None, *, q: Params, out_q: Params, keepdims: bool = False
) -> Result:
    """The sum of the real values, exact until it is stored as `out_q`. An empty sum gives the zero point.

    >>> q, coarser = clo.quantized.Params(1, 100), clo.quantized.Params(10, 0)
    >>> int(clo.quantized.reduce_sum(clo.asarray(np.full(20, 200, np.uint8)), q=q, out_q=coarser))
    200
    """
    return _reduce("sum", a, axis, q, out_q, keepdims)


@narrowed
@named
def reduce_mean(
    a: Data, axis: Ints | None = None, *, q: Params, out_q: Params | None = None, keepdims: bool = False
) -> Result:
    """The mean of the real values, as `out_q` or else as `q`. An empty mean warns, and gives the zero point.

    >>> a = clo.asarray(np.array([[1, 2], [10, 20]], np.uint8))
    >>> clo.quantized.reduce_mean(a, axis=1, q=clo.quantized.Params(0.1, 0))
    Array([ 2, 15], dtype=uint8)
    """
    return _reduce("mean", a, axis, q, out_q, keepdims)


@narrowed
@named
def reduce_prod(
    a: Data, axis: Ints | None = None, *, q: Params, out_q: Params, keepdims: bool = False
) -> Result:
    """The product of the real values, as `out_q`. It neither overflows nor vanishes on the way.

    >>> q = clo.quantized.Params(0.5, 0, np.int8)
    >>> int(clo.quantized.reduce_prod(clo.asarray(np.array([4] * 2000 + [1] * 1997, np.int8)), q=q, out_q=q))
    16
    """
    return _reduce("prod", a, axis, q, out_q, keepdims)


def _reduce(op: str, a: Data, axis: Any, q: Params, out_q: Params | None, keepdims: bool) -> Any:
    name = f"quantized.reduce_{op}"
    data = operand(name, a)
    return bind(ReduceQuantized(check_quantized_reduction(name, op, data, axis, q, out_q, keepdims)), data)


def _balanced(scale: float, work: DType) -> tuple[float, float]:
    """scale * unit, and the power of two, unit. `work` holds both, though it may not hold the scale."""
    if work == FLOAT64:
        return scale, 1.0
    scale = min(max(scale, 2.0**-170), 2.0**140)  # beyond these, every float32 overflows or vanishes
    unit = 2.0 ** min(max(-math.frexp(scale)[1], -126), 126)
    return scale * unit, unit
