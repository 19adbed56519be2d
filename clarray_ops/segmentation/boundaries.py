"""The outlines of labelled objects."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.arguments.ndimage.morphology import generate_binary_structure
from clarray_ops.arguments.segmentation import check_boundaries
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.operands import Data, operand
from clarray_ops.dispatch.views import viewed
from clarray_ops.hints import Result
from clarray_ops.ndimage.filters import maximum_filter, minimum_filter
from clarray_ops.ops import ufuncs
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.copies import converted
from clarray_ops.ops.creation import full_like
from clarray_ops.ops.elementwise import where

NAME = "segmentation.find_boundaries"


@operation
def find_boundaries(
    label_img: Data, connectivity: int = 1, mode: str = "thick", background: int = 0
) -> Result:
    """Where a neighbour has another label: on both sides, "inner", "outer", or between elements, "subpixel".

    >>> clo.segmentation.find_boundaries(clo.asarray([0, 0, 1, 1, 1, 2, 2]), mode="inner").astype(int)
    Array([0, 0, 1, 0, 1, 1, 0])
    """
    labels: Any = operand(NAME, label_img)
    check_boundaries(NAME, labels, connectivity, mode, background)
    if labels.dtype.kind == "b":
        labels = converted(NAME, labels, np.dtype(np.uint8), "K", copy=False)
    if mode == "subpixel":
        return _between_elements(labels)
    thick = _differ(labels, labels, connectivity)
    if mode == "thick":
        return thick
    if mode == "inner":
        return ufuncs.logical_and(thick, ufuncs.not_equal(labels, background))
    is_background = ufuncs.equal(labels, background)
    touching = _differ(labels, where(is_background, np.iinfo(labels.dtype).max, labels), labels.ndim)
    return ufuncs.logical_and(thick, ufuncs.logical_or(is_background, touching))


def _differ(upper: Any, lower: Any, connectivity: int) -> Any:
    cells = generate_binary_structure(upper.ndim, connectivity)
    return ufuncs.not_equal(maximum_filter(upper, footprint=cells), minimum_filter(lower, footprint=cells))


def _between_elements(labels: Any) -> Any:
    """As in scikit-image, the dtype's largest value stands for the gaps, and is no label."""
    require_concrete([labels])
    limits, shape = np.iinfo(labels.dtype), [max(2 * n - 1, 0) for n in labels.shape]

    def spread(values: Any, gap: int) -> Any:
        wide = full_like(values, gap, order="C", shape=shape)
        assign(NAME, viewed(NAME, wide, lambda x: x[(*[slice(None, None, 2)] * x.ndim, ...)]), values)
        return wide

    lowered = where(ufuncs.equal(labels, limits.max), limits.min, labels)
    return ufuncs.greater(
        maximum_filter(spread(lowered, limits.min), 3), minimum_filter(spread(labels, limits.max), 3)
    )
