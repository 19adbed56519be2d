"""The arguments of non-maximum suppression and of `box_iou`."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, Shape, Shaped, check_real, real_number, shape_of
from clarray_ops.arguments.sorting import INDEX
from clarray_ops.errors import shown

MOST_BOXES = 2**22  # the time grows with the boxes times those that are kept


class Suppression(NamedTuple):
    """Its operands are the threshold, which has the dtype of the arithmetic; boxes; scores; and any classes.

    The result begins with the indices that are kept, and its last element is their number. Without
    boxes it is empty.
    """

    name: str
    shape: Shape
    dtype: DType = INDEX


def work_dtype(*boxes: Shaped) -> DType:
    """float16 would overflow in the area of 256 by 256 pixels. Integers beside floats do not widen those."""
    dtypes = [x.dtype for x in boxes]
    return np.result_type(np.float32, *[x for x in dtypes if x.kind == "f"] or dtypes)


def check_threshold(name: str, given: Any, boxes: Shaped) -> Any:
    """It is rounded as an IoU is, so that one of exactly 3 / 10 is not above 0.3."""
    threshold = real_number(name, "iou_threshold", given)
    if not threshold >= 0:
        raise ValueError(f"{name}: iou_threshold must be 0 or more, not {shown(given)}")
    return work_dtype(boxes).type(min(threshold, 2.0))


def check_suppression(name: str, boxes: Shaped, *columns: Shaped) -> Suppression:
    """`columns` are the scores and any classes."""
    check_real(name, "boxes", boxes)
    count, *rest = shape_of(boxes) or (0,)
    if rest != [4]:
        raise ValueError(f"{name}: boxes must be (N, 4) with x1, y1, x2, y2, not of shape {shape_of(boxes)}")
    if count > MOST_BOXES:
        raise ValueError(f"{name}: {count:,} boxes are more than {MOST_BOXES:,}; drop the low scores first")
    for what, column in zip(("scores", "idxs"), columns, strict=False):
        check_real(name, what, column)
        if shape_of(column) != (count,):
            raise ValueError(
                f"{name}: {what} must have shape ({count},) like the boxes, not {shape_of(column)}"
            )
    return Suppression(name, (count + 1 if count else 0,))


def check_pairs(name: str, first: Shaped, second: Shaped) -> DType:
    """The dtype of their IoUs."""
    shapes = shape_of(first), shape_of(second)
    for what, boxes, shape in zip(("boxes1", "boxes2"), (first, second), shapes, strict=True):
        check_real(name, what, boxes)
        if len(shape) < 2 or shape[-1] != 4:
            raise ValueError(f"{name}: {what} must be (..., N, 4) with x1, y1, x2, y2, not of shape {shape}")
    if any(1 not in pair and pair[0] != pair[1] for pair in zip(*[x[-3::-1] for x in shapes], strict=False)):
        raise ValueError(f"{name}: the leading axes of shapes {shapes[0]} and {shapes[1]} do not broadcast")
    return np.dtype(np.float64 if np.float64 in (first.dtype, second.dtype) else np.float32)
