"""Between RGB and the other models. White is 1, a hue is in degrees, and Lab is the CIE's."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.vision.colors import LUMA_WEIGHTS, PRIMARIES, Conversion, Encoding

Planes: TypeAlias = list[NDArray[Any]]

TO_XYZ = np.array(PRIMARIES) / np.sum(PRIMARIES, axis=1, keepdims=True)
KNEE = 6 / 29  # where Lab's cube root gives way to a line


def to_rgb(request: Conversion, colours: Planes) -> Planes:
    source = request.source
    if source.model == "hsv":
        hue, saturation, value = colours
        sixths = hue / 60 % 6
        shares = [abs(sixths - 3) - 1, 2 - abs(sixths - 2), 2 - abs(sixths - 4)]
        return [value * (1 - saturation * (1 - np.clip(share, 0, 1))) for share in shares]
    if source.model == "lab":
        return _lab_to_rgb(colours, request.is_fixed_point)
    if source.model == "ycbcr":
        rgb = _ycbcr_to_rgb(source, request.matrix, colours)
        return [np.clip(x, 0, 1) for x in rgb] if source.dtype.kind == "u" else rgb
    return colours * 3 if source.model == "gray" else colours


def from_rgb(request: Conversion, rgb: Planes) -> Planes:
    target, (red, green, blue) = request.target, rgb
    if target.model == "rgb":
        return rgb
    if target.model == "hsv":
        return _hsv(red, green, blue)
    if target.model == "lab":
        return _lab(rgb, request.is_fixed_point)
    kr, kb = LUMA_WEIGHTS[request.matrix]
    luma = kr * red + (1 - kr - kb) * green + kb * blue
    if target.model == "gray":
        return [luma]
    if _is_opencvs(target, request.matrix):
        return [luma, (blue - luma) * 0.564, (red - luma) * 0.713]
    return [luma, (blue - luma) / (2 - 2 * kb), (red - luma) / (2 - 2 * kr)]


def _is_opencvs(encoding: Encoding, matrix: str) -> bool:
    """Whether it is OpenCV's YCrCb, whose factors have three decimals."""
    return (encoding.space, encoding.limited, matrix) == ("ycbcr", False, "bt601")


def _ycbcr_to_rgb(source: Encoding, matrix: str, colours: Planes) -> Planes:
    (luma, cb, cr), (kr, kb) = colours, LUMA_WEIGHTS[matrix]
    if _is_opencvs(source, matrix):
        return [luma + 1.403 * cr, luma - 0.344 * cb - 0.714 * cr, luma + 1.773 * cb]
    luma = np.maximum(luma, 0) if source.limited else luma
    red, blue = (2 - 2 * kr) * cr, (2 - 2 * kb) * cb
    return [luma + red, luma - (kr * red + kb * blue) / (1 - kr - kb), luma + blue]


def _hsv(red: NDArray[Any], green: NDArray[Any], blue: NDArray[Any]) -> Planes:
    value = np.max([red, green, blue], axis=0)
    chroma = value - np.min([red, green, blue], axis=0)
    sixths = np.select(
        [chroma == 0, value == red, value == green],
        [0, (green - blue) / chroma, 2 + (blue - red) / chroma],
        4 + (red - green) / chroma,
    )
    return [sixths % 6 * 60, np.where(value == 0, 0, chroma / abs(value)), value]


def _mixed(matrix: NDArray[Any], planes: Planes, is_fixed_point: bool) -> Planes:
    rows = np.rint(matrix * 4096) / 4096 if is_fixed_point else matrix
    return [a * planes[0] + b * planes[1] + c * planes[2] for a, b, c in rows]


def _lab(rgb: Planes, is_fixed_point: bool) -> Planes:
    """In fixed point, linear light and X, Y and Z have 2040 steps."""
    rgb = [np.clip(x, 0, 1) for x in rgb]
    linear = [np.where(x > 0.04045, ((x + 0.055) / 1.055) ** 2.4, x / 12.92) for x in rgb]
    if is_fixed_point:
        xyz = [np.floor(t + 0.5) / 2040 for t in _mixed(TO_XYZ, [np.rint(x * 2040) for x in linear], True)]
    else:
        xyz = _mixed(TO_XYZ, linear, False)
    fx, fy, fz = (np.where(t > KNEE**3, np.cbrt(t), t / (3 * KNEE**2) + 4 / 29) for t in xyz)
    return [116 * fy - 16, 500 * (fx - fy), 200 * (fy - fz)]


def _lab_to_rgb(lab: Planes, is_fixed_point: bool) -> Planes:
    """In fixed point, the roots of X and Z have 14 bits, and their products are cut off."""
    fy = (lab[0] + 16) / 116
    roots = fy + lab[1] / 500, fy, fy - lab[2] / 200
    xyz = [np.where(f > KNEE, f**3, (f - 4 / 29) * 3 * KNEE**2) for f in roots]
    if is_fixed_point:
        whole = np.rint(fy * 2**14)
        fx = whole + ((lab[1] + 128) * 268435 + 128) // 8192 - 4194
        fz = whole - ((lab[2] + 128) * 41943 + 16) // 512 + 10484
        xyz[::2] = [
            np.where(f > 3390, f * f // 2**14 * f // 2**14, np.trunc(f * 108 / 841) - 290) / 2**14
            for f in (fx, fz)
        ]
    linear = [np.clip(x, 0, 1) for x in _mixed(np.linalg.inv(TO_XYZ), xyz, is_fixed_point)]
    return [np.where(x > 0.0031308, 1.055 * x ** (1 / 2.4) - 0.055, 12.92 * x) for x in linear]
