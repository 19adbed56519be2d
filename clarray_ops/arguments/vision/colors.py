"""The arguments of convert_color."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    check_out,
    choice,
    layout_letters,
    shape_of,
    supported_dtype,
)
from clarray_ops.arguments.images import Pixels

NAME = "vision.convert_color"
# For each space, how many channels its channel axis has. Without one, it has 0.
CHANNELS = {
    "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4, "gray": 0, "hsv": 3, "lab": 3, "ycbcr": 3,
    "nv12": 0, "nv21": 0, "i420": 0, "yuyv": 2,
}  # fmt: skip
STACKED = ("nv12", "nv21", "i420")  # the frames whose chroma lies below their luma
FRAMES = (*STACKED, "yuyv")
LUMA_WEIGHTS = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}  # red, blue
# From linear sRGB to X, Y and Z, before they are divided by those of white.
PRIMARIES = ((0.412453, 0.357580, 0.180423), (0.212671, 0.715160, 0.072169), (0.019334, 0.119193, 0.950227))
DTYPES = tuple(map(np.dtype, ("u1", "u2", "f2", "f4", "f8")))
_FOREIGN_MODES = ("P", "PA", "LAB", "HSV", "CMYK", "RGBa")  # Pillow's, whose numbers no space here shares


class Encoding(NamedTuple):
    """How an array holds its colours."""

    space: str
    dtype: DType
    axis: int | None  # of its channels. An image that has several and none hands them to an epilogue.
    limited: bool  # whether luma and chroma leave the margins of video

    @property
    def is_frame(self) -> bool:
        return self.space in FRAMES

    @property
    def model(self) -> str:
        """What its channels mean, in whatever order they are stored."""
        return "ycbcr" if self.is_frame else "rgb" if self.space[:3] in ("rgb", "bgr") else self.space

    def shape(self, pixels: Shape) -> Shape:
        if self.space in STACKED:
            return (*pixels[:-2], pixels[-2] // 2 * 3, pixels[-1])
        if self.axis is None:
            return pixels
        return (*pixels[: self.axis], max(CHANNELS[self.space], 1), *pixels[self.axis :])


class Conversion(NamedTuple):
    name: str
    pixels: Shape  # without channels. With a frame on either side, the height and the width are last.
    source: Encoding
    target: Encoding
    matrix: str

    @property
    def shape(self) -> Shape:
        return self.target.shape(self.pixels)

    @property
    def dtype(self) -> DType:
        return self.target.dtype

    @property
    def has_frame(self) -> bool:
        return self.source.is_frame or self.target.is_frame

    @property
    def is_linear_in_bytes(self) -> bool:
        """Whether each byte of a pixel is one sum of those of the source's, which a CPU takes in 16 bits."""
        models = self.source.model, self.target.model
        is_linear = models in (("rgb", "gray"), ("rgb", "ycbcr"), ("ycbcr", "rgb"))
        return self.source.dtype == self.dtype == np.uint8 and is_linear and self.target.space != "yuyv"

    @property
    def is_fixed_point(self) -> bool:
        """Whether it has the coarse steps of OpenCV's tables, without which some bytes would differ by 3."""
        models = {self.source.model, self.target.model}
        return self.source.dtype == self.dtype == np.uint8 and models in ({"lab", "rgb"}, {"lab", "gray"})


def check_conversion(
    data: Shaped, source: Any, target: Any, out: Shaped | None, image: Pixels, *, layout: Any, matrix: Any,
    range: Any, dtype: Any,
) -> Conversion:  # fmt: skip
    source, target = choice(NAME, "source", source, CHANNELS), choice(NAME, "target", target, CHANNELS)
    matrix = choice(NAME, "matrix", matrix, LUMA_WEIGHTS)
    range = None if range is None else choice(NAME, "range", range, ("limited", "full"))
    if image.mode in _FOREIGN_MODES:
        raise ValueError(f"{NAME}: an image of mode {image.mode!r} is not {source}; use .convert('RGB')")
    given = _checked_dtype("the data", data.dtype)
    result = _checked_dtype(
        "the result", (out.dtype if out is not None else given) if dtype is None else dtype
    )

    shape = shape_of(data)
    own, place = _channel_axes(shape, source, layout, source in FRAMES or target in FRAMES)
    pixels = _pixels(shape, source, own)
    if target in FRAMES:
        _check_even(target, pixels, f"the {source} data of shape {shape}")
    axis = None if not CHANNELS[target] else len(pixels) if place is None or target == "yuyv" else place

    def encoding(space: str, dtype: DType, axis: int | None) -> Encoding:
        is_limited = space in FRAMES if range is None else range == "limited" and space in (*FRAMES, "ycbcr")
        return Encoding(space, dtype, axis, is_limited)

    request = Conversion(NAME, pixels, encoding(source, given, own), encoding(target, result, axis), matrix)
    check_out(NAME, out, request.shape, None)
    if out is not None and supported_dtype(NAME, out.dtype) != result:
        raise TypeError(f"{NAME}: dtype={result} sets the range of the values, but out has dtype {out.dtype}")
    return request


def _checked_dtype(what: str, dtype: Any) -> DType:
    found = supported_dtype(NAME, dtype)
    if found not in DTYPES:
        raise TypeError(f"{NAME}: {what} must be one of {', '.join(map(str, DTYPES))}, not {found}")
    return found


def _channel_axes(shape: Shape, source: str, layout: Any, has_frame: bool) -> tuple[int | None, int | None]:
    """That of the data, and where the layout puts that of an image."""
    last = len(shape) - 1 if CHANNELS[source] else None
    if layout is None:
        return last, None
    letters = layout.upper() if isinstance(layout, str) else ""
    has_own = source not in FRAMES and (source != "gray" or len(letters) == len(shape))
    described = shape[:last] if source == "yuyv" else shape
    if "C" in letters and not has_own:
        if len(letters) != len(described) + 1:
            raise ValueError(
                f"{NAME}: layout {layout!r} has {len(letters) - 1} axes besides C, but the {source} data has "
                f"shape {shape}"
            )
        described = (*described, 1)
    layout_letters(NAME, layout, described)
    if "C" not in letters and source not in (*FRAMES, "gray"):
        raise ValueError(f"{NAME}: layout {layout!r} has no C, for the channels of {source}")
    if has_frame and not letters.replace("C", "").endswith("HW"):
        raise ValueError(f"{NAME}: a frame has its height and then its width last, unlike layout {layout!r}")
    place = letters.index("C") if "C" in letters else None
    return place if has_own else last, place


def _pixels(shape: Shape, source: str, axis: int | None) -> Shape:
    if source in STACKED:
        if len(shape) < 2 or shape[-2] % 3 or shape[-1] % 2:
            raise ValueError(
                f"{NAME}: an {source} frame has shape (..., height * 3 // 2, width), with an even height and "
                f"an even width, not {shape}"
            )
        return (*shape[:-2], shape[-2] // 3 * 2, shape[-1])
    if axis is None:
        return shape
    pixels, count = shape[:axis] + shape[axis + 1 :], max(CHANNELS[source], 1)
    if source == "yuyv" and (len(shape) < 3 or shape[-1] != count or shape[-2] % 2):
        raise ValueError(
            f"{NAME}: a yuyv frame has shape (..., height, width, 2), with an even width, not {shape}"
        )
    if not shape or shape[axis] != count:
        where = "its last axis, unless layout names another" if axis == len(shape) - 1 else f"axis {axis}"
        raise ValueError(
            f"{NAME}: {source} has {count} channel{'s' * (count > 1)} in {where}; the shape is {shape}"
        )
    return pixels


def _check_even(frame: str, pixels: Shape, data: str) -> None:
    if len(pixels) < 2:
        raise ValueError(f"{NAME}: {frame} needs a height and a width, which {data} lacks")
    height, width = pixels[-2:]
    if width % 2 or (height % 2 and frame in STACKED):
        wanted = "an even height and an even width" if frame in STACKED else "an even width"
        raise ValueError(f"{NAME}: {frame} needs {wanted}, but {data} is {height} high and {width} wide")
