"""The arguments of `roi_align`."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import (
    DType,
    Shape,
    Shaped,
    check_fillable,
    check_real,
    flag,
    integer,
    integers,
    real_number,
    shape_of,
)
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.vision.warps import image_lengths
from clarray_ops.errors import shown

NAME = "vision.roi_align"
FARTHEST_EDGE = 2**24  # beyond it, float32 cannot tell pixels apart
MOST_SAMPLES = 1024  # as the sampling_ratio


class RoiAlignment(NamedTuple):
    """Its operands are the images, and (K, 5) boxes."""

    name: str
    shape: Shape
    dtype: DType
    layout: str  # of both the images and the result, whose N counts the boxes
    spatial_scale: float
    sampling_ratio: int  # 0 if it follows from each box
    aligned: bool

    @property
    def real_dtype(self) -> DType:
        """Of its positions, weights and sums."""
        return np.promote_types(self.dtype, np.float32)


def is_box_list(boxes: Any) -> bool:
    """Whether it has an (L, 4) array for each image, rather than the rows of one array."""
    return isinstance(boxes, list | tuple) and not any(_is_row(x) for x in boxes[:1])


def _is_row(x: Any) -> bool:
    if isinstance(x, list | tuple):
        return bool(x) and not isinstance(x[0], list | tuple) and not getattr(x[0], "shape", ())
    return len(getattr(x, "shape", ())) < 2 and getattr(x, "shape", ()) != (0,)


def check_listed(boxes: Shaped) -> int:
    """The number of one image's boxes."""
    check_real(NAME, "boxes", boxes)
    shape = shape_of(boxes)
    if shape[1:] != (4,) and shape != (0,):
        raise ValueError(
            f"{NAME}: each array in a list of boxes must be (L, 4) with x1, y1, x2, y2, not {shape}"
        )
    return shape[0]


def host_boxes(name: str, given: Any) -> NDArray[Any]:
    """In float64, with those of a list joined."""
    if not is_box_list(given):
        boxes = host_array(name, given)
        check_real(name, "boxes", boxes)
        return boxes.astype(np.float64, copy=False)
    arrays = [host_array(name, x) for x in given]
    counts = list(map(check_listed, arrays))
    edges = np.concatenate([np.empty((0, 4)), *[x.reshape(-1, 4) for x in arrays]])
    return np.column_stack([np.repeat(np.arange(len(counts)), counts), edges])


def check_host_boxes(input: Any = None, boxes: Any = None, *_: Any, layout: Any = "NCHW", **__: Any) -> None:
    """Of the images that they name. All else is for `check_roi_align`."""
    if isinstance(boxes, np.ndarray) and boxes.shape[1:] == (5,):
        check_indices(input, boxes[:, 0], layout)


def check_indices(input: Any, indices: NDArray[Any], layout: Any) -> None:
    shape = getattr(input, "shape", ())
    if not isinstance(layout, str) or len(layout) != len(shape) or "N" not in layout.upper():
        return
    images = shape[layout.upper().index("N")]
    if not (known := (indices >= 0) & (indices < images)).all():
        k = np.argmin(known)
        raise IndexError(f"{NAME}: box {k} is of image {indices[k]:g}, but there are {images} images")


def check_roi_align(
    input: Shaped, boxes: Shaped, output_size: Any, spatial_scale: Any = 1.0, sampling_ratio: Any = -1,
    aligned: Any = False, layout: Any = "NCHW",
) -> RoiAlignment:  # fmt: skip
    lengths = image_lengths(NAME, input, layout, "HW")
    if "N" not in lengths:
        raise ValueError(f"{NAME}: layout must have an N, as 'NCHW' and 'NHWC' have, not {layout!r}")
    if input.dtype.kind != "f":
        raise TypeError(f"{NAME}: input must be floats, not {input.dtype}; crop_and_resize takes integers")
    if max(lengths["H"], lengths["W"]) > FARTHEST_EDGE:
        raise ValueError(f"{NAME}: shape {shape_of(input)} has a side of more than {FARTHEST_EDGE:,} pixels")
    check_real(NAME, "boxes", boxes)
    if shape_of(boxes)[1:] != (5,):
        raise ValueError(
            f"{NAME}: boxes must be (K, 5) with image, x1, y1, x2, y2, or a list with an (L, 4) array for "
            f"each image, not of shape {shape_of(boxes)}"
        )
    size = integers(NAME, "output_size", output_size)
    if len(size) not in (1, 2) or not 0 <= min(size) <= max(size) <= FARTHEST_EDGE:
        raise ValueError(
            f"{NAME}: output_size must be a length, or (height, width), not {shown(output_size)}"
        )
    scale = real_number(NAME, "spatial_scale", spatial_scale)
    if not 0 < scale < math.inf:
        raise ValueError(f"{NAME}: spatial_scale must be positive and finite, not {shown(spatial_scale)}")
    ratio = max(integer(NAME, "sampling_ratio", sampling_ratio), 0)
    if ratio > MOST_SAMPLES:
        raise ValueError(
            f"{NAME}: sampling_ratio must be at most {MOST_SAMPLES}, not {ratio}; -1 suits any box"
        )
    shape = tuple((lengths | {"N": shape_of(boxes)[0], "H": size[0], "W": size[-1]}).values())
    check_fillable(NAME, shape_of(input), shape)
    return RoiAlignment(
        NAME, shape, input.dtype, "".join(lengths), scale, ratio, flag(NAME, "aligned", aligned)
    )
