"""The arguments of the functions on quantised arrays."""

from __future__ import annotations

import inspect
import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from clarray_ops.arguments.blocks import Blocks, check_space_to_batch
from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    check_out,
    integer,
    real_number,
    supported_dtype,
)
from clarray_ops.arguments.images import UNKNOWN, Pixels
from clarray_ops.arguments.reductions import NO_VALUE, check_average, check_total
from clarray_ops.arguments.resampling import Resampling, Stage
from clarray_ops.arguments.resize import check_resize, resize_call
from clarray_ops.errors import OutOfRangeError, naming_errors, shown

# A resize interpolates stored values, so a flat zero point arrives with float64's rounding error. Up to this
# ratio of scales that stays far below a step, while 2^-24 of an input step already saturates.
LARGEST_RESIZE_RATIO = 2.0**32

_RESIZE_KEYWORDS = sorted({*inspect.getfullargspec(resize_call).kwonlyargs, "cval", "out"} - {"dtype"})


@dataclass(frozen=True, init=False, repr=False)
class Params:
    """What the integers of a uint8 or int8 array mean: real = (stored - zero_point) * scale."""

    scale: float
    zero_point: int
    dtype: DType

    def __init__(self, scale: float, zero_point: int, dtype: DTypeLike = np.uint8) -> None:
        name = "quantized.Params"
        with naming_errors(name):
            step, zero = real_number(name, "scale", scale), integer(name, "zero_point", zero_point)
            stored = supported_dtype(name, dtype)
        if not 0 < step < math.inf:
            raise ValueError(f"{name}: scale must be positive and finite, not {scale!r}")
        if stored not in (np.uint8, np.int8):
            raise TypeError(f"{name}: dtype must be uint8 or int8, not {stored}")
        if not np.iinfo(stored).min <= zero <= np.iinfo(stored).max:
            raise OutOfRangeError(f"{name}: zero_point={zero} does not fit {stored}")
        vars(self).update(scale=step, zero_point=zero, dtype=stored)

    def __repr__(self) -> str:
        return f"Params(scale={self.scale}, zero_point={self.zero_point}, dtype='{self.dtype}')"


Params.__module__ = "clarray_ops.quantized"  # not in the class, since dataclass would look that module up


class QuantizedReduction(NamedTuple):
    name: str
    shape: Shape
    dtype: DType
    op: str  # "sum", "mean" or "prod"
    axes: Shape  # sorted
    q: Params
    out_q: Params


def check_quantize(name: str, x: Shaped, q: Any) -> None:
    _check_params(name, "q", q)
    if x.dtype.kind == "c":
        raise TypeError(f"{name}: the data must be real, not {x.dtype}")


def check_dequantize(name: str, a: Shaped, q: Any, dtype: Any) -> DType:
    """The result's dtype."""
    _check_stored(name, "the data", a, "q", q)
    result = supported_dtype(name, np.float32 if dtype is None else dtype)
    if result.kind != "f":
        raise TypeError(f"{name}: dtype must be float16, float32 or float64, not {result}")
    return result


def check_quantized_resize(
    name: str, a: Shaped, new_shape: Any, q: Any, out_q: Any, out: Shaped | None, keywords: dict[str, Any],
    pixels: Pixels = UNKNOWN,
) -> Resampling:  # fmt: skip
    if "dtype" in keywords:
        raise TypeError(f"{name}: there is no dtype=; the result has the dtype of out_q")
    _check_keywords(name, keywords, _RESIZE_KEYWORDS)
    _check_stored(name, "the data", a, "q", q)
    _check_stored(name, "out", out, *(("q", q) if out_q is None else ("out_q", out_q)))
    out_q, given = out_q or q, keywords.get("cval")
    cval = q.zero_point if given is None else real_number(name, "cval", given)
    if not math.isfinite(cval):
        raise ValueError(f"{name}: cval must be finite, not {cval}")
    compat, keywords = keywords.get("compat"), {**keywords, "cval": cval}
    if out_q == q or compat is None:
        request = check_resize(name, a, new_shape, out, pixels, dtype=out_q.dtype, **keywords)
    else:  # the library picks the pixels, and we convert them
        request = check_resize(name, a, new_shape, None, pixels, **keywords)
        if any(sampling.method != "nearest" for sampling in request.samplings):
            raise ValueError(
                f"{name}: compat={compat!r} cannot requantise from {q} to {out_q}, but for nearest"
            )
        check_out(name, out, request.shape, None)
        request = request._replace(dtype=out_q.dtype, stages=(Stage(tuple(request.samplings), out_q.dtype),))
    if out_q == q:
        return request
    factor = min(q.scale / out_q.scale, LARGEST_RESIZE_RATIO)
    return request._replace(rescale=(factor, out_q.zero_point - q.zero_point * factor))


def check_quantized_blocks(
    name: str,
    a: Shaped,
    block_shape: Any,
    paddings: Any,
    q: Any,
    out: Shaped | None,
    keywords: dict[str, Any],
) -> Blocks:
    _check_keywords(name, keywords, ("axes", "layout", "out"))
    _check_stored(name, "the data", a, "q", q)
    _check_stored(name, "out", out, "q", q)
    axes, layout = keywords.get("axes"), keywords.get("layout")
    return check_space_to_batch(a, block_shape, paddings, axes, layout, q.zero_point, out, name)


def check_quantized_reduction(
    name: str, op: str, a: Shaped, axis: Any, q: Any, out_q: Any, keepdims: Any
) -> QuantizedReduction:
    _check_stored(name, "the data", a, "q", q)
    out_q = q if out_q is None and op == "mean" else out_q
    _check_params(name, "out_q", out_q)
    if op == "mean":
        plain = check_average(op, a, axis, None, None, keepdims, None, name=name)
    else:
        plain = check_total(op, a, axis, None, None, keepdims, NO_VALUE, None, name)
    return QuantizedReduction(name, plain.shape, out_q.dtype, op, plain.axes, q, out_q)


def _check_params(name: str, what: str, q: Any) -> None:
    if not isinstance(q, Params):
        raise TypeError(
            f"{name}: {what} must be a quantized.Params(scale, zero_point, dtype), not {shown(q)}"
        )


def _check_stored(name: str, array: str, a: Shaped | None, what: str, q: Any) -> None:
    _check_params(name, what, q)
    if a is not None and a.dtype != q.dtype:
        raise TypeError(f"{name}: {array} is {a.dtype}, but {what} describes {q.dtype}")


def _check_keywords(name: str, keywords: Collection[str], known: Collection[str]) -> None:
    for keyword in keywords:
        if keyword not in known:
            raise TypeError(f"{name}: there is no keyword {keyword!r}; it passes on {', '.join(known)}")
