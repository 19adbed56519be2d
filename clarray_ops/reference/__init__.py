"""Each function in plain NumPy, under the same name and signature, for host data.

It is the fallback and the tests' oracle. Resizing and the reductions defined here compute floats in float64
and round once. Where NumPy has the function, as for the ufuncs, it is NumPy's own, but `median`,
`quantile`, `linspace` and `round` are mended next to infinities and the largest floats.
"""

import importlib as _importlib
import typing as _typing

from clarray_ops.reference import quantized
from clarray_ops.reference.blocks import (
    batch_to_space_nd,
    depth_to_space,
    required_space_to_batch_paddings,
    space_to_batch_nd,
    space_to_depth,
)
from clarray_ops.reference.filters import gaussian_filter, gaussian_pyramid
from clarray_ops.reference.padding import pad
from clarray_ops.reference.quantiles import median, quantile
from clarray_ops.reference.ranges import linspace
from clarray_ops.reference.reductions import (
    argmax,
    argmin,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    reduce_sum_square,
    softmax,
    std,
    var,
)
from clarray_ops.reference.resizing import resize, resize_batch
from clarray_ops.reference.rounding import round
from clarray_ops.reference.sorting import argsort, sort, top_k, unique_values

from numpy import (  # isort: skip
    abs, absolute, acos, acosh, add, all, allclose, any, arange, arccos, arccosh, arcsin, arcsinh, arctan,
    arctan2, arctanh, array, array_equal, ascontiguousarray, asin, asinh, astype, atan, atan2, atanh,
    bincount,
    bitwise_and, bitwise_count, bitwise_invert, bitwise_left_shift, bitwise_not, bitwise_or,
    bitwise_right_shift, bitwise_xor, broadcast_to, cbrt, ceil, clip, concatenate, conj, conjugate, copy,
    copysign, cos, cosh, count_nonzero, cumprod, cumsum, deg2rad, degrees, divide, divmod, dot, empty,
    empty_like, equal, exp, exp2, expand_dims, expm1, eye, fabs, flip, float_power, floor, floor_divide, fmax,
    fmin, fmod, frexp, full, full_like, gcd, greater, greater_equal, heaviside, histogram, hstack, hypot,
    imag, invert, isclose, isfinite, isin, isinf, isnan, lcm, ldexp, left_shift, less, less_equal,
    log, log10, log1p, log2, logaddexp, logaddexp2, logical_and, logical_not, logical_or, logical_xor, matmul,
    maximum, minimum, mod, modf, moveaxis, multiply, nan_to_num, nanargmax, nanargmin, nancumprod,
    nancumsum, nanmax, nanmean, nanmin, nanprod, nanstd, nansum, nanvar, negative, nextafter, nonzero,
    not_equal, ones, ones_like, positive, pow, power, ptp, put_along_axis, rad2deg, radians, ravel, real,
    reciprocal, remainder, repeat, reshape, right_shift, rint, roll, rot90, searchsorted,
    sign, signbit, sin, sinh, spacing, split, sqrt, square, squeeze, stack, subtract, swapaxes, take,
    take_along_axis, tan, tanh, tensordot, tile, transpose, true_divide, trunc, unique, unique_all,
    unique_counts, unique_inverse, vecdot, vstack, where, zeros, zeros_like,
)  # fmt: skip

sum = reduce_sum
mean = reduce_mean
prod = reduce_prod
min = reduce_min
max = reduce_max

__all__ = [
    "abs", "absolute", "acos", "acosh", "add", "all", "allclose", "any", "arange", "arccos", "arccosh",
    "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "argmax", "argmin", "argsort", "array",
    "array_equal",
    "ascontiguousarray", "asin", "asinh", "astype", "atan", "atan2", "atanh", "batch_to_space_nd", "bincount",
    "bitwise_and", "bitwise_count", "bitwise_invert", "bitwise_left_shift", "bitwise_not", "bitwise_or",
    "bitwise_right_shift", "bitwise_xor", "broadcast_to", "cbrt", "ceil", "clip", "concatenate", "conj",
    "conjugate", "copy", "copysign", "cos", "cosh", "count_nonzero", "cumprod", "cumsum", "deg2rad",
    "degrees", "depth_to_space", "divide", "divmod", "dot", "empty", "empty_like", "equal", "exp", "exp2",
    "expand_dims", "expm1", "eye", "fabs", "flip", "float_power", "floor", "floor_divide", "fmax", "fmin",
    "fmod", "frexp", "full", "full_like", "gaussian_filter", "gaussian_pyramid", "gcd", "greater",
    "greater_equal", "heaviside", "histogram", "hstack", "hypot", "imag", "invert", "isclose", "isfinite",
    "isin", "isinf", "isnan", "lcm", "ldexp", "left_shift", "less", "less_equal", "linspace", "log", "log1p",
    "log2", "log10", "logaddexp", "logaddexp2", "logical_and", "logical_not", "logical_or", "logical_xor",
    "matmul", "max", "maximum", "mean", "median", "min", "minimum", "mod", "modf", "moveaxis", "multiply",
    "nan_to_num", "nanargmax", "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmean", "nanmin",
    "nanprod", "nanstd", "nansum", "nanvar", "negative", "nextafter", "nonzero", "not_equal", "ones",
    "ones_like", "pad", "positive", "pow", "power", "prod", "ptp", "put_along_axis", "quantile", "quantized",
    "rad2deg", "radians", "ravel", "real", "reciprocal", "reduce_max", "reduce_mean", "reduce_min",
    "reduce_prod", "reduce_sum", "reduce_sum_square", "remainder", "repeat",
    "required_space_to_batch_paddings", "reshape", "resize", "resize_batch", "right_shift", "rint", "roll",
    "rot90", "round", "searchsorted", "sign", "signbit", "sin", "sinh", "softmax", "sort",
    "space_to_batch_nd", "space_to_depth", "spacing", "split", "sqrt", "square", "squeeze", "stack", "std",
    "subtract", "sum", "swapaxes", "take", "take_along_axis", "tan", "tanh", "tensordot", "tile", "top_k",
    "transpose", "true_divide", "trunc", "unique", "unique_all", "unique_counts", "unique_inverse",
    "unique_values", "var", "vecdot", "vstack", "where", "zeros", "zeros_like",
]  # fmt: skip


def __getattr__(name: str) -> _typing.Any:
    """These modules are imported when they are first used."""
    if name in ("fft", "linalg", "ndimage", "random", "segmentation", "vision"):
        return _importlib.import_module(f"clarray_ops.reference.{name}")
    raise AttributeError(f"module 'clarray_ops.reference' has no attribute {name!r}")
