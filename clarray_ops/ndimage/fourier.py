"""Multipliers for a Fourier transform. With `n`, `axis` has the transform of n real numbers."""

from __future__ import annotations

from numpy.typing import ArrayLike

from clarray_ops.arguments.ndimage import fourier
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data
from clarray_ops.hints import Result
from clarray_ops.ndimage.running import Output, run


@operation
def fourier_gaussian(
    input: Data, sigma: ArrayLike, n: int = -1, axis: int = -1, output: Output = None
) -> Result:
    """Multiply a Fourier transform by that of a Gaussian.

    >>> clo.ndimage.fourier_gaussian(clo.ones(4), 0.5).round(3)
    Array([1.   , 0.735, 0.291, 0.735])
    """
    return run(fourier.fourier_gaussian, input, sigma, n, axis, output)


@operation
def fourier_uniform(
    input: Data, size: ArrayLike, n: int = -1, axis: int = -1, output: Output = None
) -> Result:
    """Multiply a Fourier transform by that of a box.

    >>> clo.ndimage.fourier_uniform(clo.ones(4), 1).round(3)
    Array([1.   , 0.9  , 0.637, 0.9  ])
    """
    return run(fourier.fourier_uniform, input, size, n, axis, output)


@operation
def fourier_ellipsoid(
    input: Data, size: ArrayLike, n: int = -1, axis: int = -1, output: Output = None
) -> Result:
    """Multiply a Fourier transform by that of an ellipsoid, in up to three dimensions.

    >>> clo.ndimage.fourier_ellipsoid(clo.ones((1, 4)), 1).round(3)
    Array([[1.   , 0.925, 0.722, 0.925]])
    """
    return run(fourier.fourier_ellipsoid, input, size, n, axis, output)


@operation
def fourier_shift(
    input: Data, shift: ArrayLike, n: int = -1, axis: int = -1, output: Output = None
) -> Result:
    """Multiply a Fourier transform by that of a shift.

    >>> clo.ndimage.fourier_shift(clo.ones(3), 0.5).round(3)
    Array([1. +0.j   , 0.5-0.866j, 0.5+0.866j])
    """
    return run(fourier.fourier_shift, input, on_host("ndimage.fourier_shift", shift), n, axis, output)
