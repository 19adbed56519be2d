"""The tour's stops in watersheds, reconstruction and peaks."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops import segmentation
from clarray_ops.selftest.stops import both, gpu

RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], bool)
BAR = np.ones((1, 29), bool)


def lines(x: Any) -> Any:
    markers = np.zeros(x.shape, np.int32)
    markers.flat[::29] = np.arange(markers.flat[::29].size) % 3
    return segmentation.watershed(x, markers, mask=x < 7, watershed_line=True)


def domes(footprint: Any = None) -> Any:
    return lambda x: segmentation.reconstruction(x * (x < 2), x, footprint=footprint)


def peaks(x: Any) -> Any:
    return segmentation.peak_local_max(x, 2, exclude_border=False)


def peaks_by_label(footprint: Any = None) -> Any:
    def found(x: Any) -> Any:
        labels = (np.arange(x.size, dtype=np.int32) // 7 % 11).reshape(x.shape)
        return segmentation.peak_local_max(x, 2, exclude_border=False, footprint=footprint, labels=labels)

    return found


FLOODS = [
    *both("basins and their lines", None, "u1", (9, 19), lines, small=True),
    gpu("basins in global memory", "direct", "u1", (9, 19), lines, wide=True),
    *both("a reconstruction", None, "f4", (9, 37), domes(), wide=True),
    *both("a reconstruction along a bar", None, "f4", (3, 37), domes(BAR)),
    *both("peaks", None, "f4", (9, 19), peaks),
    *both("peaks of labels", None, "f4", (9, 19), peaks_by_label()),
    *both("peaks in the boxes of labels", None, "f4", (9, 19), peaks_by_label(RING), wide=True),
]
