"""NumPy-style functions for pyopencl arrays, on tuned OpenCL kernels.

>>> frames = clo.asarray(np.ones((2, 480, 640, 3), np.uint8))
>>> small = clo.resize(frames, (224, 224), layout="NHWC", antialias=True)
>>> clo.reduce_sum(small, axis=(1, 2, 3)).get()
array([150528, 150528], dtype=uint64)
"""

from clarray_ops import reference
from clarray_ops.array import Array, asarray, asnumpy, to_pyopencl
from clarray_ops.dispatch.config import config_context, get_config, get_queue, set_config
from clarray_ops.dispatch.explain import ArraySpec, Plan, explain
from clarray_ops.errors import FallbackWarning, UnsupportedError
from clarray_ops.ops.blocks import (
    batch_to_space_nd,
    depth_to_space,
    required_space_to_batch_paddings,
    space_to_batch_nd,
    space_to_depth,
)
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
from clarray_ops.ops.resizing import resize
from clarray_ops.runtime.counters import stats
from clarray_ops.runtime.devices import devices
from clarray_ops.runtime.lanes import free_memory

sum = reduce_sum
mean = reduce_mean
prod = reduce_prod
min = reduce_min
max = reduce_max

__all__ = [
    "Array", "ArraySpec", "FallbackWarning", "Plan", "UnsupportedError", "argmax", "argmin", "asarray",
    "asnumpy", "batch_to_space_nd", "config_context", "depth_to_space", "devices", "explain", "free_memory",
    "get_config", "get_queue", "max", "mean", "min", "prod", "reduce_max", "reduce_mean", "reduce_min",
    "reduce_prod", "reduce_sum", "reduce_sum_square", "reference", "required_space_to_batch_paddings",
    "resize", "set_config", "space_to_batch_nd", "space_to_depth", "stats", "std", "sum", "to_pyopencl",
    "var",
]  # fmt: skip
