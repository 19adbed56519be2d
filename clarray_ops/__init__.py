"""NumPy-style functions for pyopencl arrays, on tuned OpenCL kernels.

>>> frames = clo.asarray(np.ones((2, 480, 640, 3), np.uint8))
>>> small = clo.resize(frames, (224, 224), layout="NHWC", antialias=True)
>>> clo.reduce_sum(small, axis=(1, 2, 3)).get()
array([150528, 150528], dtype=uint64)
"""

import typing as _typing

from clarray_ops import exports as _exports
from clarray_ops import reference
from clarray_ops.arrays import Array, array, asarray, asnumpy, to_pyopencl
from clarray_ops.arrays.dlpack import from_dlpack
from clarray_ops.dispatch.config import config_context, get_config, get_queue, set_config
from clarray_ops.dispatch.explain import Plan, explain
from clarray_ops.dispatch.explaining import ArraySpec
from clarray_ops.errors import FallbackWarning, UnsupportedError
from clarray_ops.ops.copies import ascontiguousarray, astype, copy
from clarray_ops.ops.creation import (
    empty,
    empty_like,
    eye,
    full,
    full_like,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from clarray_ops.ops.elementwise import clip, isclose, nan_to_num, round, where
from clarray_ops.ops.logic import all, allclose, any, array_equal, count_nonzero
from clarray_ops.ops.products import dot, matmul, tensordot, vecdot
from clarray_ops.ops.ranges import arange, linspace
from clarray_ops.ops.reductions import (
    argmax,
    argmin,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    reduce_sum_square,
    std,
    var,
)
from clarray_ops.ops.scans import cumprod, cumsum
from clarray_ops.ops.selection import nonzero, put_along_axis, take, take_along_axis
from clarray_ops.ops.shapes import (
    broadcast_to,
    expand_dims,
    flip,
    imag,
    moveaxis,
    ravel,
    real,
    reshape,
    rot90,
    split,
    squeeze,
    swapaxes,
    transpose,
)
from clarray_ops.ops.sorting import argsort, searchsorted, sort, top_k
from clarray_ops.ops.statistics import ptp, softmax
from clarray_ops.ops.tiling import repeat, roll, tile
from clarray_ops.runtime.counters import stats
from clarray_ops.runtime.devices import devices
from clarray_ops.runtime.streams import free_memory

from clarray_ops.ops.ufuncs import (  # isort: skip
    abs, absolute, acos, acosh, add, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh, asin, asinh,
    atan, atan2, atanh, bitwise_and, bitwise_count, bitwise_invert, bitwise_left_shift, bitwise_not,
    bitwise_or, bitwise_right_shift, bitwise_xor, cbrt, ceil, conj, conjugate, copysign, cos, cosh, deg2rad,
    degrees, divide, divmod, equal, exp, exp2, expm1, fabs, float_power, floor, floor_divide, fmax, fmin,
    fmod, frexp, gcd, greater, greater_equal, heaviside, hypot, invert, isfinite, isinf, isnan, lcm, ldexp,
    left_shift, less, less_equal, log, log10, log1p, log2, logaddexp, logaddexp2, logical_and, logical_not,
    logical_or, logical_xor, maximum, minimum, mod, modf, multiply, negative, nextafter, not_equal, positive,
    pow, power, rad2deg, radians, reciprocal, remainder, right_shift, rint, sign, signbit, sin, sinh, spacing,
    sqrt, square, subtract, tan, tanh, true_divide, trunc,
)  # fmt: skip

sum = reduce_sum
mean = reduce_mean
prod = reduce_prod
min = reduce_min
max = reduce_max

if _typing.TYPE_CHECKING:
    from clarray_ops import fft as fft
    from clarray_ops import linalg as linalg
    from clarray_ops import ndimage as ndimage
    from clarray_ops import quantized
    from clarray_ops import random as random
    from clarray_ops import segmentation as segmentation
    from clarray_ops import vision as vision
    from clarray_ops.dispatch.fuse import fuse
    from clarray_ops.ops.batches import resize_batch
    from clarray_ops.ops.blocks import (
        batch_to_space_nd,
        depth_to_space,
        required_space_to_batch_paddings,
        space_to_batch_nd,
        space_to_depth,
    )
    from clarray_ops.ops.counting import bincount, histogram
    from clarray_ops.ops.expressions import elementwise
    from clarray_ops.ops.filters import gaussian_filter, gaussian_pyramid
    from clarray_ops.ops.joining import concatenate, hstack, stack, vstack
    from clarray_ops.ops.nans import (
        nanargmax,
        nanargmin,
        nancumprod,
        nancumsum,
        nanmax,
        nanmean,
        nanmin,
        nanprod,
        nanstd,
        nansum,
        nanvar,
    )
    from clarray_ops.ops.padding import pad
    from clarray_ops.ops.quantiles import median, quantile
    from clarray_ops.ops.resizing import resize
    from clarray_ops.ops.sets import isin, unique, unique_all, unique_counts, unique_inverse, unique_values

    testing: _typing.Any
else:
    _MODULES = "fft linalg ndimage random segmentation testing vision"
    _HOMES = {
        "dispatch.fuse": "fuse",
        "ops.batches": "resize_batch",
        "ops.blocks": "batch_to_space_nd depth_to_space required_space_to_batch_paddings "
        "space_to_batch_nd space_to_depth",
        "ops.counting": "bincount histogram",
        "ops.expressions": "elementwise",
        "ops.filters": "gaussian_filter gaussian_pyramid",
        "ops.joining": "concatenate hstack stack vstack",
        "ops.nans": "nanargmax nanargmin nancumprod nancumsum nanmax nanmean nanmin nanprod nanstd nansum "
        "nanvar",
        "ops.padding": "pad",
        "ops.quantiles": "median quantile",
        "ops.resizing": "resize",
        "ops.sets": "isin unique unique_all unique_counts unique_inverse unique_values",
    }
    __getattr__ = _exports.on_first_use(__name__, _HOMES, f"{_MODULES} quantized")

    def __dir__():
        """Without the private packages."""
        return sorted([*__all__, *_MODULES.split(), *(name for name in globals() if name.startswith("__"))])


__all__ = [
    "Array", "ArraySpec", "FallbackWarning", "Plan", "UnsupportedError", "abs", "absolute", "acos", "acosh",
    "add", "all", "allclose", "any", "arange", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2",
    "arctanh", "argmax", "argmin", "argsort", "array", "array_equal",
    "asarray", "ascontiguousarray", "asin", "asinh",
    "asnumpy", "astype", "atan", "atan2", "atanh", "batch_to_space_nd", "bincount", "bitwise_and",
    "bitwise_count", "bitwise_invert", "bitwise_left_shift", "bitwise_not", "bitwise_or",
    "bitwise_right_shift", "bitwise_xor", "broadcast_to", "cbrt", "ceil", "clip", "concatenate",
    "config_context", "conj", "conjugate", "copy", "copysign", "cos", "cosh", "count_nonzero", "cumprod",
    "cumsum", "deg2rad", "degrees", "depth_to_space", "devices", "divide", "divmod", "dot", "elementwise",
    "empty", "empty_like", "equal", "exp", "exp2", "expand_dims", "explain", "expm1", "eye", "fabs", "flip",
    "float_power", "floor", "floor_divide", "fmax", "fmin", "fmod", "free_memory", "frexp", "from_dlpack",
    "full", "full_like", "fuse", "gaussian_filter", "gaussian_pyramid", "gcd", "get_config", "get_queue",
    "greater", "greater_equal", "heaviside", "histogram", "hstack", "hypot", "imag", "invert", "isclose",
    "isfinite", "isin", "isinf", "isnan", "lcm", "ldexp", "left_shift", "less", "less_equal", "linspace",
    "log", "log1p", "log2", "log10", "logaddexp", "logaddexp2", "logical_and", "logical_not", "logical_or",
    "logical_xor", "matmul", "max", "maximum", "mean", "median", "min", "minimum", "mod", "modf", "moveaxis",
    "multiply", "nan_to_num", "nanargmax", "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmean",
    "nanmin", "nanprod", "nanstd", "nansum", "nanvar", "negative", "nextafter", "nonzero", "not_equal",
    "ones", "ones_like", "pad", "positive", "pow", "power", "prod", "ptp", "put_along_axis", "quantile",
    "quantized", "rad2deg", "radians", "ravel", "real", "reciprocal", "reduce_max", "reduce_mean",
    "reduce_min", "reduce_prod", "reduce_sum", "reduce_sum_square", "reference", "remainder", "repeat",
    "required_space_to_batch_paddings", "reshape", "resize", "resize_batch", "right_shift", "rint", "roll",
    "rot90", "round", "searchsorted", "set_config", "sign", "signbit", "sin", "sinh", "softmax", "sort",
    "space_to_batch_nd", "space_to_depth", "spacing", "split", "sqrt", "square", "squeeze", "stack", "stats",
    "std", "subtract", "sum", "swapaxes", "take", "take_along_axis", "tan", "tanh", "tensordot", "tile",
    "to_pyopencl", "top_k", "transpose", "true_divide", "trunc", "unique", "unique_all", "unique_counts",
    "unique_inverse", "unique_values", "var", "vecdot", "vstack", "where", "zeros", "zeros_like",
]  # fmt: skip
