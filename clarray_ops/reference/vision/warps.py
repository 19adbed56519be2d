"""The twins of the warps of `clarray_ops.vision`, and of `roi_align`."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, NDArray

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.images import pixels_of
from clarray_ops.arguments.vision.rois import check_host_boxes, check_roi_align, host_boxes
from clarray_ops.arguments.vision.warps import check_grid_sample, check_warp, host_matrices
from clarray_ops.reference.results import deliver, optional_out
from clarray_ops.reference.vision import remapping, rois


def warp_affine(
    a: ArrayLike, matrix: ArrayLike, shape: Ints | None = None, *, layout: str, method: str = "linear",
    mode: str = "constant", cval: ArrayLike = 0, inverse: bool = False, dtype: Any = None, out: Any = None,
) -> NDArray[Any]:  # fmt: skip
    """`clarray_ops.vision.warp_affine` in float64."""
    return _warp(
        "vision.warp_affine", a, matrix, shape, out, layout=layout, method=method, mode=mode, cval=cval,
        inverse=inverse, dtype=dtype,
    )  # fmt: skip


def warp_perspective(
    a: ArrayLike, matrix: ArrayLike, shape: Ints | None = None, *, layout: str, method: str = "linear",
    mode: str = "constant", cval: ArrayLike = 0, inverse: bool = False, dtype: Any = None, out: Any = None,
) -> NDArray[Any]:  # fmt: skip
    """`clarray_ops.vision.warp_perspective` in float64."""
    return _warp(
        "vision.warp_perspective", a, matrix, shape, out, layout=layout, method=method, mode=mode, cval=cval,
        inverse=inverse, dtype=dtype,
    )  # fmt: skip


def _warp(name: str, a: Any, matrix: Any, shape: Any, out: Any, **keywords: Any) -> NDArray[Any]:
    matrices, data, target = host_matrices(name, matrix), host_array(name, a), optional_out(name, out)
    request = check_warp(name, data, matrices, shape, target, pixels_of(a), **keywords)
    result: NDArray[Any] = deliver(remapping.compute(request, data, matrices), target)
    return result


def grid_sample(
    input: ArrayLike, grid: ArrayLike, mode: str = "bilinear", padding_mode: str = "zeros",
    align_corners: bool | None = False, *, layout: str | None = None,
) -> NDArray[Any]:  # fmt: skip
    """`clarray_ops.vision.grid_sample`, with sums in float64."""
    points, data = host_array("vision.grid_sample", grid), host_array("vision.grid_sample", input)
    request = check_grid_sample(data, points, mode, padding_mode, align_corners, layout, pixels_of(input))
    return remapping.compute(request, data, points)


def roi_align(
    input: ArrayLike, boxes: Any, output_size: Ints, spatial_scale: float = 1.0, sampling_ratio: int = -1,
    aligned: bool = False, *, layout: str = "NCHW",
) -> NDArray[Any]:  # fmt: skip
    """`clarray_ops.vision.roi_align`, with sums in float64."""
    rows, data = host_boxes("vision.roi_align", boxes), host_array("vision.roi_align", input)
    check_host_boxes(data, rows, layout=layout)
    request = check_roi_align(data, rows, output_size, spatial_scale, sampling_ratio, aligned, layout)
    return rois.compute(request, data, rows)
