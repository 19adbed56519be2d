"""A conversion's arithmetic, as the macros of kernels/color/models.h."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.vision.colors import LUMA_WEIGHTS, PRIMARIES, Conversion, Encoding
from clarray_ops.core.elements import FLOAT32, FLOAT64, load, memory_type, store, value_type
from clarray_ops.core.schedule import Macros

# Of BT.601 at full range, OpenCV's YCrCb has these, in the order of `_chroma_factors`.
ROUNDED_FACTORS = (0.564, 0.713, 1.403, -0.344, -0.714, 1.773)
MATRIX_BITS = 12  # of OpenCV's matrices for Lab in bytes
# About how many additions of floats it takes to leave or to reach each model.
OPERATIONS = {"rgb": 4, "gray": 4, "ycbcr": 12, "hsv": 40, "lab": 150}


def operations(request: Conversion) -> int:
    """For each pixel."""
    return OPERATIONS[request.source.model] + OPERATIONS[request.target.model]


def model_macros(request: Conversion) -> Macros:
    source, target = request.source, request.target
    if source.is_frame and target.space == "gray":
        source = source._replace(space="gray")
    work = FLOAT64 if FLOAT64 in (source.dtype, target.dtype) else FLOAT32
    (zeros, units), (into_zeros, into_units) = _ranges(source), _ranges(target)
    is_alike = source.model == target.model or (source.model, target.model) == ("gray", "rgb")
    averages = target.space == "yuyv" and not source.is_frame
    copies = is_alike and (source.dtype, source.limited) == (target.dtype, target.limited) and not averages

    # Whole numbers stay whole until the end, wherever the arithmetic between does not mind their scale.
    late = [is_alike or (source.model in ("rgb", "gray") and target.model != "lab")] * 3 + [True]
    scales = [1 if waits else 1 / unit for waits, unit in zip(late, units, strict=True)]
    into_scales = [a / b if waits else a for waits, a, b in zip(late, into_units, units, strict=True)]
    if target.model == "hsv" and not is_alike:  # hue and saturation are ratios
        into_scales[:2] = into_units[:2]
    saturates = target.model == "rgb" and target.dtype.kind == "u"
    return {
        "COLOR_REAL": value_type(work),
        "COLOR_CONSTANT(x)": "x" if work == FLOAT64 else "x##f",
        "COLOR_COPIES": int(copies),
        "COLOR_AVERAGES": int(averages),
        "COLOR_CLIPS": int(source.dtype.kind == "u" and not saturates),
        "COLOR_FIXED_POINT": int(request.is_fixed_point),
        "FROM_LIMITED": int(source.limited),
        "FROM_LOAD(x, n)": load("x", source.dtype, work),
        "INTO_STORE(x, n)": store("x", work, target.dtype),
        "INTO_OPAQUE": _opaque(target.dtype),
        "INTO_PERIOD": int(into_units[0] * 6) if target.model == "hsv" else 0,
        **(_shorts(request) if request.is_linear_in_bytes else {}),
        **_side("FROM", request, source, work, zeros, scales),
        **_side("INTO", request, target, work, into_zeros, into_scales),
    }


def _shorts(request: Conversion) -> Macros:
    """On samples less 128. The term rounds, and makes up for one of the three products that are cut off."""
    source, target = request.source, request.target
    if source.model == "ycbcr":
        a, b, c, d = _factors(request, source, True)
        matrix = np.array([[1, 0, a], [1, b, c], [1, d, 0]])
    else:
        *luma, cb, cr = _factors(request, target, False)
        matrix = np.array([luma, np.subtract([0, 0, 1], luma) * cb, np.subtract([1, 0, 0], luma) * cr])
    (zeros, units), (into_zeros, into_units) = (np.array(_ranges(x))[:, :3] for x in (source, target))
    matrix = matrix / units * into_units[:, None]
    terms = into_zeros + matrix @ (128 - zeros)
    rows = np.column_stack([matrix * 2**13, terms * 32 + 17]).round().astype(int).tolist()
    return {"COLOR_SHORTS": ", ".join(f"{{{', '.join(map(str, row))}}}" for row in rows)}


def _side(
    side: str, request: Conversion, encoding: Encoding, work: DType, zeros: list[float], scales: list[float]
) -> Macros:
    def listed(values: Iterable[float]) -> str:
        return ", ".join(float(work.type(x)).hex() + "f" * (work == FLOAT32) for x in values)

    return {
        f"{side}_TYPE": memory_type(encoding.dtype),
        f"{side}_SIZE": encoding.dtype.itemsize,
        f"{side}_MASK": value_type(np.dtype(f"i{encoding.dtype.itemsize}")),
        f"{side}_WHOLE": int(encoding.dtype.kind == "u"),
        f"{side}_MODEL": f"MODEL_{encoding.model.upper()}",
        f"{side}_ZEROS": listed(zeros),
        f"{side}_SCALES": listed(scales),
        f"{side}_FACTORS": listed(_factors(request, encoding, side == "FROM")),
    }


def _ranges(encoding: Encoding) -> tuple[list[float], list[float]]:
    """What stands for 0 in each of four channels, and what 1 adds. A hue counts sixths of the circle."""
    is_whole, model = encoding.dtype.kind == "u", encoding.model
    levels = 256**encoding.dtype.itemsize
    top, step, middle = (levels - 1, levels / 256, levels / 2) if is_whole else (1, 1 / 255, 0.5)
    zeros: list[float] = [0, 0, 0, 0]
    units: list[float] = [top] * 4
    if model == "hsv":
        units[0] = 30 if top == 255 else 60
    elif model == "lab" and is_whole:
        zeros[1:3], units[:3] = [top // 255 * 128] * 2, [top / 100, top // 255, top // 255]
    elif model == "ycbcr":
        zeros[1:3] = middle, middle
        if encoding.limited:
            zeros[0], units[:3] = 16 * step, [219 * step, 224 * step, 224 * step]
    return zeros, units


def _factors(request: Conversion, encoding: Encoding, is_source: bool) -> list[float]:
    if encoding.model == "lab":
        matrix = np.array([np.divide(row, sum(row)) for row in PRIMARIES])
        matrix = np.linalg.inv(matrix) if is_source else matrix
        if request.is_fixed_point:
            matrix = np.ldexp(np.ldexp(matrix, MATRIX_BITS).round(), -MATRIX_BITS)
        return list(matrix.flat)
    if encoding.model == "ycbcr" or (encoding.model == "gray" and not is_source):
        red, blue = LUMA_WEIGHTS[request.matrix]
        is_rounded = encoding.space == "ycbcr" and not encoding.limited and request.matrix == "bt601"
        chroma = ROUNDED_FACTORS if is_rounded else _chroma_factors(red, blue)
        return [*chroma[2:]] if is_source else [red, 1 - red - blue, blue, *chroma[:2]]
    return [0]


def _chroma_factors(red: float, blue: float) -> tuple[float, ...]:
    """Of B - Y in Cb and R - Y in Cr; then of Cr in R, Cb and Cr in G, and Cb in B."""
    cb, cr, green = 2 * (1 - blue), 2 * (1 - red), 1 - red - blue
    return 1 / cb, 1 / cr, cr, -cb * blue / green, -cr * red / green, cb


def _opaque(dtype: DType) -> int:
    """As it lies in memory."""
    if dtype.kind == "u":
        return int(np.iinfo(dtype).max)
    return int(np.float16(1).view(np.uint16)) if dtype.itemsize == 2 else 1
