"""The stops of signals."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.selftest.stops import Stop, both, cpu, gpu

KNOTS = np.linspace(1, 2.5, 140) ** 2  # several to a bucket at one end, and none at the other
LEVELS = np.cos(KNOTS)
TAPS = np.arange(1, 6, dtype=np.int32)


def interpolated(x: Any) -> Any:
    return np.interp(np.repeat(x, 19), KNOTS, LEVELS, left=-3)


def interpolated_complex(x: Any) -> Any:
    return np.interp(x, KNOTS, LEVELS * (1 + 2j), right=1j)


def polynomial(x: Any) -> Any:
    return np.polyval(TAPS, x)


def polynomials(x: Any) -> Any:
    return np.polyval(x, x[0])


def filtered(x: Any) -> Any:
    return np.convolve(x, TAPS.astype(x.dtype))


def correlated(x: Any) -> Any:
    return np.correlate(x[:3], x, "same")


STOPS: list[Stop] = [
    *both("interpolation with a guide", "guided", "f4", (31,), interpolated, doubles=True),
    gpu("complex interpolation", "guided", "f4", (31,), interpolated_complex, wide=True, doubles=True),
    *both("interpolation by bisection", "bisection", "f4", (31,), interpolated, wide=True, doubles=True),
    *both("a polynomial", None, "i4", (3, 201), polynomial),
    gpu("a stack of polynomials", None, "i4", (3, 5, 7), polynomials, wide=True),
    *both("a convolution", None, "f4", (1100,), filtered),
    gpu("a complex correlation", None, "c8", (70,), correlated, wide=True),
    cpu("a convolution of truths", None, "?", (150,), filtered),
]
