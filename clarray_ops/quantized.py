"""Operations on uint8 and int8 arrays that stand for real numbers.

Each equals dequantize, the float64 operation, then quantize, and is one step off only next to a tie. None
makes a dequantised copy of its input.

>>> q = clo.quantized.Params(0.5, 128)
>>> a = clo.quantized.quantize(clo.asarray([-1.0, 0.0, 4.0]), q)
>>> float(clo.quantized.dequantize(clo.quantized.reduce_mean(a, q=q), q))
1.0
"""

from clarray_ops.arguments.quantized import Params
from clarray_ops.ops.quantized import (
    dequantize,
    quantize,
    reduce_mean,
    reduce_prod,
    reduce_sum,
    resize,
    space_to_batch_nd,
)

__all__ = [
    "Params",
    "dequantize",
    "quantize",
    "reduce_mean",
    "reduce_prod",
    "reduce_sum",
    "resize",
    "space_to_batch_nd",
]
