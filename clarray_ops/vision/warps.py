"""Warps by matrices and by grids."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.vision.warps import check_grid_sample, check_warp, host_matrices
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, Out, operand, output
from clarray_ops.dispatch.parameters import operation_of_parameters
from clarray_ops.hints import Result
from clarray_ops.primitives.remap import Remap


@operation_of_parameters(matrix=host_matrices)
def warp_affine(
    a: Data, matrix: Data, shape: Ints | None = None, *, layout: str, method: str = "linear",
    mode: str = "constant", cval: ArrayLike = 0, inverse: bool = False, dtype: DTypeLike | None = None,
    out: Out = None,
) -> Result:  # fmt: skip
    """Move the pixels of images by affine maps, as `cv2.warpAffine` does.

    matrix
        (2, 3), or (N, 2, 3) with one for each image, on the host or the device. It takes the centre (x, y) of
        an input pixel to its place in the result. One image and N matrices give N results, along a new first
        axis if `layout` has no N. A matrix that is singular or not finite gives `cval` everywhere.
    shape
        The result's (height, width); by default the input's. OpenCV's `dsize` is the other way round.
    layout
        The axes of `a` and of the result: H and W, and any of N and C, as in "HWC" or "NCHW".
    method
        "nearest" (the only one for bool; a tie goes up), "linear" or "cubic" (OpenCV's, with a = -0.75).
    mode, cval
        What lies outside, by the names of `resize`: "constant" (the value `cval`, which may have one entry
        for each channel), "edge", "renormalize", "reflect" or "mirror", "symmetric" or "wrap".
    inverse
        The matrix leads from the result to the input, as with `cv2.WARP_INVERSE_MAP`.
    dtype
        The result's; by default that of `out`, or else of `a`. Integers round half to even, and saturate.

    >>> image = clo.asarray([[10, 20, 30], [40, 50, 60]], np.uint8)
    >>> clo.vision.warp_affine(image, [[1, 0, 0.5], [0, 1, 0]], layout="HW")
    Array([[ 5, 15, 25],
           [20, 45, 55]], dtype=uint8)
    """
    return _warp(
        "vision.warp_affine", a, matrix, shape, cval, out, layout=layout, method=method, mode=mode,
        inverse=inverse, dtype=dtype,
    )  # fmt: skip


@operation_of_parameters(matrix=host_matrices)
def warp_perspective(
    a: Data, matrix: Data, shape: Ints | None = None, *, layout: str, method: str = "linear",
    mode: str = "constant", cval: ArrayLike = 0, inverse: bool = False, dtype: DTypeLike | None = None,
    out: Out = None,
) -> Result:  # fmt: skip
    """Move the pixels of images by homographies, as `cv2.warpPerspective` does.

    `matrix` is (3, 3), or (N, 3, 3); the other parameters are those of `warp_affine`. A pixel on the horizon,
    whose point is at infinity, is `cval` in every mode.

    >>> image = clo.asarray([[0, 12, 24, 36]], np.uint8)
    >>> clo.vision.warp_perspective(image, [[2, 0, 0], [0, 1, 0], [1, 0, 1]], layout="HW", inverse=True)
    Array([[ 0, 12, 16, 18]], dtype=uint8)
    """
    return _warp(
        "vision.warp_perspective", a, matrix, shape, cval, out, layout=layout, method=method, mode=mode,
        inverse=inverse, dtype=dtype,
    )  # fmt: skip


def _warp(name: str, a: Any, matrix: Any, shape: Any, cval: Any, out: Any, **keywords: Any) -> Any:
    data, matrices, target = operand(name, a), operand(name, matrix), output(name, out)
    request = check_warp(
        name, data, matrices, shape, target, pixels_of(a), cval=on_host(name, cval), **keywords
    )
    return bind(Remap(request), data, matrices, out=target)


@operation_of_parameters(grid=host_array)
def grid_sample(
    input: Data, grid: Data, mode: str = "bilinear", padding_mode: str = "zeros",
    align_corners: bool | None = False, *, layout: str | None = None,
) -> Result:  # fmt: skip
    """`torch.nn.functional.grid_sample`: images or volumes at the points of a grid.

    grid
        (N, H, W, 2) with x, y; or for volumes (N, D, H, W, 3) with x, y, z. They run from -1 to 1 across the
        input. One grid may serve all images, and one image all grids. A NaN gives 0.
    mode
        "bilinear", "nearest" (a tie goes to the even pixel) or "bicubic".
    padding_mode
        What lies outside: "zeros", "border" or "reflection".
    align_corners
        -1 and 1 are the centres of the outermost pixels, rather than their outer edges.
    layout
        The axes of the input and of the result; by default "NCHW" or "NCDHW". The result has the input's
        dtype, and integers are rounded half to even.

    >>> image = clo.asarray([[[[0, 10], [20, 30]]]], np.float32)
    >>> clo.vision.grid_sample(image, [[[[-1, -1], [0, 0], [1, 0]]]], align_corners=True)
    Array([[[[ 0., 15., 20.]]]], dtype=float32)
    """
    data, points = operand("vision.grid_sample", input), operand("vision.grid_sample", grid)
    request = check_grid_sample(data, points, mode, padding_mode, align_corners, layout, pixels_of(input))
    return bind(Remap(request), data, points)
