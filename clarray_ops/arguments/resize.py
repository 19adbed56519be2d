"""The arguments of resize."""

from __future__ import annotations

import enum
import functools
import math
from typing import Any

import numpy as np

from clarray_ops.arguments import compat as libraries
from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    as_listed,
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
from clarray_ops.arguments.images import UNKNOWN, Pixels, check_all_spatial
from clarray_ops.arguments.methods import (
    COORDS,
    METHODS,
    MODE_NAMES,
    NEAREST,
    ROUNDINGS,
    SMOOTHING,
    method_of,
    numpy_mode,
)
from clarray_ops.arguments.resampling import Region, Resampling, ResizeCall, Sampling, Stage, check_kinds
from clarray_ops.errors import shown

LARGEST_LENGTH_PRODUCT = 2**60
LARGEST_CUBIC_A = 4  # libraries use -0.5 to -1; far beyond that the weights only cancel


def check_resize(
    name: str, a: Shaped, new_shape: Any, out: Shaped | None, pixels: Pixels = UNKNOWN, *, cval: Any = 0,
    **keywords: Any,
) -> Resampling:  # fmt: skip
    """`keywords` are those of `resize_call`."""
    request = resize_request(resize_call(name, a, new_shape, pixels, **keywords), cval, out)
    pixels.check(request)
    check_out(name, out, request.shape, None)
    return request


def resize_call(
    name: str, a: Shaped, new_shape: Any, pixels: Pixels = UNKNOWN, *, scale: Any = None, axes: Any = None,
    layout: Any = None, method: Any = "linear", coords: Any = None, antialias: Any = None, mode: Any = None,
    cubic_a: Any = None, nearest: Any = None, roi: Any = None, dtype: Any = None, rounding: Any = None,
    compat: Any = None,
) -> ResizeCall:  # fmt: skip
    if (new_shape is None) == (scale is None):
        raise ValueError(
            f"{name}: give exactly one of new_shape and scale (got {shown(new_shape)} and {shown(scale)})"
        )
    shape = shape_of(a)
    if isinstance(method, enum.Enum):  # as Pillow's are
        method = method.name
    what, size = ("new_shape", new_shape) if scale is None else ("scale", scale)
    if pixels.layout and count_entries(name, what, size) != len(shape):
        layout = pixels.layout_for(axes, layout)
    named = chosen_axes(name, shape, axes, layout)
    chosen = tuple(range(len(shape))) if named is None else named
    call = ResizeCall(
        name,
        shape,
        a.dtype,
        chosen,
        named is not None,
        None if layout is None else layout.upper(),
        None if new_shape is None else _lengths(name, shape, chosen, new_shape, layout),
        None if scale is None else _factors(name, shape, chosen, scale),
        None if roi is None else _regions(name, shape, chosen, roi),
        method if isinstance(method, str) else choice(name, "method", method, METHODS),
        None if coords is None else choice(name, "coords", coords, COORDS),
        None if antialias is None else flag(name, "antialias", antialias),
        None if mode is None else choice(name, "mode", mode, MODE_NAMES),
        None if cubic_a is None else _cubic_a(name, cubic_a),
        None if nearest is None else choice(name, "nearest", nearest, NEAREST),
        None if rounding is None else choice(name, "rounding", rounding, ROUNDINGS),
        None if dtype is None else supported_dtype(name, dtype),
        None if compat is None else choice(name, "compat", compat, libraries.NAMES),
        pixels.has_alpha,
    )
    if named is None and scale is not None and count_entries(name, "scale", scale) is None:
        check_all_spatial(name, shape)
    return call


def resize_request(call: ResizeCall, cval: Any, out: Shaped | None) -> Resampling:
    """Only the dtype of `out` counts here; the caller checks its shape."""
    request = _request(call, None if out is None else supported_dtype(call.name, out.dtype))
    if call.mode == "constant":
        return request._replace(cval=border_value(call.name, cval, request.dtype))
    return request


def border_value(name: str, cval: Any, result: DType) -> bytes:
    value = cval if result.kind == "c" else real_number(name, "cval", cval)
    return element(name, "cval", value, np.dtype(np.complex128))


def result_dtype(name: str, data: DType, dtype: DType | None, out: DType | None) -> DType:
    """The result is made for `out`, so that it is neither rounded twice nor wrapped."""
    result = data if dtype is None else dtype
    if out is not None:
        if not np.can_cast(result, out, "same_kind" if dtype is None else "safe"):
            raise TypeError(
                f"{name}: a {result} result cannot be stored in out of dtype {out}; "
                f"ask for dtype={out} to round to that"
            )
        result = out if dtype is None else result
    check_kinds(name, data, result)
    return result


def _holds(out: DType, result: DType) -> bool:
    """A narrower float rounds a result, but a narrower integer would wrap it."""
    return np.can_cast(result, out, "same_kind" if result.kind in "fc" else "safe")


@functools.lru_cache(maxsize=1024)
def _request(call: ResizeCall, out: DType | None) -> Resampling:
    name, shape = call.name, call.shape
    request = _own_request(call, out) if call.compat is None else libraries.request(call)
    if call.compat and out is not None and not _holds(out, request.dtype):
        raise TypeError(
            f"{name}: compat={call.compat!r} gives {request.dtype}, which out of dtype {out} cannot hold"
        )
    if 0 in shape and 0 not in request.shape:
        raise ValueError(f"{name}: the empty shape {shape} has no values from which to fill {request.shape}")
    for n, m in zip(shape, request.shape, strict=True):
        if n != m and n * m > LARGEST_LENGTH_PRODUCT:
            raise ValueError(f"{name}: an axis of length {n} cannot be resized to {m}; that is too long")
    return request._replace(any_size=call.any_size)


def _own_request(call: ResizeCall, out: DType | None) -> Resampling:
    name, method = call.name, method_of(call.name, call.method, METHODS)
    dtype = result_dtype(name, call.data, call.dtype, out)
    call.check_method(method)
    coords = "half_pixel" if method in ("area", "adaptive") else call.coords or "half_pixel"
    if coords == "align_corners" and any(hi - lo < 1 for lo, hi in call.regions or ()):
        raise ValueError(f"{name}: with align_corners, roi={call.regions} must span a pixel on each axis")
    common = Sampling(
        0, 0, 0, method, coords, bool(call.antialias),
        numpy_mode(call.mode) or ("renormalize" if call.antialias else "edge"),
        call.nearest or ("floor" if coords == "asymmetric" else "half_up"),
        -0.5 if call.cubic_a is None else call.cubic_a,
    )  # fmt: skip
    lengths = call.new_lengths()
    # Where no axes were named, one that keeps its length may hold channels, which must not be mixed.
    samplings = []
    for axis, m in zip(call.axes, lengths, strict=True):
        sampling = common._replace(axis=axis, n=call.shape[axis], m=m, region=call.region(axis))
        if m != sampling.n or sampling.region or (call.named and method in SMOOTHING):
            samplings.append(sampling)
        elif call.any_size:
            samplings.append(sampling._replace(method="linear") if method in SMOOTHING else sampling)
    stage = Stage(tuple(samplings), dtype)
    return Resampling(name, call.result_shape(lengths), dtype, (stage,), call.rounding or "half_even")


def _lengths(name: str, shape: Shape, chosen: Shape, new_shape: Any, layout: Any) -> Shape:
    lengths = integers(name, "new_shape", new_shape)
    if layout is not None and len(lengths) == len(shape):
        if any(lengths[axis] != n for axis, n in enumerate(shape) if axis not in chosen):
            raise ValueError(f"{name}: new_shape {lengths} changes N or C of the {layout} shape {shape}")
        lengths = tuple([lengths[axis] for axis in chosen])
    _check_count(name, "new_shape", lengths, shape, chosen)
    if min(lengths, default=0) < 0:
        raise ValueError(f"{name}: new_shape {lengths} has a negative length")
    return lengths


def count_entries(name: str, what: str, given: Any) -> int | None:
    """None if it is no sequence, such as one number for all axes."""
    given = as_listed(name, what, given)
    return len(given) if isinstance(given, tuple | list | range) else None


def per_axis(name: str, what: str, given: Any, shape: Shape, chosen: Shape) -> tuple[float, ...]:
    """One real number, or one for each chosen axis."""
    given = as_listed(name, what, given)
    values = given if isinstance(given, tuple | list | range) else [given] * len(chosen)
    _check_count(name, what, values, shape, chosen)
    return tuple([real_number(name, what, value) for value in values])


def _factors(name: str, shape: Shape, chosen: Shape, scale: Any) -> tuple[float, ...]:
    factors = per_axis(name, "scale", scale, shape, chosen)
    if not all(f > 0 and math.isfinite(f * shape[axis]) for axis, f in zip(chosen, factors, strict=True)):
        raise ValueError(f"{name}: scale must be positive and finite, not {shown(scale)}")
    return factors


def _regions(name: str, shape: Shape, chosen: Shape, roi: Any) -> tuple[Region, ...]:
    pairs = np.array(as_listed(name, "roi", roi), object)
    if pairs.shape != (len(chosen), 2) and not (pairs.shape == (2,) and len(chosen) == 1):
        raise ValueError(
            f"{name}: roi must have one (lo, hi) for each of the {len(chosen)} resized axes, "
            f"not {shown(roi)}; Pillow's box=(left, upper, right, lower) is "
            "roi=((upper, lower), (left, right))"
        )
    regions = []
    for axis, pair in zip(chosen, pairs.reshape(-1, 2), strict=True):
        lo, hi = (real_number(name, "each entry of roi", edge) for edge in pair)
        if not 0 <= lo < hi <= shape[axis]:
            raise ValueError(f"{name}: roi needs 0 <= lo < hi <= {shape[axis]} on axis {axis}, not {lo, hi}")
        regions.append((lo, hi))
    return tuple(regions)


def _cubic_a(name: str, given: Any) -> float:
    value = real_number(name, "cubic_a", given)
    if not abs(value) <= LARGEST_CUBIC_A:
        raise ValueError(f"{name}: cubic_a must lie within {LARGEST_CUBIC_A} of zero, not at {given!r}")
    return value


def _check_count(name: str, what: str, given: Any, shape: Shape, chosen: Shape) -> None:
    if len(given) != len(chosen):
        raise ValueError(
            f"{name}: {what} {given} has {len(given)} entries, but {len(chosen)} axes of shape {shape} need "
            "one each; choose the axes with axes= or layout=, as in axes=(0, 1) or layout='HWC'"
        )
