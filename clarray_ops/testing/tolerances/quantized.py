"""The quantised functions, which may be one step off next to a tie."""

from __future__ import annotations

import sys

import numpy as np

from clarray_ops.arguments.quantized import Params
from clarray_ops.testing.differences import Verdict, between, within
from clarray_ops.testing.tolerances.common import Outcome, arithmetic
from clarray_ops.testing.tolerances.exact import moved

NEAR_TIE = 8 * 2.0**-24  # relative: up to eight roundings to float32


def _stored(outcome: Outcome) -> list[Verdict]:
    """Between the reference's results for slightly finer and slightly coarser steps."""
    key = "q" if outcome.name == "quantized.quantize" else "out_q"
    q, ends = outcome.named.get(key) or outcome.named["q"], []
    for side in (-1, 1):
        nudged = Params(min(q.scale * (1 + side * NEAR_TIE), sys.float_info.max), q.zero_point, q.dtype)
        ends.append(outcome.reference(outcome.data, **{**outcome.keywords(), key: nudged}))
    return [between(outcome.found[0], outcome.expected[0], np.minimum(*ends), np.maximum(*ends))]


def _real(outcome: Outcome) -> list[Verdict]:
    """Off by its last digit at most. Some devices flush a subnormal float32."""
    (found,) = outcome.found
    return [within(found, outcome.expected[0], float(arithmetic(found.dtype).tiny))]


RULES = {
    **{f"quantized.{name}": _stored for name in ("quantize", "reduce_sum", "reduce_mean", "reduce_prod")},
    "quantized.dequantize": _real,
    "quantized.space_to_batch_nd": moved,
}
