"""Each function in plain NumPy, under the same name and signature, for host data.

It is the fallback and the tests' oracle. Floats are computed in float64 and rounded once.
"""

from clarray_ops.reference.blocks import (
    batch_to_space_nd,
    depth_to_space,
    required_space_to_batch_paddings,
    space_to_batch_nd,
    space_to_depth,
)
from clarray_ops.reference.reductions import (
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
from clarray_ops.reference.resizing import resize

sum = reduce_sum
mean = reduce_mean
prod = reduce_prod
min = reduce_min
max = reduce_max

__all__ = [
    "argmax", "argmin", "batch_to_space_nd", "depth_to_space", "max", "mean", "min", "prod", "reduce_max",
    "reduce_mean", "reduce_min", "reduce_prod", "reduce_sum", "reduce_sum_square",
    "required_space_to_batch_paddings", "resize", "space_to_batch_nd", "space_to_depth", "std", "sum", "var",
]  # fmt: skip
