"""Terms that take complex numbers apart, and put them together."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import real_dtype
from clarray_ops.arguments.formulas import Rule, Term


def _joined(real: NDArray[Any], imag: NDArray[Any]) -> NDArray[Any]:
    return np.stack(np.broadcast_arrays(real, imag), -1).view(np.result_type(real, 1j))[..., 0]


_IMAG = Rule(np.imag, {"c": "a.s1"})
_JOIN = Rule(_joined, {"f": "complex_join(a, b)"})


def parts(x: Term) -> tuple[Term, Term]:
    real = real_dtype(x.dtype)
    return x.cast(real), Term(_IMAG, real, (x,))


def joined(real: Term, imag: Term) -> Term:
    return Term(_JOIN, np.result_type(real.dtype, 1j), (real, imag))
