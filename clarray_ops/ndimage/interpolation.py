"""Splines, and the warps that sample them."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.ndimage import interpolation
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.operands import Data
from clarray_ops.hints import Result
from clarray_ops.ndimage.running import Output, run


@operation
def affine_transform(
    input: Data, matrix: Data, offset: Data = 0.0, output_shape: Ints | None = None, output: Output = None,
    order: int = 3, mode: str = "constant", cval: complex = 0.0, prefilter: bool = True,
) -> Result:  # fmt: skip
    """Result `o` is the input's spline at `matrix @ o + offset`. Both may be on the device.

    The matrix may also be only its diagonal, or hold the offsets as a last column, with or without a
    homogeneous last row.

    >>> clo.ndimage.affine_transform(clo.asarray([8.0, 4, 12]), [[1]], 0.25, order=1, cval=-4)
    Array([ 7.,  6., -4.])
    """
    return run(
        interpolation.affine_transform,
        input,
        matrix,
        offset,
        output_shape,
        output,
        order,
        mode,
        cval,
        prefilter,
    )


@operation
def map_coordinates(
    input: Data, coordinates: Data, output: Output = None, order: int = 3, mode: str = "constant",
    cval: complex = 0.0, prefilter: bool = True,
) -> Result:  # fmt: skip
    """The input's spline at points, whose coordinates run along the first axis. A NaN among those gives
    `cval`.

    >>> clo.ndimage.map_coordinates(clo.asarray([[1, 2], [3, 4]]), [[0.5, 1], [0.5, 0]], float, order=1)
    Array([2.5, 3. ])
    """
    return run(interpolation.map_coordinates, input, coordinates, output, order, mode, cval, prefilter)


@operation
def rotate(
    input: Data, angle: float, axes: Ints = (1, 0), reshape: bool = True, output: Output = None,
    order: int = 3, mode: str = "constant", cval: complex = 0.0, prefilter: bool = True,
) -> Result:  # fmt: skip
    """Turn each plane of the two `axes` by an angle in degrees. With `reshape`, the result holds all of it.

    >>> clo.ndimage.rotate(clo.asarray([[1, 2], [3, 4]]), 90)
    Array([[2, 4],
           [1, 3]])
    """
    return run(interpolation.rotate, input, angle, axes, reshape, output, order, mode, cval, prefilter)


@operation
def shift(
    input: Data, shift: Data, output: Output = None, order: int = 3, mode: str = "constant",
    cval: complex = 0.0, prefilter: bool = True,
) -> Result:  # fmt: skip
    """Move by any distance along each axis.

    >>> clo.ndimage.shift(clo.asarray([2, 8, 0, 4, 1, 9]), 0.5, order=1, mode="nearest")
    Array([2, 5, 4, 2, 3, 5])
    """
    return run(interpolation.shift, input, shift, output, order, mode, cval, prefilter)


@operation
def zoom(
    input: Data, zoom: ArrayLike, output: Output = None, order: int = 3, mode: str = "constant",
    cval: complex = 0.0, prefilter: bool = True, *, grid_mode: bool = False,
) -> Result:  # fmt: skip
    """Resample to `round(n * zoom)` elements, without antialiasing. The first and last keep their places, or
    with `grid_mode` their outer edges.

    >>> clo.ndimage.zoom(clo.asarray([0, 40, 80]), 5 / 3, order=1)
    Array([ 0, 20, 40, 60, 80])
    """
    return run(interpolation.zoom, input, zoom, output, order, mode, cval, prefilter, grid_mode=grid_mode)


@operation
def spline_filter(input: Data, order: int = 3, output: Output = np.float64, mode: str = "mirror") -> Result:
    """The coefficients of the spline through the input, for warps with `prefilter=False`.

    >>> clo.ndimage.spline_filter(clo.asarray([0.0, 0, 9, 0, 0])).round(2)
    Array([ 2.25, -4.5 , 15.75, -4.5 ,  2.25])
    """
    return run(interpolation.spline_filter, input, order, output, mode)


@operation
def spline_filter1d(
    input: Data, order: int = 3, axis: int = -1, output: Output = np.float64, mode: str = "mirror"
) -> Result:
    """`spline_filter` along one axis.

    >>> clo.ndimage.spline_filter1d(clo.asarray([0.0, 0, 9, 0, 0]), 2).round(2)
    Array([ 0.75, -2.25, 12.75, -2.25,  0.75])
    """
    return run(interpolation.spline_filter1d, input, order, axis, output, mode)
