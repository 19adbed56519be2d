"""The tour's stops in connected components."""

from __future__ import annotations

from typing import Any

from clarray_ops import ndimage, segmentation
from clarray_ops.selftest.stops import both


def labels_of_a_mask(x: Any) -> Any:
    return ndimage.label(x > 3)[0]


def cleaned(x: Any) -> Any:
    filled = ndimage.binary_fill_holes(x > 3)
    return segmentation.remove_small_objects(ndimage.binary_propagation(x > 6, mask=filled), max_size=3)


def labels_of_values(x: Any) -> Any:
    return segmentation.clear_border(segmentation.label(x // 3, connectivity=2))


COMPONENTS = [
    *both("labels", None, "u1", (37, 67), labels_of_a_mask, small=True),
    *both("holes and specks", None, "u1", (37, 67), cleaned),
    *both("labels of values", None, "u1", (5, 9, 37), labels_of_values, wide=True),
]
