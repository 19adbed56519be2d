"""`roi_align`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.vision.rois import (
    NAME,
    check_host_boxes,
    check_indices,
    check_listed,
    check_roi_align,
    host_boxes,
    is_box_list,
)
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.operands import Data, Operand, operand
from clarray_ops.dispatch.parameters import operation_of_parameters
from clarray_ops.errors import refuse_lazy
from clarray_ops.hints import Result
from clarray_ops.ops.joining import concatenate
from clarray_ops.primitives.roi import AlignRois


@operation_of_parameters(check_host_boxes, boxes=host_boxes)
def roi_align(
    input: Data, boxes: Data | Sequence[Data], output_size: Ints, spatial_scale: float = 1.0,
    sampling_ratio: int = -1, aligned: bool = False, *, layout: str = "NCHW",
) -> Result:  # fmt: skip
    """`torchvision.ops.roi_align`: each box of a feature map as bins, which are means of bilinear samples.

    boxes
        (K, 5) with the image's number, x1, y1, x2, y2; or a list with an (L, 4) array for each image. A
        sample more than a pixel outside counts as 0. A box gives zeros if it has a NaN, or if it is on the
        device and names no image.
    output_size
        How many bins a box has: one number, or (height, width).
    spatial_scale
        Takes the boxes' coordinates to the input's pixels.
    sampling_ratio
        Samples along each side of a bin. If it is not positive, as many as the bin has pixels, rounded up.
    aligned
        Pixel i covers i to i + 1, rather than lying at i; and a box may be less than a pixel wide.
    layout
        The axes of the input and of the result, whose N counts the boxes.

    >>> features = clo.arange(16, dtype=np.float32).reshape(1, 1, 4, 4)
    >>> clo.vision.roi_align(features, [[0, 0, 0, 4, 4]], 2, aligned=True)
    Array([[[[ 2.5,  4.5],
             [10.5, 12.5]]]], dtype=float32)
    """
    data = operand(NAME, input)
    rows = _joined(data, boxes, layout) if is_box_list(boxes) else operand(NAME, boxes)
    request = check_roi_align(data, rows, output_size, spatial_scale, sampling_ratio, aligned, layout)
    check_host_boxes(data, rows, layout=layout)  # only now has a list of images its shape
    return bind(AlignRois(request), data, rows)


def _joined(data: Operand, boxes: Any, layout: str) -> Operand:
    """The (K, 5) rows of a list that has device arrays."""
    refuse_lazy(NAME, boxes)
    arrays = [operand(NAME, x) for x in boxes]
    counts = list(map(check_listed, arrays))
    dtype = np.result_type(np.float32, *[x.dtype for x in arrays if x.dtype.kind == "f"])
    edges = concatenate([x for x in arrays if len(x.shape) == 2] or [np.empty((0, 4))], dtype=dtype)
    images = np.repeat(np.arange(len(counts), dtype=dtype), counts)
    check_indices(data, images, layout)
    return operand(NAME, concatenate([images[:, None], edges], axis=1))
