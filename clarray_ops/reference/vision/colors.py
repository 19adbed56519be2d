"""convert_color."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.vision.colors import NAME, STACKED, Conversion, Encoding, check_conversion
from clarray_ops.reference.results import cast, deliver, optional_out
from clarray_ops.reference.vision.color_models import Planes, from_rgb, to_rgb


def convert_color(
    a: ArrayLike, source: str, target: str, *, layout: str | None = None, matrix: str = "bt601",
    range: str | None = None, dtype: DTypeLike | None = None, out: NDArray[Any] | None = None,
) -> Any:  # fmt: skip
    """See `clarray_ops.vision.convert_color`."""
    data, out = host_array(NAME, a), optional_out(NAME, out)
    request = check_conversion(
        data, source, target, out, pixels_of(a), layout=layout, matrix=matrix, range=range, dtype=dtype
    )
    return deliver(compute(request, data), out)


def compute(request: Conversion, data: NDArray[Any]) -> NDArray[Any]:
    with np.errstate(all="ignore"):
        values = unrounded(request, channels_of(request.source, data))
        if request.dtype.kind == "u":
            values = [np.rint(x) for x in values]
            if request.target.space == "hsv":
                values[0] = values[0] % hue_period(request.dtype)
            values = [np.clip(np.nan_to_num(x), 0, white(request.dtype)) for x in values]
        return cast(stored(request.target, values), request.dtype)


def unrounded(request: Conversion, channels: Planes) -> Planes:
    """The target's channels at every pixel, in the ranges of its dtype."""
    source, target = request.source, request.target
    if source.is_frame and target.space == "gray":
        return [channels[0] * (white(target.dtype) / white(source.dtype))]
    if source.model == target.model and ranges(source) == ranges(target):
        values = channels[:3]
    else:
        colours = [(x - zero) / unit for x, (zero, unit) in zip(channels, ranges(source), strict=False)]
        if source.model != target.model:
            colours = from_rgb(request, to_rgb(request, colours))
        values = [x * unit + zero for x, (zero, unit) in zip(colours, ranges(target), strict=True)]
    if target.space == "yuyv" and not source.is_frame:
        values[1:] = [np.repeat(x[..., ::2] / 2 + x[..., 1::2] / 2, 2, -1) for x in values[1:]]
    if target.space in ("rgba", "bgra"):
        alpha = channels[3] / white(source.dtype) if channels[3:] else np.ones_like(values[0])
        values.append(alpha * white(target.dtype))
    return values


def white(dtype: DType) -> int:
    return int(np.iinfo(dtype).max) if dtype.kind == "u" else 1


def hue_period(dtype: DType) -> int:
    return 180 if dtype == np.uint8 else 360


def ranges(encoding: Encoding) -> list[tuple[float, float]]:
    """For each channel but alpha, the number that stands for 0, and what 1 adds to that."""
    dtype, top = encoding.dtype, white(encoding.dtype)
    is_float = dtype.kind == "f"
    if encoding.model == "hsv":
        return [(0, hue_period(dtype) / 360), (0, top), (0, top)]
    if encoding.model == "lab":
        return [(0, 1)] * 3 if is_float else [(0, top / 100), *[(128 * top / 255, top / 255)] * 2]
    if encoding.model == "ycbcr":
        middle, byte = (0.5, 1 / 255) if is_float else ((top + 1) / 2, (top + 1) / 256)
        if encoding.limited:
            return [(16 * byte, 219 * byte), *[(middle, 224 * byte)] * 2]
        return [(0, top), *[(middle, top)] * 2]
    return [(0, top)] * (3 if encoding.model == "rgb" else 1)


def channels_of(encoding: Encoding, data: NDArray[Any]) -> Planes:
    """In the order of the model's name, each with a value for every pixel."""
    space, x = encoding.space, data.astype(np.float64)
    if space == "yuyv":
        return [x[..., 0], *[np.repeat(x[..., k::2, 1], 2, -1) for k in (0, 1)]]
    if space in STACKED:
        *batch, rows, width = x.shape
        luma, below = np.split(x, [rows // 3 * 2], -2)
        if space == "i420":
            chroma = list(np.moveaxis(below.reshape(*batch, 2, rows // 3, width // 2), -3, 0))
        else:
            chroma = [below[..., k::2] for k in ((0, 1) if space == "nv12" else (1, 0))]
        return [luma, *[plane.repeat(2, -1).repeat(2, -2) for plane in chroma]]
    planes = [x] if encoding.axis is None else list(np.moveaxis(x, encoding.axis, 0))
    return planes[2::-1] + planes[3:] if space in ("bgr", "bgra") else planes


def stored(encoding: Encoding, planes: Planes) -> NDArray[Any]:
    """The inverse of `channels_of`. Pixels that share their chroma get that of the first."""
    space, luma = encoding.space, planes[0]
    if space == "yuyv":
        return np.stack([luma, np.stack([x[..., ::2] for x in planes[1:]], -1).reshape(luma.shape)], -1)
    if space in STACKED:
        chroma = [x[..., ::2, ::2] for x in (planes[:0:-1] if space == "nv21" else planes[1:])]
        *batch, height, width = luma.shape
        below = np.stack(chroma, -3 if space == "i420" else -1).reshape(*batch, height // 2, width)
        return np.concatenate([luma, below], -2)
    if encoding.axis is None:
        return np.array(luma)
    return np.stack(planes[2::-1] + planes[3:] if space in ("bgr", "bgra") else planes, encoding.axis)
