"""The arguments of resize."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    check_out,
    choice,
    chosen_axes,
    element,
    flag,
    integers,
    real_number,
    shape_of,
    supported_dtype,
)

NAME = "resize"
METHODS = {"nearest": "nearest", "linear": "linear", "bilinear": "linear", "trilinear": "linear"}
COORDS = ("half_pixel", "asymmetric", "align_corners")
MODES = ("edge", "renormalize", "constant")
NEAREST = ("floor", "ceil", "half_up", "half_down")
ROUNDINGS = ("half_even", "half_up", "trunc")

# Source positions are exact fractions in 64-bit integers.
LARGEST_LENGTH_PRODUCT = 2**60


class Sampling(NamedTuple):
    """How one axis is resampled, whatever its lengths."""

    method: str
    coords: str
    antialias: bool
    mode: str
    nearest: str


class Resize(NamedTuple):
    name: str
    shape: Shape
    dtype: DType
    sampling: Sampling
    cval: bytes  # one complex128
    rounding: str


def check_resize(
    a: Shaped, new_shape: Any, scale: Any, axes: Any, layout: Any, method: Any, coords: Any,
    antialias: Any, mode: Any, cval: Any, cubic_a: Any, nearest: Any, roi: Any, dtype: Any,
    rounding: Any, compat: Any, out: Shaped | None,
) -> Resize:  # fmt: skip
    if cubic_a is not None or roi is not None or compat is not None:
        reserved = {"cubic_a": cubic_a, "roi": roi, "compat": compat}
        given = ", ".join(f"{key}={value!r}" for key, value in reserved.items() if value is not None)
        raise ValueError(f"{NAME}: {given} is not available in this version")
    shape = _result_shape(shape_of(a), new_shape, scale, axes, layout)
    sampling = _sampling(method, coords, antialias, mode, nearest)
    result = _result_dtype(a.dtype, dtype, out)
    if a.dtype.kind == "b" and sampling.method != "nearest":
        raise TypeError(f"{NAME}: bool data takes method='nearest' only, not {method!r}")
    if (result.kind == "b" and a.dtype.kind != "b") or (a.dtype.kind == "c" and result.kind != "c"):
        raise TypeError(f"{NAME}: {a.dtype} data cannot give a {result} result")
    border = bytes(16)
    if sampling.mode == "constant":
        value = cval if result.kind == "c" else real_number(NAME, "cval", cval)
        border = element(NAME, "cval", value, np.dtype(np.complex128))
    rounding = "half_even" if rounding is None else choice(NAME, "rounding", rounding, ROUNDINGS)
    check_out(NAME, out, shape, None)
    return Resize(NAME, shape, result, sampling, border, rounding)


def _result_dtype(data: DType, dtype: Any, out: Shaped | None) -> DType:
    """The result is made for `out`, so that it is neither rounded twice nor wrapped."""
    result = data if dtype is None else supported_dtype(NAME, dtype)
    if out is None:
        return result
    if not np.can_cast(result, out.dtype, "same_kind" if dtype is None else "safe"):
        raise TypeError(
            f"{NAME}: a {result} result cannot be stored in out of dtype {out.dtype}; "
            f"ask for dtype={out.dtype} to round to that"
        )
    return supported_dtype(NAME, out.dtype) if dtype is None else result


def _sampling(method: Any, coords: Any, antialias: Any, mode: Any, nearest: Any) -> Sampling:
    coords = "half_pixel" if coords is None else choice(NAME, "coords", coords, COORDS)
    antialias = antialias is not None and flag(NAME, "antialias", antialias)
    if mode is None:
        mode = "renormalize" if antialias else "edge"
    if nearest is None:
        nearest = "floor" if coords == "asymmetric" else "half_up"
    return Sampling(
        METHODS[choice(NAME, "method", method, METHODS)],
        coords,
        antialias,
        choice(NAME, "mode", mode, MODES),
        choice(NAME, "nearest", nearest, NEAREST),
    )


def _result_shape(shape: Shape, new_shape: Any, scale: Any, axes: Any, layout: Any) -> Shape:
    if (new_shape is None) == (scale is None):
        raise ValueError(f"{NAME}: give exactly one of new_shape and scale (got {new_shape!r} and {scale!r})")
    chosen = chosen_axes(NAME, shape, axes, layout)
    if chosen is None:
        chosen = tuple(range(len(shape)))
    lengths = integers(NAME, "new_shape", new_shape) if scale is None else _scaled(shape, chosen, scale)
    if layout is not None and len(lengths) == len(shape):
        if any(lengths[axis] != n for axis, n in enumerate(shape) if axis not in chosen):
            raise ValueError(f"{NAME}: new_shape {lengths} changes N or C of the {layout} shape {shape}")
        lengths = tuple([lengths[axis] for axis in chosen])
    if len(lengths) != len(chosen):
        raise ValueError(_count_message("new_shape", lengths, shape, chosen))

    result = list(shape)
    for axis, length in zip(chosen, lengths, strict=True):
        if length < 0:
            raise ValueError(f"{NAME}: new_shape {lengths} has a negative length")
        result[axis] = length
    if 0 in shape and 0 not in result:
        raise ValueError(f"{NAME}: the empty shape {shape} has no values from which to fill {tuple(result)}")
    for n, m in zip(shape, result, strict=True):
        if n != m and n * m > LARGEST_LENGTH_PRODUCT:
            raise ValueError(f"{NAME}: an axis of length {n} cannot be resized to {m}; that is too long")
    return tuple(result)


def _scaled(shape: Shape, chosen: Shape, scale: Any) -> Shape:
    if isinstance(scale, np.ndarray):
        scale = scale.tolist()
    factors = scale if isinstance(scale, tuple | list) else [scale] * len(chosen)
    if len(factors) != len(chosen):
        raise ValueError(_count_message("scale", scale, shape, chosen))
    lengths = []
    for axis, given in zip(chosen, factors, strict=True):
        factor = real_number(NAME, "scale", given)
        if not (factor > 0 and math.isfinite(factor * shape[axis])):
            raise ValueError(f"{NAME}: scale must be positive and finite, not {scale!r}")
        lengths.append(max(1, round(shape[axis] * factor)))
    return tuple(lengths)


def _count_message(what: str, given: Any, shape: Shape, chosen: Shape) -> str:
    return (
        f"{NAME}: {what} {given} has {len(given)} entries, but {len(chosen)} axes of shape {shape} are to be "
        "resized; choose the axes with axes= or layout=, as in axes=(0, 1) or layout='HWC'"
    )
