"""The arguments of resize."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments import compat as libraries
from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    as_listed,
    check_fillable,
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
    method_name,
    method_of,
    numpy_mode,
)
from clarray_ops.arguments.resampling import (
    Region,
    Resampling,
    ResizeCall,
    Sampled,
    Sampling,
    Stage,
    check_kinds,
    scaled_lengths,
)
from clarray_ops.errors import shown

LARGEST_LENGTH_PRODUCT = 2**60
LONGEST_OVERHANG = 2**20  # of a roi, or the axis's own length if that is more
FINEST_EDGE = 2.0**-64  # the kernels' positions have no further bits ...
COARSE_EDGE = 2.0**-11  # ... nor has a float above this
_LISTS = (tuple, list)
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
        method_name(name, method, compat),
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
    if call.mode != "constant":
        return request
    values, axis = border_values(call, cval, request.dtype)
    return request._replace(cval=values, channel_axis=axis)


def border_values(call: ResizeCall, cval: Any, result: DType) -> tuple[bytes, int | None]:
    """One value, or if the channels' differ, one for each, and their axis."""
    name, count = call.name, count_entries(call.name, "cval", cval)
    if count is None:
        return border_value(name, cval, result), None
    axis = call.channel_axis
    channels = 1 if axis is None else call.shape[axis]
    if count not in (1, channels):
        found = "no channel axis" if axis is None else f"{channels} channels along axis {axis}"
        raise ValueError(f"{name}: cval has {count} values, but shape {call.shape} has {found}")
    values = [border_value(name, value, result) for value in cval]
    return (b"".join(values), axis) if len(set(values)) > 1 else (b"".join(values[:1]).ljust(16, b"\0"), None)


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
    request = _OwnMethod.of(call, out).request(call) if call.compat is None else libraries.request(call)
    if call.compat and out is not None and not _holds(out, request.dtype):
        raise TypeError(
            f"{call.name}: compat={call.compat!r} gives {request.dtype}, which out of dtype {out} cannot hold"
        )
    _check_lengths(call.name, call.shape, request)
    return request._replace(any_size=call.any_size)


def _check_lengths(name: str, shape: Shape, request: Resampling) -> None:
    check_fillable(name, shape, request.shape)
    for stage in request.stages:
        for one in stage.samplings:
            if one.n * one.m > LARGEST_LENGTH_PRODUCT and (one.n != one.m or one.region):
                raise ValueError(
                    f"{name}: an axis of length {one.n} cannot be resized to {one.m}; that is too long"
                )


class _OwnMethod(NamedTuple):
    """What a call without `compat` means, apart from its sizes."""

    settings: tuple[Any, ...]  # the fields of each Sampling from `method` to `radius`
    dtype: DType
    rounding: str

    @classmethod
    def of(cls, call: ResizeCall, out: DType | None) -> _OwnMethod:
        method = method_of(call.name, call.method, METHODS)
        dtype = result_dtype(call.name, call.data, call.dtype, out)
        call.check_method(method)
        coords = "half_pixel" if method in ("area", "adaptive") else call.coords or "half_pixel"
        settings = (
            method, coords, bool(call.antialias),
            numpy_mode(call.mode) or ("renormalize" if call.antialias else "edge"),
            call.nearest or ("floor" if coords == "asymmetric" else "half_up"),
            -0.5 if call.cubic_a is None else call.cubic_a, 0,
        )  # fmt: skip
        return cls(settings, dtype, call.rounding or "half_even")

    def request(self, call: ResizeCall) -> Resampling:
        shape, samplings = self.sampled(call, call.shape, call.new_lengths(), call.regions)
        return Resampling(call.name, shape, self.dtype, (Stage(tuple(samplings), self.dtype),), self.rounding)

    def sampled(
        self, call: ResizeCall, shape: Shape, lengths: Shape, regions: tuple[Region, ...] | None
    ) -> Sampled:
        """With these in place of the call's own."""
        method, coords = self.settings[:2]
        if regions and coords == "align_corners" and any(hi - lo < 1 for lo, hi in regions):
            raise ValueError(f"{call.name}: with align_corners, roi={regions} must span a pixel on each axis")
        result, samplings = list(shape), []
        for k, axis in enumerate(call.axes):
            n, m = shape[axis], lengths[k]
            region, result[axis] = regions[k] if regions and regions[k] != (0, n) else None, m
            sampling = tuple.__new__(Sampling, (axis, n, m, *self.settings, region, None, None, None, None))
            # Where no axes were named, one that keeps its length may hold channels, which must not be mixed.
            if m != n or region or (call.named and method in SMOOTHING):
                samplings.append(sampling)
            elif call.any_size:
                samplings.append(sampling._replace(method="linear") if method in SMOOTHING else sampling)
        return tuple(result), samplings


def resize_of_sizes(
    a: Shaped, new_shape: Any, *, out: Shaped | None, cval: Any, **keywords: Any
) -> tuple[Resampling, Callable[..., Any], bool] | None:
    """The request, and the checks of calls that differ only in `a`'s lengths, `new_shape`, `scale` and `roi`.

    Those make a request under `compat`, and else only its samplings, without the checks that only empty or
    huge arrays fail. None if more depends on the sizes.
    """
    name, first = "resize", resize_call("resize", a, new_shape, **keywords)
    if count_entries(name, "cval", cval) is not None:
        return None
    stored, axes = None if out is None else out.dtype, first.axes
    own = None if first.compat else _OwnMethod.of(first, stored)

    def check(shape: Shape, new_shape: Any = None, scale: Any = None, roi: Any = None) -> Any:
        if (new_shape is None) == (scale is None):
            raise ValueError(f"{name}: give exactly one of new_shape and scale")
        lengths, factors, regions = None, None, None if roi is None else _regions(name, shape, axes, roi)
        if scale is None:
            lengths = _lengths(name, shape, axes, new_shape, first.layout)
        else:
            factors = _factors(name, shape, axes, scale)
            if not first.named and count_entries(name, "scale", scale) is None:
                check_all_spatial(name, shape)
        if own:
            return own.sampled(first, shape, lengths or scaled_lengths(shape, axes, factors or ()), regions)
        request = _request(
            first._replace(shape=shape, lengths=lengths, scale=factors, regions=regions), stored
        )
        return request.shape, request

    return resize_request(first, cval, out), check, own is None


def _lengths(name: str, shape: Shape, chosen: Shape, new_shape: Any, layout: Any) -> Shape:
    if type(new_shape) is tuple and len(new_shape) == len(chosen) == 2:
        height, width = new_shape
        if type(height) is type(width) is int and height > 0 and width > 0:
            return new_shape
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
    if type(given) is float:
        return (given,) * len(chosen)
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
    regions = []
    for k, (lo, hi) in enumerate(_pairs(name, roi, len(chosen))):
        lo = lo if type(lo) is float else real_number(name, "each entry of roi", lo)
        hi = hi if type(hi) is float else real_number(name, "each entry of roi", hi)
        n = shape[chosen[k]]
        if not (COARSE_EDGE < lo < hi <= n or (lo == 0 and COARSE_EDGE < hi <= n)):
            margin = max(n, LONGEST_OVERHANG)
            if not -margin <= lo < hi <= n + margin:
                raise ValueError(
                    f"{name}: roi needs {-margin} <= lo < hi <= {n + margin} on axis {chosen[k]}, "
                    f"not {lo, hi}"
                )
            lo, hi = math.floor(lo / FINEST_EDGE) * FINEST_EDGE, math.ceil(hi / FINEST_EDGE) * FINEST_EDGE
        regions.append((lo, hi))
    return tuple(regions)


def _pairs(name: str, roi: Any, count: int) -> Any:
    roi = roi if type(roi) is tuple else as_listed(name, "roi", roi)
    if type(roi) in _LISTS and len(roi) == count:
        for pair in roi:
            if type(pair) not in _LISTS or len(pair) != 2:
                break
        else:
            return roi
    pairs = np.array(roi, object)
    if pairs.shape != (count, 2) and not (pairs.shape == (2,) and count == 1):
        raise ValueError(
            f"{name}: roi must have one (lo, hi) for each of the {count} resized axes, "
            f"not {shown(roi)}; Pillow's box=(left, upper, right, lower) is "
            "roi=((upper, lower), (left, right))"
        )
    return pairs.reshape(-1, 2)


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
