"""What `Array.__array_namespace__()` gives: the Python Array API standard 2025.12, with its extensions.

Most names are the library's own functions, which take NumPy's parameters besides the standard's.

>>> x = clo.asarray([[3.0, 1.0], [2.0, 4.0]])
>>> xp = x.__array_namespace__()
>>> xp.cumulative_sum(xp.sort(x, axis=0), axis=1)
Array([[2., 3.],
       [3., 7.]])
"""

from math import e, inf, nan, pi

from numpy import broadcast_shapes, can_cast, isdtype, newaxis, result_type

from clarray_ops.array_api import fft, linalg
from clarray_ops.array_api import special as special
from clarray_ops.array_api.adapted import astype, clip, diff, isin, searchsorted
from clarray_ops.array_api.creation import arange, asarray, empty, eye, full, linspace, ones, zeros
from clarray_ops.array_api.extras import numpys as __getattr__  # noqa: F401
from clarray_ops.array_api.inspection import Info as __array_namespace_info__
from clarray_ops.array_api.inspection import finfo, iinfo
from clarray_ops.array_api.special_cases import expm1, floor_divide, tanh
from clarray_ops.arrays.dlpack import from_dlpack
from clarray_ops.ops.creation import empty_like, full_like, ones_like, zeros_like
from clarray_ops.ops.elementwise import round, where
from clarray_ops.ops.grids import meshgrid, tril, triu
from clarray_ops.ops.joining import concatenate as concat
from clarray_ops.ops.joining import stack
from clarray_ops.ops.logic import all, any, count_nonzero
from clarray_ops.ops.products import matmul, tensordot, vecdot
from clarray_ops.ops.reductions import argmax, argmin, std, var
from clarray_ops.ops.reductions import reduce_max as max
from clarray_ops.ops.reductions import reduce_mean as mean
from clarray_ops.ops.reductions import reduce_min as min
from clarray_ops.ops.reductions import reduce_prod as prod
from clarray_ops.ops.reductions import reduce_sum as sum
from clarray_ops.ops.scans import cumulative_prod, cumulative_sum
from clarray_ops.ops.selection import nonzero, take, take_along_axis
from clarray_ops.ops.sets import unique_all, unique_counts, unique_inverse, unique_values
from clarray_ops.ops.shapes import (
    broadcast_arrays,
    broadcast_to,
    expand_dims,
    flip,
    imag,
    matrix_transpose,
    moveaxis,
    real,
    reshape,
    squeeze,
    unstack,
)
from clarray_ops.ops.shapes import transpose as permute_dims
from clarray_ops.ops.sorting import argsort, sort
from clarray_ops.ops.tiling import repeat, roll, tile

# Not `numpy.dtype`s, of which float64's equals None.
from numpy import (  # isort: skip
    bool, complex64, complex128, float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64,
)  # fmt: skip
from clarray_ops.ops.ufuncs import (  # isort: skip
    abs, acos, acosh, add, asin, asinh, atan, atan2, atanh, bitwise_and, bitwise_invert, bitwise_left_shift,
    bitwise_or, bitwise_right_shift, bitwise_xor, ceil, conj, copysign, cos, cosh, divide, equal, exp, floor,
    greater, greater_equal, hypot, isfinite, isinf, isnan, less, less_equal, log, log10, log1p, log2,
    logaddexp, logical_and, logical_not, logical_or, logical_xor, maximum, minimum, multiply, negative,
    nextafter, not_equal, positive, pow, reciprocal, remainder, sign, signbit, sin, sinh, sqrt, square,
    subtract, tan, trunc,
)  # fmt: skip

__array_api_version__ = "2025.12"

__all__ = [
    "__array_api_version__", "__array_namespace_info__", "abs", "acos", "acosh", "add", "all", "any",
    "arange", "argmax", "argmin", "argsort", "asarray", "asin", "asinh", "astype", "atan", "atan2", "atanh",
    "bitwise_and", "bitwise_invert", "bitwise_left_shift", "bitwise_or", "bitwise_right_shift", "bitwise_xor",
    "bool", "broadcast_arrays", "broadcast_shapes", "broadcast_to", "can_cast", "ceil", "clip", "complex64",
    "complex128", "concat", "conj", "copysign", "cos", "cosh", "count_nonzero", "cumulative_prod",
    "cumulative_sum", "diff", "divide", "e", "empty", "empty_like", "equal", "exp", "expand_dims", "expm1",
    "eye", "fft", "finfo", "flip", "float32", "float64", "floor", "floor_divide", "from_dlpack", "full",
    "full_like", "greater", "greater_equal", "hypot", "iinfo", "imag", "inf", "int8", "int16", "int32",
    "int64", "isdtype", "isfinite", "isin", "isinf", "isnan", "less", "less_equal", "linalg", "linspace",
    "log", "log1p", "log2", "log10", "logaddexp", "logical_and", "logical_not", "logical_or", "logical_xor",
    "matmul", "matrix_transpose", "max", "maximum", "mean", "meshgrid", "min", "minimum", "moveaxis",
    "multiply", "nan", "negative", "newaxis", "nextafter", "nonzero", "not_equal", "ones", "ones_like",
    "permute_dims", "pi", "positive", "pow", "prod", "real", "reciprocal", "remainder", "repeat", "reshape",
    "result_type", "roll", "round", "searchsorted", "sign", "signbit", "sin", "sinh", "sort", "sqrt",
    "square", "squeeze", "stack", "std", "subtract", "sum", "take", "take_along_axis", "tan", "tanh",
    "tensordot", "tile", "tril", "triu", "trunc", "uint8", "uint16", "uint32", "uint64", "unique_all",
    "unique_counts", "unique_inverse", "unique_values", "unstack", "var", "vecdot", "where", "zeros",
    "zeros_like",
]  # fmt: skip
