"""Interpolation, polynomials and convolution, by NumPy's own functions."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.signals import Convolution, Interpolation


def interpolate(request: Interpolation, *inputs: NDArray[Any]) -> NDArray[Any]:
    x, xp, fp, *ends = inputs
    left: Any = ends[0][()] if request.has_left else None
    right: Any = ends[-1][()] if request.has_right else None
    return np.asarray(np.interp(x, xp, fp, left, right))


def evaluate(p: NDArray[Any], x: NDArray[Any]) -> NDArray[Any]:
    p = p if p.size else p[:1]  # NumPy takes a step for each row, even if they are empty
    with np.errstate(all="ignore"):
        return np.asarray(np.polyval(p, x))


def convolve(request: Convolution, a: NDArray[Any], v: NDArray[Any]) -> NDArray[Any]:
    function: Any = np.correlate if request.correlates else np.convolve
    with np.errstate(all="ignore"):
        return np.asarray(function(a, v, request.mode))
