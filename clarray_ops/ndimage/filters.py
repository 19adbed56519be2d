"""Filters: weighted sums, and ranks of a window."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.ndimage import derivatives, linear, ranks
from clarray_ops.dispatch.calls import operation_of_windows
from clarray_ops.dispatch.operands import Data
from clarray_ops.hints import Result
from clarray_ops.ndimage.running import Modes, Output, run


@operation_of_windows
def correlate(
    input: Data, weights: Data, output: Output = None, mode: str = "reflect", cval: complex = 0.0,
    origin: Ints = 0, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The sum of each window times the weights, which may be on the device. Complex weights are conjugated.

    A weight of 0 contributes nothing, even next to a NaN.

    >>> clo.ndimage.correlate(clo.asarray([0, 0, 1, 0, 0]), [1, 10])
    Array([ 0,  0, 10,  1,  0])
    """
    return run(linear.correlate, input, weights, output, mode, cval, origin, axes=axes)


@operation_of_windows
def convolve(
    input: Data, weights: Data, output: Output = None, mode: str = "reflect", cval: complex = 0.0,
    origin: Ints = 0, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """`correlate` with the weights mirrored, and not conjugated.

    >>> clo.ndimage.convolve(clo.asarray([0, 0, 1, 0, 0]), [1, 10])
    Array([ 0,  1, 10,  0,  0])
    """
    return run(linear.convolve, input, weights, output, mode, cval, origin, axes=axes)


@operation_of_windows
def correlate1d(
    input: Data, weights: Data, axis: int = -1, output: Output = None, mode: str = "reflect",
    cval: complex = 0.0, origin: int = 0,
) -> Result:  # fmt: skip
    """`correlate` along one axis.

    >>> clo.ndimage.correlate1d(clo.asarray([2, 8, 0, 4, 1, 9]), [1, 3])
    Array([ 8, 26,  8, 12,  7, 28])
    """
    return run(linear.correlate1d, input, weights, axis, output, mode, cval, origin)


@operation_of_windows
def convolve1d(
    input: Data, weights: Data, axis: int = -1, output: Output = None, mode: str = "reflect",
    cval: complex = 0.0, origin: int = 0,
) -> Result:  # fmt: skip
    """`convolve` along one axis.

    >>> clo.ndimage.convolve1d(clo.asarray([2, 8, 0, 4, 1, 9]), [1, 3])
    Array([14, 24,  4, 13, 12, 36])
    """
    return run(linear.convolve1d, input, weights, axis, output, mode, cval, origin)


@operation_of_windows
def gaussian_filter(
    input: Data, sigma: ArrayLike, order: Ints = 0, output: Output = None, mode: Modes = "reflect",
    cval: complex = 0.0, truncate: float = 4.0, *, radius: Ints | None = None, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """Blur with a Gaussian, or with its derivatives of `order`. An integer result is truncated after each
    axis.

    Every axis is filtered, colours too, unless `axes` or a sigma of 0 leaves it out.

    >>> clo.ndimage.gaussian_filter(clo.asarray([0.0, 0, 9, 0, 0]), 1).round(2)
    Array([0.53, 2.18, 3.59, 2.18, 0.53])
    """
    return run(
        linear.gaussian_filter, input, sigma, order, output, mode, cval, truncate, radius=radius, axes=axes
    )


@operation_of_windows
def gaussian_filter1d(
    input: Data, sigma: float, axis: int = -1, order: int = 0, output: Output = None, mode: str = "reflect",
    cval: complex = 0.0, truncate: float = 4.0, *, radius: int | None = None,
) -> Result:  # fmt: skip
    """`gaussian_filter` along one axis.

    >>> clo.ndimage.gaussian_filter1d(clo.asarray([0.0, 0, 9, 0, 0]), 1, order=1).round(2)
    Array([ 0.85,  2.17,  0.  , -2.17, -0.85])
    """
    return run(
        linear.gaussian_filter1d, input, sigma, axis, order, output, mode, cval, truncate, radius=radius
    )


@operation_of_windows
def gaussian_laplace(
    input: Data, sigma: ArrayLike, output: Output = None, mode: Modes = "reflect", cval: complex = 0.0, *,
    axes: Ints | None = None, **kwargs: Any,
) -> Result:  # fmt: skip
    """The sum of the second Gaussian derivatives. Further keywords are `gaussian_filter`'s.

    >>> clo.ndimage.gaussian_laplace(clo.asarray([0.0, 0, 9, 0, 0]), 1).round(2)
    Array([ 1.78,  0.02, -3.59,  0.02,  1.78])
    """
    return run(derivatives.gaussian_laplace, input, sigma, output, mode, cval, axes=axes, **kwargs)


@operation_of_windows
def gaussian_gradient_magnitude(
    input: Data, sigma: ArrayLike, output: Output = None, mode: Modes = "reflect", cval: complex = 0.0, *,
    axes: Ints | None = None, **kwargs: Any,
) -> Result:  # fmt: skip
    """The length of the vector of first Gaussian derivatives. Further keywords are `gaussian_filter`'s.

    >>> clo.ndimage.gaussian_gradient_magnitude(clo.asarray([0.0, 0, 9, 9]), 1).round(2)
    Array([0.97, 3.27, 3.27, 0.97])
    """
    return run(derivatives.gaussian_gradient_magnitude, input, sigma, output, mode, cval, axes=axes, **kwargs)


@operation_of_windows
def sobel(
    input: Data, axis: int = -1, output: Output = None, mode: Modes = "reflect", cval: complex = 0.0
) -> Result:
    """The difference along `axis`, smoothed by (1 2 1) along the others. Unsigned results wrap; give
    `output=`.

    >>> clo.ndimage.sobel(clo.asarray([2, 8, 0, 4, 1, 9]))
    Array([ 6, -2, -4,  1,  5,  8])
    """
    return run(derivatives.sobel, input, axis, output, mode, cval)


@operation_of_windows
def prewitt(
    input: Data, axis: int = -1, output: Output = None, mode: Modes = "reflect", cval: complex = 0.0
) -> Result:
    """The difference along `axis`, smoothed by (1 1 1) along the others.

    >>> clo.ndimage.prewitt(clo.asarray([2, 8, 0, 4, 1, 9]))
    Array([ 6, -2, -4,  1,  5,  8])
    """
    return run(derivatives.prewitt, input, axis, output, mode, cval)


@operation_of_windows
def laplace(
    input: Data, output: Output = None, mode: Modes = "reflect", cval: complex = 0.0, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The sum of the second differences.

    >>> clo.ndimage.laplace(clo.asarray([2, 8, 0, 4, 1, 9]))
    Array([  6, -14,  12,  -7,  11,  -8])
    """
    return run(derivatives.laplace, input, output, mode, cval, axes=axes)


@operation_of_windows
def uniform_filter(
    input: Data, size: Ints = 3, output: Output = None, mode: Modes = "reflect", cval: complex = 0.0,
    origin: Ints = 0, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The mean of a box, at a cost that hardly depends on its size. A NaN reaches only its own windows.

    >>> clo.ndimage.uniform_filter(clo.asarray([0.0, 0, 9, 0, 0]), 3)
    Array([0., 3., 3., 3., 0.])
    """
    return run(linear.uniform_filter, input, size, output, mode, cval, origin, axes=axes)


@operation_of_windows
def uniform_filter1d(
    input: Data, size: int, axis: int = -1, output: Output = None, mode: str = "reflect", cval: complex = 0.0,
    origin: int = 0,
) -> Result:  # fmt: skip
    """`uniform_filter` along one axis.

    >>> clo.ndimage.uniform_filter1d(clo.asarray([2, 8, 0, 4, 1, 9]), 3)
    Array([4, 3, 4, 1, 4, 6])
    """
    return run(linear.uniform_filter1d, input, size, axis, output, mode, cval, origin)


@operation_of_windows
def minimum_filter(
    input: Data, size: Ints | None = None, footprint: Data | None = None, output: Output = None,
    mode: Modes = "reflect", cval: float = 0.0, origin: Ints = 0, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The least of each window, or NaN if that holds one.

    >>> clo.ndimage.minimum_filter(clo.asarray([2, 8, 0, 4, 1, 9]), 3)
    Array([2, 0, 0, 0, 1, 1])
    """
    return run(ranks.minimum_filter, input, size, footprint, output, mode, cval, origin, axes=axes)


@operation_of_windows
def maximum_filter(
    input: Data, size: Ints | None = None, footprint: Data | None = None, output: Output = None,
    mode: Modes = "reflect", cval: float = 0.0, origin: Ints = 0, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The greatest of each window, or NaN if that holds one.

    >>> clo.ndimage.maximum_filter(clo.asarray([2, 8, 0, 4, 1, 9]), footprint=[1, 0, 1])
    Array([8, 2, 8, 1, 9, 9])
    """
    return run(ranks.maximum_filter, input, size, footprint, output, mode, cval, origin, axes=axes)


@operation_of_windows
def minimum_filter1d(
    input: Data, size: int, axis: int = -1, output: Output = None, mode: str = "reflect", cval: float = 0.0,
    origin: int = 0,
) -> Result:  # fmt: skip
    """`minimum_filter` along one axis.

    >>> clo.ndimage.minimum_filter1d(clo.asarray([2, 8, 0, 4, 1, 9]), 2)
    Array([2, 2, 0, 0, 1, 1])
    """
    return run(ranks.minimum_filter1d, input, size, axis, output, mode, cval, origin)


@operation_of_windows
def maximum_filter1d(
    input: Data, size: int, axis: int = -1, output: Output = None, mode: str = "reflect", cval: float = 0.0,
    origin: int = 0,
) -> Result:  # fmt: skip
    """`maximum_filter` along one axis.

    >>> clo.ndimage.maximum_filter1d(clo.asarray([2, 8, 0, 4, 1, 9]), 2)
    Array([2, 8, 8, 4, 4, 9])
    """
    return run(ranks.maximum_filter1d, input, size, axis, output, mode, cval, origin)


@operation_of_windows
def rank_filter(
    input: Data, rank: int, size: Ints | None = None, footprint: Data | None = None, output: Output = None,
    mode: str = "reflect", cval: float = 0.0, origin: Ints = 0, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """Element `rank` of each sorted window, in which NaN comes last. A negative one counts from the end.

    >>> clo.ndimage.rank_filter(clo.asarray([2, 8, 0, 4, 1, 9]), -2, 4)
    Array([8, 2, 4, 4, 4, 9])
    """
    return run(ranks.rank_filter, input, rank, size, footprint, output, mode, cval, origin, axes=axes)


@operation_of_windows
def median_filter(
    input: Data, size: Ints | None = None, footprint: Data | None = None, output: Output = None,
    mode: str = "reflect", cval: float = 0.0, origin: Ints = 0, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The middle of each sorted window; of an even count, the upper of the two.

    >>> clo.ndimage.median_filter(clo.asarray([2, 8, 0, 4, 1, 9]), 3)
    Array([2, 2, 4, 1, 4, 9])
    """
    return run(ranks.median_filter, input, size, footprint, output, mode, cval, origin, axes=axes)


@operation_of_windows
def percentile_filter(
    input: Data, percentile: float, size: Ints | None = None, footprint: Data | None = None,
    output: Output = None, mode: str = "reflect", cval: float = 0.0, origin: Ints = 0, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """`rank_filter` at that share of the window. A negative one counts from 100.

    >>> clo.ndimage.percentile_filter(clo.asarray([2, 8, 0, 4, 1, 9]), 25, 5)
    Array([2, 2, 1, 1, 1, 1])
    """
    return run(
        ranks.percentile_filter, input, percentile, size, footprint, output, mode, cval, origin, axes=axes
    )
