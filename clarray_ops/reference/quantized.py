"""The functions of `clarray_ops.quantized`, in float64."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.quantized import (
    Params,
    QuantizedReduction,
    check_dequantize,
    check_quantize,
    check_quantized_blocks,
    check_quantized_reduction,
    check_quantized_resize,
)
from clarray_ops.reference import blocks, resampling
from clarray_ops.reference.results import deliver, optional_out

__all__ = [
    "Params",
    "dequantize",
    "quantize",
    "reduce_mean",
    "reduce_prod",
    "reduce_sum",
    "resize",
    "space_to_batch_nd",
]

# This many fractions of at least 1/2 multiply to what float64 holds.
_FACTORS_AT_ONCE = 1000


def quantize(x: ArrayLike, q: Params) -> Any:
    """See `clarray_ops.quantized.quantize`."""
    name = "quantized.quantize"
    x = host_array(name, x)
    check_quantize(name, x, q)
    with np.errstate(all="ignore"):
        return deliver(_stored(x.astype(np.float64) / q.scale, q), None)


def dequantize(a: ArrayLike, q: Params, dtype: DTypeLike = np.float32) -> Any:
    """See `clarray_ops.quantized.dequantize`."""
    name = "quantized.dequantize"
    a = host_array(name, a)
    result = check_dequantize(name, a, q, dtype)
    with np.errstate(all="ignore"):
        return ((a.astype(np.float64) - q.zero_point) * q.scale).astype(result)


def resize(
    a: ArrayLike, new_shape: Ints | None = None, *, q: Params, out_q: Params | None = None,
    **resize_keywords: Any,
) -> Any:  # fmt: skip
    """See `clarray_ops.quantized.resize`."""
    name = "quantized.resize"
    data, out = host_array(name, a), optional_out(name, resize_keywords.pop("out", None))
    request = check_quantized_resize(name, data, new_shape, q, out_q, out, resize_keywords, pixels_of(a))
    return deliver(resampling.compute(request, data), out)


def space_to_batch_nd(
    a: ArrayLike, block_shape: Ints, paddings: ArrayLike | None = None, *, q: Params, **keywords: Any
) -> Any:
    """See `clarray_ops.quantized.space_to_batch_nd`."""
    name = "quantized.space_to_batch_nd"
    a, out = host_array(name, a), optional_out(name, keywords.pop("out", None))
    request = check_quantized_blocks(name, a, block_shape, paddings, q, out, keywords)
    return deliver(blocks.compute(request, a), out)


def reduce_sum(
    a: ArrayLike, axis: Ints | None = None, *, q: Params, out_q: Params, keepdims: bool = False
) -> Any:
    """See `clarray_ops.quantized.reduce_sum`."""
    return _reduce("sum", a, axis, q, out_q, keepdims)


def reduce_mean(
    a: ArrayLike, axis: Ints | None = None, *, q: Params, out_q: Params | None = None, keepdims: bool = False
) -> Any:
    """See `clarray_ops.quantized.reduce_mean`."""
    return _reduce("mean", a, axis, q, out_q, keepdims)


def reduce_prod(
    a: ArrayLike, axis: Ints | None = None, *, q: Params, out_q: Params, keepdims: bool = False
) -> Any:
    """See `clarray_ops.quantized.reduce_prod`."""
    return _reduce("prod", a, axis, q, out_q, keepdims)


def compute(request: QuantizedReduction, a: NDArray[Any]) -> NDArray[Any]:
    """Scales are split into fraction and exponent, since their ratios and powers may not fit float64."""
    q, count = request.q, math.prod([a.shape[axis] for axis in request.axes])
    fraction, exponent = math.frexp(q.scale)
    out_fraction, out_exponent = math.frexp(request.out_q.scale)
    with np.errstate(all="ignore"):
        if request.op == "prod":
            lines = np.moveaxis(a, request.axes, range(-len(request.axes), 0))
            lines = lines.reshape(math.prod(request.shape), count)
            values, powers = _products((lines.astype(np.float64) - q.zero_point) * fraction)
            steps = np.ldexp(values / out_fraction, (powers + count * exponent - out_exponent).clip(-99, 99))
        else:
            totals = a.sum(request.axes, np.int64) - count * q.zero_point
            values = totals / np.float64(count if request.op == "mean" else 1)
            steps = np.ldexp(values * (fraction / out_fraction), exponent - out_exponent)
        return _stored(np.reshape(steps, request.shape), request.out_q)


def _reduce(op: str, a: ArrayLike, axis: Any, q: Params, out_q: Params | None, keepdims: bool) -> Any:
    name = f"quantized.reduce_{op}"
    a = host_array(name, a)
    return deliver(compute(check_quantized_reduction(name, op, a, axis, q, out_q, keepdims), a), None)


def _products(lines: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The product of each row, as a fraction and a power of two."""
    fractions, powers = np.frexp(lines)
    total = powers.sum(1, np.int64)
    while fractions.shape[1] > 1:
        starts = np.arange(0, fractions.shape[1], _FACTORS_AT_ONCE)
        fractions, powers = np.frexp(np.multiply.reduceat(fractions, starts, 1))
        total += powers.sum(1, np.int64)
    return fractions.prod(1), total


def _stored(steps: NDArray[Any], q: Params) -> NDArray[Any]:
    limits = np.iinfo(q.dtype)
    return np.asarray(np.clip(np.rint(np.nan_to_num(steps)) + q.zero_point, limits.min, limits.max), q.dtype)
