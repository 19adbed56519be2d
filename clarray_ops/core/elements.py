"""dtypes in OpenCL C, and the expressions that LOAD and STORE conversions are composed of.

An expression works on vectors of the width `n`, which is the conversion's last parameter.
"""

from __future__ import annotations

import math
import re

import numpy as np

from clarray_ops.arguments.common import DType, real_dtype
from clarray_ops.core.layout import WORD, Layout
from clarray_ops.core.profile import DeviceProfile

BOOL, BYTE, FLOAT16, FLOAT32, FLOAT64 = map(np.dtype, ("?", "u1", "f2", "f4", "f8"))

_VALUE_TYPES = {
    "b1": "uchar", "i1": "char", "i2": "short", "i4": "int", "i8": "long",
    "u1": "uchar", "u2": "ushort", "u4": "uint", "u8": "ulong",
    "f2": "float", "f4": "float", "f8": "double", "c8": "cfloat", "c16": "cdouble",
}  # fmt: skip


def value_type(dtype: DType) -> str:
    """The type in which a kernel holds an element."""
    return _VALUE_TYPES[f"{dtype.kind}{dtype.itemsize}"]


def memory_type(dtype: DType) -> str:
    return "ushort" if dtype == FLOAT16 else value_type(dtype)


def held_as(dtype: DType) -> DType:
    """The dtype that `value_type` spells."""
    return FLOAT32 if dtype == FLOAT16 else np.dtype(np.uint8) if dtype == BOOL else dtype


def bits_of(dtype: DType) -> DType:
    """A dtype of that size whose loads and stores change no bit."""
    return np.dtype(f"u{dtype.itemsize}") if dtype.itemsize <= 8 else dtype


def load(x: str, source: DType, target: DType) -> str:
    """An element in memory as a value of `target`."""
    if source == FLOAT16:
        x = f"FROM_HALF(n, {x})"
    elif source == BOOL:
        x = f"TRUTH(n, {x} != (uchar)0)"
    return cast(x, source, target)


def store(x: str, source: DType, target: DType) -> str:
    """A value as an element of `target` in memory."""
    if target != FLOAT16:
        return cast(x, source, target)
    if real_dtype(source) == FLOAT64:
        return f"TO_HALF(double, n, {cast(x, source, FLOAT64)})"
    return f"TO_HALF(float, n, {cast(x, source, FLOAT32)})"


def cast(x: str, source: DType, target: DType) -> str:
    """NumPy's unsafe cast, from value to value."""
    if source == target:
        return x
    if target == BOOL:
        nonzero = (
            f"({x}).s0 != 0 || ({x}).s1 != 0" if source.kind == "c" else f"({x}) != ({value_type(source)})0"
        )
        return f"TRUTH(n, {nonzero})"
    if source.kind == "c" and target.kind != "c":
        return cast(f"({x}).s0", real_dtype(source), target)
    if target.kind == "c" and source.kind != "c":
        return f"(({value_type(target)})({cast(x, source, real_dtype(target))}, 0))"
    if target == FLOAT16:
        return f"FROM_HALF(n, {store(x, source, target)})"
    if source.kind == "f" and target.kind in "iu":
        x = _truncated(x, value_type(source), target)
    elif value_type(source) == value_type(target):
        return x
    return f"TO({value_type(target)}, n, {x})"


def _truncated(x: str, real: str, target: DType) -> str:
    if target.kind == "u" and target.itemsize >= 4:
        return f"WHOLE_32(n, {x})" if (real, target.itemsize) == ("float", 4) else f"WHOLE({real}, n, {x})"
    whole, bits = ("long", 63) if target.itemsize == 8 else ("int", 31)
    return f"TRUNCATED({real}, {whole}, n, {x}, 0x1p{bits}f)"


def vector_access(gpu: bool, layout: Layout, lanes: int, steps: list[int]) -> str:
    """The ACCESS of kernels/access.h for vectors that start at sums of multiples of `steps` elements."""
    itemsize = layout.dtype.itemsize
    if not gpu:
        return "PLAIN"
    origin, *strides = steps
    if math.gcd(layout.misalignment // itemsize + origin, *strides) % lanes == 0:
        return "ALIGNED"
    return "SHIFTED" if itemsize < 4 and lanes * itemsize == WORD else "PLAIN"


def store_as_c(x: str, source: DType, target: DType) -> str:
    """`store`, but a bool is cast as a byte first, as in SciPy."""
    return store(cast(x, source, BYTE), BYTE, BOOL) if target == BOOL else store(x, source, target)


def real_work(profile: DeviceProfile, data: DType, result: DType) -> DType:
    """The dtype of a weighted sum: float32 if it holds the data, and the result too or there is no wider."""
    fits = np.can_cast(result, FLOAT32) or (result != FLOAT64 and not profile.float64)
    return FLOAT32 if fits and np.can_cast(data, FLOAT32) else FLOAT64


def parameter(source: DType, target: DType, x: str = "(x)") -> tuple[str, str]:
    """The type in memory of a weight or a coordinate, and one such element as a value of `target`.

    float64 arrives as its bits, so that any device takes the host's; see kernels/doubles.h.
    """
    if source == FLOAT64:
        return "ulong", f"DOUBLE_AS({value_type(target)}, {x})"
    return memory_type(source), re.sub(r"\bn,", "1,", load(x, source, target))
