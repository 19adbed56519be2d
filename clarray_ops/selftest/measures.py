"""The tour's stops in the measurements of labelled objects."""

from __future__ import annotations

from typing import Any

import numpy as np

import clarray_ops as clo
from clarray_ops import ndimage, segmentation
from clarray_ops.selftest.stops import both, gpu

SHAPE = 19, 68
LABELS = (np.arange(19)[:, None] // 4 * 3 + np.arange(68) // 27).astype(np.int32) * 5 % 16
INDEX = [5, 1, 99, 5, 14, 10, 0]


def _table(x: Any) -> Any:
    labels = clo.where(x > 0, LABELS, 0)
    table = segmentation.regionprops_table(labels, x, ["bbox", "centroid", "intensity_max", "perimeter"])
    return clo.asarray(np.array(list(table.values())))


def _positions(x: Any) -> Any:
    return clo.asarray(ndimage.minimum_position(x[:, 1::2], (x * 0 + LABELS)[:, ::2], INDEX))


def _weighted(x: Any) -> Any:
    return clo.histogram(x, 5, (0, 10), weights=x.astype(np.int32))[0]


MEASURES = [
    *both(
        "variances",
        None,
        "f4",
        SHAPE,
        lambda x: ndimage.variance(x - 4, LABELS, INDEX),
        small=True,
        doubles=True,
    ),
    *both("positions", None, "i8", SHAPE, _positions, wide=True),
    *both("a table of objects", None, "u1", SHAPE, _table),
    gpu("perimeters", None, "u1", SHAPE, _table, wide=True),
    *both("histograms", None, "f4", SHAPE, lambda x: ndimage.histogram(x, 1, 6.5, 4, LABELS, INDEX)[1]),
    *both("a weighted histogram", None, "f4", (3001,), _weighted),
]
