"""Intermediates that NumPy has in float64, on a device that lacks it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.dispatch.config import backend, profile_of
from clarray_ops.dispatch.operands import Operand, leader
from clarray_ops.runtime.arrays import stream_of

_SINGLE = {np.dtype(np.float64): np.dtype(np.float32), np.dtype(np.complex128): np.dtype(np.complex64)}


def affordable(name: str, work: DType, result: DType, operands: Sequence[Operand]) -> DType:
    """`work`, but in single precision if that holds the result and the operands' device has no other."""
    if work not in _SINGLE or not np.can_cast(result, np.complex64) or backend() == "numpy":
        return work
    first = leader(name, operands)
    return work if first is None or profile_of(stream_of(first)).float64 else _SINGLE[work]
